//go:build !linux

package sandbox

import (
	"context"

	"labctl/internal/base/message"
	"labctl/runner/machine"
)

// Open fails: namespaces are Linux's.
func Open(context.Context) (machine.Runtime, error) {
	return nil, message.New("machine.needs-linux")
}

// ClearImages has nothing to remove.
func ClearImages(context.Context) error { return nil }
