package doctor

import (
	"context"
	"strings"

	"labctl/runner/docker"
	"labctl/runner/sandbox"
)

// limitsOf says which limits the kernel does not hold a node to.
func limitsOf(ctx context.Context, name string) string {
	open := sandbox.Open
	if name == "docker" {
		open = docker.Open
	}
	runtime, err := open(ctx)
	if err != nil {
		return err.Error()
	}
	defer runtime.Close()
	return "no kernel cap here for: " + strings.Join(runtime.Uncapped(ctx), ", ") + ". labctl watches that itself, so a node can pass the limit briefly"
}
