package doctor

import (
	"context"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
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
	names := map[string]message.Message{
		wire.MemoryLimit: message.New("doctor.memory"), wire.ProcessLimit: message.New("doctor.processes"), wire.DiskLimit: message.New("doctor.disk"),
	}
	var uncapped []message.Message
	for _, limit := range runtime.Uncapped(ctx) {
		uncapped = append(uncapped, names[limit])
	}
	return message.New("doctor.uncapped").WithMessage("Limits", message.And(uncapped...))
}
