package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"labctl/internal/base/message"
	"labctl/labs"
	"labctl/runner/machine"
)

// New chooses a runtime for a lab. Only starting machines shows that one works, so it starts a set,
// which the first session then takes. The error says, for each runtime, what to do.
//
// Images that the cache lacks are prepared first, with progress on standard error. Only that uses the network.
func New(ctx context.Context, lab *labs.Lab, options Options) (*Runner, error) {
	locked, err := lab.Lock()
	if err != nil {
		return nil, err
	}
	r, err := open(ctx, lab, options, time.Time{})
	if err == nil {
		r.notes = append(r.lockNotes(locked), r.hostNotes()...)
	}
	return r, err
}

// hostNotes say why a grade may differ on another machine.
func (r *Runner) hostNotes() []message.Message {
	if !slices.ContainsFunc(r.specs, func(spec machine.Spec) bool { return spec.Cached == nil }) {
		return nil
	}
	return r.runtime.Differences()
}

// Check says why no runtime here can serve a lab, as New would. It gets no image, so it is always quick.
func Check(ctx context.Context, lab *labs.Lab, options Options) error {
	r, err := choose(ctx, lab, options, func(r *Runner, can machine.Abilities) (err error) {
		if can.DefaultImage {
			return nil
		}
		r.specs = []machine.Spec{r.specs[0]}
		r.specs[0].Image = ""
		r.spare, err = r.startMachines(ctx)
		return err
	})
	if err != nil {
		return err
	}
	return r.Close()
}

func open(ctx context.Context, lab *labs.Lab, options Options, since time.Time) (*Runner, error) {
	return choose(ctx, lab, options, func(r *Runner, can machine.Abilities) error {
		err := r.getImages(ctx, lab, can, since)
		if err == nil {
			r.spare, err = r.startMachines(ctx)
		}
		return err
	})
}

// choose returns a Runner on the first runtime that can serve the lab, and passes a trial.
func choose(ctx context.Context, lab *labs.Lab, options Options, trial func(*Runner, machine.Abilities) error) (*Runner, error) {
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
	failure := message.New("node.cannot-start").With("Lab", lab.Name)
	for _, candidate := range runtimes {
		if candidate.name != options.Runtime && (!auto || !candidate.can.Isolate) {
			continue
		}
		r := &Runner{Options: Options{Runtime: candidate.name, Engine: options.Engine}, specs: specsOf(lab, tools), real: tools}
		if !candidate.can.Isolate {
			r.turn = make(chan struct{}, 1)
		}
		err := r.try(ctx, lab, candidate, trial)
		if err == nil {
			return r, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if shared, isShared := errors.AsType[imageError](err); isShared {
			return nil, shared.error
		}
		failure = message.New("node.runtime-failed").WithMessage("Before", failure).With("Runtime", candidate.name).WithMessage("Cause", message.Of(err))
	}
	return nil, failure
}

// Cause returns why the last runtime that New or Check tried could not serve a lab, without the words around it.
func Cause(err error) labs.Message {
	whole := message.Of(err)
	if cause, found := whole.Values["Cause"]; found && whole.ID == message.New("node.runtime-failed").ID {
		return cause
	}
	return whole
}

// try leaves the runtime open only if it can serve the lab.
func (r *Runner) try(ctx context.Context, lab *labs.Lab, candidate runtime, trial func(*Runner, machine.Abilities) error) (err error) {
	if err := candidate.lacks(lab, r.specs, r.real); err != nil {
		return err
	}
	r.runtime, err = candidate.open(ctx)
	if err != nil {
		return err
	}
	for _, spec := range r.specs {
		err = cmp.Or(err, r.runtime.Check(ctx, spec))
	}
	if err == nil {
		err = trial(r, candidate.can)
	}
	if err != nil {
		_ = r.runtime.Close()
	}
	return err
}
