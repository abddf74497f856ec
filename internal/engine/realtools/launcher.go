package realtools

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"labctl/internal/base/message"
)

// isTofu reports whether a file is OpenTofu or Terraform itself. Even packed, they are far larger than
// any launcher that has their name. Go's build information would be surer, but packagers strip it.
func isTofu(program string) bool {
	const smallest = 16 << 20
	info, err := os.Stat(program)
	name := filepath.Base(program)
	return err == nil && info.Size() >= smallest && (strings.Contains(name, "tofu") || strings.Contains(name, "terraform"))
}

// programBehind finds the program that a command on PATH runs. A launcher, such as snap or the shim of a
// version manager, would not work in a node, so it is started once to see what it starts.
func programBehind(ctx context.Context, command string) (string, error) {
	target, err := filepath.EvalSymlinks(command)
	if err != nil || isTofu(target) {
		return target, err
	}
	empty, err := os.MkdirTemp("", "labctl-tofu")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(empty)
	input, feed, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer input.Close()
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	console := exec.CommandContext(ctx, command, "console") // it waits for the end of its input
	console.Dir, console.Stdin, console.Env = empty, input, append(os.Environ(), "CHECKPOINT_DISABLE=1")
	ended := make(chan struct{})
	go func() {
		_ = console.Run() // all that matters is what it started
		close(ended)
	}()
	defer func() {
		_ = feed.Close()
		<-ended
	}()
	for {
		select {
		case <-ended:
			return "", message.New("machine.not-real-tofu").With("Command", command)
		case <-time.After(20 * time.Millisecond):
		}
		if program := tofuReading(input); program != "" {
			return program, nil
		}
	}
}

// tofuReading finds the OpenTofu or Terraform that has a pipe as its standard input.
func tofuReading(pipe *os.File) string {
	wanted, err := pipe.Stat()
	if err != nil {
		return ""
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if input, err := os.Stat(process + "/fd/0"); err == nil && os.SameFile(input, wanted) {
			if program, err := os.Readlink(process + "/exe"); err == nil && isTofu(program) {
				return program
			}
		}
	}
	return ""
}
