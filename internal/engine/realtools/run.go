package realtools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// Engine returns what runs on the control node in place of a built-in engine. It prefers a tool of
// the node's image to one that is mounted from the host.
func Engine(mounted wire.RealTools) tool.Main {
	return func(ctx context.Context, call tool.Call) int {
		home := os.Getenv("HOME")
		for link, target := range mounted.HomeLinks {
			if os.MkdirAll(filepath.Dir(filepath.Join(home, link)), 0o755) == nil {
				_ = os.Symlink(target, filepath.Join(home, link)) // from the second command on, it is there
			}
		}
		// The name keeps the folder out of what the idempotent check compares.
		parent := filepath.Join(home, ".ansible", "labctl")
		err := os.MkdirAll(parent, 0o755)
		var scratch string
		if err == nil {
			scratch, err = os.MkdirTemp(parent, "run-")
		}
		if err != nil {
			fmt.Fprintln(call.Stderr, call.Name+":", err)
			return 1
		}
		defer os.RemoveAll(scratch)
		r := run{Call: call, mounted: mounted, scratch: scratch}
		if strings.HasPrefix(call.Name, "ansible") {
			return r.ansible(ctx)
		}
		return r.tofu(ctx)
	}
}

// run is one command of a real tool.
type run struct {
	tool.Call
	mounted wire.RealTools
	scratch string
}

// missing refuses a tool that neither the image nor the host has.
func (r run) missing() int {
	why := message.New("replay.real-missing").With("Tool", r.Name)
	fmt.Fprintln(r.Stderr, why)
	r.Emit(event.Event{Unsupported: event.NewProblem(why, event.Position{})})
	return 1
}

// command prepares a program with the caller's own streams.
func (r run) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	// A signal reaches the whole process group, so the tool is left to end in its own way.
	command := exec.CommandContext(context.WithoutCancel(ctx), program, args...)
	command.Stdin, command.Stdout, command.Stderr = r.Stdin, r.Stdout, r.Stderr
	return command
}

// status runs a command, and returns its exit status.
func (r run) status(command *exec.Cmd) int {
	if err := command.Run(); command.ProcessState == nil {
		fmt.Fprintln(r.Stderr, r.Name+":", err)
		return r.missing()
	}
	if code := command.ProcessState.ExitCode(); code >= 0 {
		return code
	}
	return 1
}
