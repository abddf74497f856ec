//go:build !linux

package executor

import (
	"context"
	"os/exec"
)

func becomeCommand(ctx context.Context, name string) (*exec.Cmd, error) {
	return sudoCommand(ctx, name)
}
