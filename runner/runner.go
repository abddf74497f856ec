// Package runner starts a lab's nodes, and runs its steps on them.
package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/node/image"
	_ "labctl/internal/node/roles" // a program that imports the runner is its own nodes' agent
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner/machine"
)

// Auto is the runtime that takes the sandbox when it can serve the lab, and else Docker.
const Auto = "auto"

// Runtimes lists the values of Options.Runtime.
func Runtimes() []string {
	names := []string{Auto}
	for _, candidate := range runtimes {
		names = append(names, candidate.name)
	}
	return names
}

// Engines lists the values of Options.Engine.
func Engines() []string { return []string{Builtin, Real} }

// Options say where and with what a lab runs. The zero value is auto, with the built-in engines.
type Options struct {
	Runtime string
	Engine  string
}

// Validate reports a runtime or an engine that does not exist.
func (o Options) Validate() error {
	for _, option := range []struct {
		name, value string
		known       []string
	}{{"runtime", o.Runtime, Runtimes()}, {"engine", o.Engine, Engines()}} {
		if option.value != "" && !slices.Contains(option.known, option.value) {
			return message.Sentences(
				message.New("machine.unknown-option").With("Option", option.name).With("Value", option.value).With("Known", strings.Join(option.known, ", ")),
				suggest.Worded(option.value, option.known))
		}
	}
	return nil
}

// Runner starts sessions of one lab, any number at once.
type Runner struct {
	// Options hold the runtime and engine that were chosen.
	Options Options

	runtime machine.Runtime
	specs   []machine.Spec
	real    *wire.RealTools   // nil for the built-in engines
	notes   []message.Message // for every result
	turn    chan struct{}     // nil if sessions may overlap
	mu      sync.Mutex
	spare   []machine.Machine
	warming sync.Mutex
	warm    *Session
}

func specsOf(lab *labs.Lab, tools *wire.RealTools) []machine.Spec {
	control := lab.Nodes[wire.Control]
	secondUser := control.Setup != "" || len(control.Files) > 0
	var specs []machine.Spec
	for _, name := range lab.NodeNames() {
		node := lab.Nodes[name]
		spec := machine.Spec{Name: name, Image: node.Image, Server: node.Server, Network: lab.Network, Limits: nodeLimits(lab, tools)}
		if !recipeOf(lab, name).IsEmpty() {
			spec.Image = cmp.Or(spec.Image, image.Default)
		}
		if tools != nil && !node.Server { // a server has a Python of its own
			spec.Mounts, spec.AllPrograms = tools.Mounts, true
		}
		secondUser = secondUser || spec.Image != "" || slices.ContainsFunc(node.Users, func(user string) bool { return user != "root" })
		specs = append(specs, spec)
	}
	for i := range specs {
		specs[i].SecondUser = secondUser
	}
	return specs
}

func nodeLimits(lab *labs.Lab, tools *wire.RealTools) wire.Limits {
	limits := wire.Limits{Memory: int64(lab.Limits.Memory), Disk: int64(lab.Limits.Disk), Processes: lab.Limits.Processes}
	if tools != nil {
		limits.Memory *= realMemory
	}
	return limits
}

func (r *Runner) startMachines(ctx context.Context) ([]machine.Machine, error) {
	machines := make([]machine.Machine, len(r.specs))
	var group errgroup.Group
	for i, spec := range r.specs {
		group.Go(func() (err error) {
			machines[i], err = r.runtime.Start(ctx, spec)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		closeAll(machines)
		return nil, err
	}
	return machines, nil
}

// awaitTurn returns the function that ends the turn.
func (r *Runner) awaitTurn(ctx context.Context) (func(), error) {
	if r.turn == nil {
		return func() {}, nil
	}
	select {
	case r.turn <- struct{}{}:
		return sync.OnceFunc(func() { <-r.turn }), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (r *Runner) takeSpare() []machine.Machine {
	r.mu.Lock()
	defer r.mu.Unlock()
	spare := r.spare
	r.spare = nil
	return spare
}

// Close releases the runtime. Close every session first.
func (r *Runner) Close() error {
	r.takeWarm(nil)
	closeAll(r.takeSpare())
	return r.runtime.Close()
}

func closeAll(machines []machine.Machine) {
	var closing sync.WaitGroup
	for _, m := range machines {
		if m != nil {
			closing.Go(func() { _ = m.Close() })
		}
	}
	closing.Wait()
}
