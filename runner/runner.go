// Package runner starts a lab's nodes, and runs its steps on them.
package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"labctl/internal/base/suggest"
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
			return fmt.Errorf("unknown %s %q: use %s.%s", option.name, option.value, strings.Join(option.known, ", "), suggest.Hint(option.value, option.known))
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
	real    *wire.RealTools // nil for the built-in engines
	turn    chan struct{}   // nil if sessions may overlap
	mu      sync.Mutex
	spare   []machine.Machine
	warming sync.Mutex
	warm    *Session
}

// New chooses a runtime for a lab. Only starting machines shows that one works, so it starts a set,
// which the first session then takes. The error says, for each runtime, what to do.
func New(ctx context.Context, lab *labs.Lab, options Options) (*Runner, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	tools, err := chooseEngine(ctx, lab, options.Engine)
	if err != nil {
		return nil, err
	}
	options.Engine = Builtin
	if tools != nil {
		options.Engine = Real
	}
	auto := options.Runtime == "" || options.Runtime == Auto
	var reasons []string
	for _, candidate := range runtimes {
		if candidate.name != options.Runtime && (!auto || !candidate.can.Isolate) {
			continue
		}
		r := &Runner{Options: Options{Runtime: candidate.name, Engine: options.Engine}, specs: specsOf(lab, tools), real: tools}
		if !candidate.can.Isolate {
			r.turn = make(chan struct{}, 1)
		}
		err := candidate.lacks(lab, r.specs, tools)
		if err == nil {
			err = r.open(ctx, candidate)
		}
		if err == nil {
			return r, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		reasons = append(reasons, fmt.Sprintf("  %s: %v", candidate.name, err))
	}
	return nil, fmt.Errorf("cannot start the nodes of %s.\n%s", lab.Name, strings.Join(reasons, "\n"))
}

// open opens a runtime, and starts the first set of machines on it.
func (r *Runner) open(ctx context.Context, chosen runtime) (err error) {
	r.runtime, err = chosen.open(ctx)
	if err != nil {
		return err
	}
	r.spare, err = r.startMachines(ctx)
	if err != nil {
		_ = r.runtime.Close()
	}
	return err
}

func specsOf(lab *labs.Lab, tools *wire.RealTools) []machine.Spec {
	control := lab.Nodes[wire.Control]
	secondUser := control.Setup != "" || len(control.Files) > 0
	for _, node := range lab.Nodes {
		secondUser = secondUser || slices.ContainsFunc(node.Users, func(user string) bool { return user != "root" })
	}
	var specs []machine.Spec
	for _, name := range lab.NodeNames() {
		spec := machine.Spec{Name: name, Image: lab.Nodes[name].Image, Network: lab.Network, SecondUser: secondUser, Limits: nodeLimits(lab, tools)}
		if tools != nil {
			spec.Mounts = tools.Mounts
		}
		specs = append(specs, spec)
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
