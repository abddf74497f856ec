package runner

import (
	"context"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner/chroot"
	"labctl/runner/docker"
	"labctl/runner/machine"
	"labctl/runner/sandbox"
)

// runtime is one way to run nodes.
type runtime struct {
	name string
	open func(context.Context) (machine.Runtime, error)
	can  machine.Abilities
}

// runtimes are tried in this order.
var runtimes = []runtime{
	{"sandbox", sandbox.Open, sandbox.Abilities},
	{"docker", docker.Open, docker.Abilities},
	{"chroot", chroot.Open, chroot.Abilities},
}

// lacks says what the lab needs that the runtime cannot do, on any machine. It is nil if there is nothing.
func (r runtime) lacks(lab *labs.Lab, specs []machine.Spec, real *wire.RealTools) error {
	switch {
	case lab.Runtime != "" && lab.Runtime != Auto && lab.Runtime != r.name:
		return message.New("machine.lab-wants-runtime").With("Runtime", lab.Runtime)
	case real != nil && real.Python == "" && len(real.Programs) == 0 && !r.can.DefaultImage:
		return message.New("machine.no-real-tools") // an image might have had them
	}
	for _, spec := range specs {
		switch {
		case spec.Image != "" && !r.can.Images, spec.Server && !r.can.Servers:
			return message.New("machine.images-need-more")
		case spec.Network && !r.can.Network:
			return message.New("machine.network-needs-more")
		case len(spec.Mounts) > 0 && !r.can.Mounts:
			return message.New("machine.real-needs-more")
		}
	}
	return nil
}
