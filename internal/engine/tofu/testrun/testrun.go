// Package testrun carries out the run blocks of a test file, against states that are kept in memory.
package testrun

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/states"
)

// Status is the outcome of a run, a file or all files. A worse one is greater.
type Status int

// The statuses. After a run that Errored, the rest of its file is skipped.
const (
	Pending Status = iota
	Skipped
	Passed
	Failed
	Errored
)

func (s Status) String() string { return [...]string{"pending", "skip", "pass", "fail", "error"}[s] }

// Result is what became of one run block.
type Result struct {
	Run    *config.Run
	Status Status
	Diags  hcl.Diagnostics
	// Expected has the failures that the run expected.
	Expected hcl.Diagnostics
	// Engine has made Plan and, unless the run only plans, State. They are nil if the run did not get that far.
	Engine *engine.Engine
	Plan   *plans.Plan
	State  *states.State
}

// File is a test file being run.
type File struct {
	*config.TestFile
	Host   engine.Host
	Loader *config.Loader
	// Given returns what the command line, a variables file or the environment gives for a variable.
	Given func(*config.Variable) (cty.Value, bool)

	outputs map[string]cty.Value // of the runs so far, by name
	applied []applied            // one for each state, the last changed last
	halted  bool
}

// applied is a state, with what is needed to destroy it.
type applied struct {
	run       *config.Run
	engine    *engine.Engine
	variables map[string]plans.Value
	state     *states.State
}

// inMemory is the engine.Store of a state that no file keeps.
type inMemory struct{}

func (inMemory) Checkpoint(*states.State) error { return nil }
func (inMemory) Write(*states.State) error      { return nil }

// Do carries out the file's next run.
func (f *File) Do(ctx context.Context, run *config.Run) Result {
	r := Result{Run: run, Status: Skipped}
	if f.halted || ctx.Err() != nil {
		return r
	}
	r.Status = f.do(ctx, &r)
	f.halted = r.Status == Errored
	return r
}

// add keeps diagnostics, and reports whether the run may go on.
func (r *Result) add(diags hcl.Diagnostics) bool {
	r.Diags = append(r.Diags, diags...)
	return !diags.HasErrors()
}

func (f *File) do(ctx context.Context, r *Result) Status {
	run := r.Run
	root, diags := f.Loader.LoadRun(run)
	if diags.HasErrors() { // its warnings were shown when the command began
		r.add(diags)
		return Errored
	}
	root.Call = nil
	names, variables, diags := f.variables(run, root)
	if !r.add(diags) {
		return Errored
	}
	host := f.Host
	host.GivenAt = f.places(run)
	if host.Intercept, diags = f.prepare(run, root, names); !r.add(diags) {
		return Errored
	}
	e, diags := engine.New(host, root)
	if e.Walkable {
		diags = append(diags, e.Validate(ctx)...)
	}
	expected := expectations{items: run.Expected, met: map[string]bool{}}
	if !r.add(expected.without(diags)) {
		return Errored
	}
	state, place := states.New(), slices.IndexFunc(f.applied, func(a applied) bool { return a.run.StateKey == run.StateKey })
	if place >= 0 {
		state = f.applied[place].state
	}
	r.Engine = e
	if r.Plan, diags = e.Plan(ctx, run.Options, variables, state); !run.PlanOnly {
		if diags.HasErrors() {
			r.add(append(expected.inTheWay(diags, f.Host.Dialect), diags...))
			return Errored
		}
		r.add(slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Provisional) || diag.Checked(d) != "" }))
		r.State, diags = e.Apply(ctx, r.Plan, inMemory{})
		if place >= 0 {
			f.applied = slices.Delete(f.applied, place, place+1)
		}
		f.applied = append(f.applied, applied{run, e, variables, r.State})
	}
	r.Expected = slices.DeleteFunc(slices.Clone(diags), func(d *hcl.Diagnostic) bool { return expected.find(d) == "" })
	if !r.add(expected.without(diags)) || !r.add(expected.missing()) {
		return Errored
	}
	return f.judge(r, names)
}

// Leftover is a state that could not be destroyed.
type Leftover struct {
	Run   *config.Run
	State *states.State
}

// TearDown destroys what the runs have made, the last first. It goes on after an interrupt, since no state is left to do it later.
func (f *File) TearDown(ctx context.Context) (left []Leftover, diags hcl.Diagnostics) {
	ctx = context.WithoutCancel(ctx)
	for _, a := range slices.Backward(f.applied) {
		if a.state.Len() == 0 {
			continue
		}
		plan, found := a.engine.Plan(ctx, plans.Options{Mode: plans.Destroy}, a.variables, a.state)
		if !found.HasErrors() {
			a.state, found = a.engine.Apply(ctx, plan, inMemory{})
		}
		if found.HasErrors() {
			left, diags = append(left, Leftover{a.run, a.state}), append(diags, found...)
		}
	}
	return left, diags
}

// isCheck reports whether a diagnostic is the failure of a check block, which warns in a plan but fails a test.
func isCheck(d *hcl.Diagnostic) bool {
	return strings.HasPrefix(d.Summary, "Check block assertion")
}
