package doctor

import (
	"context"
	"strings"

	"labctl/internal/base/message"
	"labctl/runner/docker"
	"labctl/runner/sandbox"
)

// limitsOf says which limits the kernel does not hold a node to.
func limitsOf(ctx context.Context, name string) message.Message {
	open := sandbox.Open
	if name == "docker" {
		open = docker.Open
	}
	runtime, err := open(ctx)
	if err != nil {
		return message.Of(err)
	}
	defer runtime.Close()
	return message.New("doctor.uncapped").With("Limits", strings.Join(runtime.Uncapped(ctx), ", "))
}
