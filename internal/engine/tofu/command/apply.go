package command

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/protocol/event"
)

func (s *session) apply() int { return s.applyOrDestroy(false) }

func (s *session) destroy() int { return s.applyOrDestroy(true) }

func (s *session) applyOrDestroy(destroy bool) int {
	f := s.planFlags()
	approved := s.flags.Bool("auto-approve", false, "do not ask before acting")
	if !s.parse(0, 1) {
		return s.status
	}
	switch saved := len(s.args) == 1; {
	case destroy && saved:
		return s.fail(diag.Error(nil, "Destroy can't be called with a plan file", "A saved plan, also one made with -destroy, is carried out by: %s apply FILE", s.call.Name))
	case destroy && (f.destroy || f.refreshOnly):
		return s.fail(diag.Error(nil, "Invalid mode option", "destroy takes neither -destroy nor -refresh-only."))
	case saved:
		return s.applySaved(f, s.args[0])
	case f.json && !*approved:
		s.options(f)
		return s.fail(diag.Error(nil, "Plan file or auto-approve required", "With -json nothing can be asked. Add -auto-approve, or give a saved plan."))
	}
	f.destroy = f.destroy || destroy
	r, ok := s.makePlan(f)
	if !ok {
		return 1
	}
	defer r.close()
	s.emitPlan(event.TofuPlanned, r.engine, r.plan, r.file, r.plan.Errored)
	if !r.plan.Errored || !r.plan.Empty() {
		s.printPlan(r.plan)
	}
	if r.plan.Errored || !*approved && !r.plan.Empty() && !s.confirm(r.plan.Mode) {
		return 1
	}
	// The apply evaluates every condition again, so the plan's warnings about them would be repeated or out of date.
	s.pending = slices.DeleteFunc(s.pending, func(d *hcl.Diagnostic) bool {
		return diag.Is(d, diag.Provisional) || d.Summary == "Check block assertion failed" && r.plan.Mode == plans.Normal
	})
	return s.carryOut(r, destroy)
}

func (s *session) confirm(mode plans.Mode) bool {
	s.flush()
	place, product := "", s.style.Product
	if s.workspace != backends.DefaultWorkspace {
		place = fmt.Sprintf(" in workspace %q", s.workspace)
	}
	question, cancelled := "Do you want to perform these actions"+place+"?", "Apply cancelled."
	description := []string{product + " will perform the actions described above.", "Only 'yes' will be accepted to approve."}
	switch mode {
	case plans.Destroy:
		question, cancelled = "Do you really want to destroy all resources"+place+"?", "Destroy cancelled."
		description = []string{"» Everything listed above will be gone for good. Type yes to go on."}
	case plans.RefreshOnly:
		question = "Would you like to update the " + product + " state" + place + " to reflect these detected changes?"
		description = []string{"» Only the state will change. Type yes to go on."}
	}
	s.printf("\n")
	answer, err := s.ask(question, description...)
	if err != nil {
		return s.keep(diag.Error(nil, "error asking for approval: "+err.Error(), `Nobody is there to type "yes": a script has no keyboard. Add -auto-approve, or save the plan with -out and apply that file.`))
	}
	if answer != "yes" {
		s.printf("%s\n", cancelled)
	}
	return answer == "yes"
}

// execute applies a plan to its state, and reports whether all of it succeeded.
func (s *session) execute(r run) (*states.State, bool) {
	s.log(logInfo, "backend: starting Apply operation")
	state, diags := r.engine.Apply(s.ctx, r.plan, r.store)
	if slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Summary == engine.SaveFailure }) {
		diags = append(diags, s.rescue(state)...)
	}
	s.emitPlan(event.TofuApplied, r.engine, r.plan, r.file, diags.HasErrors())
	ok := s.keep(diags)
	s.flush()
	return state, ok
}

// rescue keeps a state that could not be saved where it belongs.
func (s *session) rescue(state *states.State) hcl.Diagnostics {
	const summary = "Failed to persist state to backend"
	state.Serial++
	store := &states.Store{Dialect: s.style.Dialect, Path: "errored.tfstate", Notify: s.emitState}
	if store.Replace(state) == nil {
		return diag.Error(nil, summary, "The state is in errored.tfstate instead. Once the cause is mended, run: %s state push errored.tfstate", s.call.Name)
	}
	data, _ := state.Encode(s.style.Dialect) // if even this fails, the first error says why
	return diag.Error(nil, summary, "No file could be written. Save this as one, and give it to state push:\n\n %s", data)
}

func (s *session) carryOut(r run, destroy bool) int {
	state, ok := s.execute(r)
	if !ok {
		return 1
	}
	summary := s.style.ApplySummary(s.tally, destroy)
	if s.stream != nil {
		operation := "apply"
		if destroy {
			operation = "destroy"
		}
		s.stream.Summary(s.tally, operation, summary)
	}
	s.printf("\n%s\n", s.style.Paint(render.Success, summary))
	if !destroy {
		s.printOutputs(state)
	}
	return 0
}

func (s *session) printOutputs(state *states.State) {
	if s.stream != nil {
		s.stream.Outputs(state.Outputs)
	} else if len(state.Outputs) > 0 {
		s.printf("\n%s\n\n%s", s.style.Paint(render.Success, "Outputs:"), render.Outputs(revealed(state.Outputs, s.reveal)))
	}
}

func (s *session) refresh() int {
	f := s.planFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	f.refreshOnly, f.withoutFiles = true, true
	r, ok := s.makePlan(f)
	if !ok {
		return 1
	}
	defer r.close()
	s.emitPlan(event.TofuPlanned, r.engine, r.plan, r.file, r.plan.Errored)
	if r.plan.Errored {
		return 1
	}
	// Unlike apply -refresh-only, this command keeps the old value of an output whose object is gone.
	r.plan.Outputs = slices.DeleteFunc(r.plan.Outputs, func(c *plans.OutputChange) bool { return !c.After.IsWhollyKnown() })
	if r.Len() == 0 {
		s.keep(diag.Warning(nil, "Empty or non-existent state", "The state holds no object, so there is nothing to read."))
	}
	state, ok := s.execute(r)
	if !ok {
		return 1
	}
	s.printOutputs(state)
	return 0
}
