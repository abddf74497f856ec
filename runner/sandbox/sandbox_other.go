//go:build !linux

package sandbox

import (
	"context"
	"errors"

	"labctl/runner/machine"
)

// Open fails: namespaces are Linux's.
func Open(context.Context) (machine.Runtime, error) {
	return nil, errors.New("it needs Linux; use Docker here, or run labctl in WSL 2 or a virtual machine")
}

// ClearImages has nothing to remove.
func ClearImages(context.Context) error { return nil }
