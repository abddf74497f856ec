//go:build !linux

package chroot

import (
	"context"

	"labctl/internal/base/message"
	"labctl/runner/machine"
)

// Open fails: this runtime is for Linux containers.
func Open(context.Context) (machine.Runtime, error) {
	return nil, message.New("machine.chroot-needs-linux")
}
