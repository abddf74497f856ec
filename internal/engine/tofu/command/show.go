package command

import (
	"bytes"
	"maps"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/protocol/event"
)

func (s *session) show() int {
	asJSON := s.flags.Bool("json", false, "print JSON")
	path := new(string)
	s.revealFlag()
	if !s.style.Terraform {
		s.flags.StringVar(path, "plan", "", "show the plan in this `file`")
		s.ignore("state")
		s.variableFlags()
	}
	if !s.parse(0, 1) {
		return s.status
	}
	if len(s.args) == 1 {
		*path = s.args[0]
	}
	if *path == "" {
		state, ok := s.stateOnly(false)
		if !ok || state.store.Exists() && !s.installed(state.root, state.State) {
			return 1
		}
		return s.showState(state, *asJSON)
	}
	data, err := files.Read(*path)
	if err != nil {
		return s.failWith("Failed to read the given file as a state or plan file", err)
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		state, ok := s.openPath(*path, false)
		if !ok {
			return 1
		}
		return s.showState(state, *asJSON)
	}
	r, _, diags := s.readPlan(*path, data)
	if diags != nil {
		if !diag.Is(diags[0], diag.Lacking) {
			diags[0].Summary = "Failed to read the given file as a state or plan file"
		}
		return s.fail(diags)
	}
	s.emitPlan(event.TofuShown, r.engine, r.plan, r.file, r.plan.Errored)
	if *asJSON {
		return s.printDocument(jsonout.Plan(r.plan, r.engine))
	}
	s.printPlan(r.plan)
	return 0
}

func (s *session) printDocument(document jsonout.Object, diags hcl.Diagnostics) int {
	if diags != nil {
		return s.fail(diags)
	}
	return s.printJSON(document, false)
}

func revealed(outputs map[string]states.Output, reveal bool) map[string]states.Output {
	outputs = maps.Clone(outputs)
	for name, output := range outputs {
		outputs[name] = states.Output{Value: output.Value, Sensitive: output.Sensitive && !reveal}
	}
	return outputs
}

func (s *session) showState(state opened, asJSON bool) int {
	switch {
	case asJSON:
		return s.printDocument(jsonout.State(state.State, s.style.Dialect))
	case !state.store.Exists():
		s.printf("No state.\n")
	case state.Empty():
		s.printf("The state file is empty. No resources are represented.\n")
	}
	return s.printState(state.State)
}

func (s *session) printState(state *states.State) int {
	for i, object := range state.Objects() {
		if i > 0 {
			s.printf("\n")
		}
		if !s.showObject(object) {
			return 1
		}
	}
	if len(state.Outputs) > 0 {
		s.printf("\n\nOutputs:\n\n%s", s.style.StateOutputs(revealed(state.Outputs, s.reveal)))
	}
	return 0
}

func (s *session) showObject(object states.Object) bool {
	value, diags := engine.ValueOf(object)
	if !s.keep(diags) {
		return false
	}
	if s.reveal {
		value = marks.Strip(value)
	}
	s.printf("%s", s.style.Object(object, value))
	return true
}
