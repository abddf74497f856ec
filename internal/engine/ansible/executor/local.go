package executor

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"os/user"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/protocol/event"
)

// BecomeWorkerArg starts the binary as BecomeWorker.
const BecomeWorkerArg = "--labctl-become-worker"

// BecomeWorker is a process that answers one request, for become on a local connection outside a lab.
func BecomeWorker([]string) int {
	request, err := io.ReadAll(os.Stdin)
	if err == nil {
		_, err = os.Stdout.Write(modules.Work(context.Background(), request))
	}
	return diag.ExitStatus(err)
}

func isCurrentUser(name string) bool {
	current, err := user.Current()
	return err == nil && (current.Username == name || current.Uid == name)
}

// workAs runs a request on this machine as another user.
func workAs(ctx context.Context, name string, request []byte) ([]byte, error) {
	worker, err := becomeCommand(ctx, name)
	var reply []byte
	var complaint strings.Builder
	if err == nil {
		worker.Stdin, worker.Stderr = bytes.NewReader(request), &complaint
		reply, err = worker.Output()
	}
	if err != nil {
		return nil, diag.Errorf(event.Position{}, "Could not become %s: %s.", name, strings.TrimSpace(complaint.String()+" "+err.Error())).
			WithCure("On a local connection, become needs root, or sudo without a password.")
	}
	return reply, nil
}

func sudoCommand(ctx context.Context, name string) (*exec.Cmd, error) {
	self, err := os.Executable()
	return exec.CommandContext(ctx, "sudo", "-n", "-H", "-u", name, "--", self, BecomeWorkerArg), err
}
