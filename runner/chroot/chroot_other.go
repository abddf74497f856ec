//go:build !linux

package chroot

import (
	"context"
	"errors"

	"labctl/runner/machine"
)

// Open fails: this runtime is for Linux containers.
func Open(context.Context) (machine.Runtime, error) {
	return nil, errors.New("it is for root in a Linux container; use Docker here")
}
