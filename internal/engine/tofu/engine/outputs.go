package engine

import (
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/states"
)

func (s scope) evalOutput(o *config.Output) bool {
	if !s.conditions(subject{kind: "output", name: "output." + o.Name, summary: "Module output value precondition failed"}, o.Preconditions) {
		return false
	}
	address, root := s.module.addr.Prefix()+"output."+o.Name, s.module.config.Parent == nil
	// A file that the value was read from may have changed since the plan.
	value, ok := s.knownOutputs[address]
	if !ok || s.phase != applying {
		value, ok = s.outputValue(o, root)
	}
	if !s.checkDependsOn(o.DependsOn) || !ok {
		return false
	}
	if s.phase == planning && !root && value.IsWhollyKnown() && !marks.IsEphemeral(value) {
		s.knownOutputs[address] = value
	}
	if root && !s.storable(value, o.Value) {
		return false
	}
	if root && !o.Sensitive && value.ContainsMarked() && s.phase != reading {
		return s.fail(o.Range, "Output refers to sensitive values", "This value is made from a sensitive one. Add sensitive = true to the output to say that you mean to export it.")
	}
	if o.Sensitive {
		value = value.Mark(marks.Sensitive)
	}
	if o.Ephemeral {
		value = value.Mark(marks.Ephemeral)
	}
	s.module.values["output."+o.Name] = value
	if root && s.output != nil {
		s.output(o, value)
	}
	return true
}

// outputValue evaluates an output, and holds the value against its type and its being ephemeral or not.
func (s scope) outputValue(o *config.Output, root bool) (cty.Value, bool) {
	if root && o.Ephemeral {
		return cty.NilVal, s.fail(o.Range, s.Dialect.Pick("Invalid output configuration", "Ephemeral output not allowed"), "The outputs of the root module are kept in the state, so none can be ephemeral.")
	}
	value, ok := s.eval(o.Value)
	if ok && !o.Ephemeral && marks.IsEphemeral(value) {
		return cty.NilVal, s.fail(o.Value.Range(), s.Dialect.Pick("Output does not allow ephemeral value", "Ephemeral value not allowed"),
			"This value is made from an ephemeral one. In a called module, add ephemeral = true to the output; ephemeralasnull() drops such parts.")
	}
	if !ok || o.Type == nil {
		return value, ok
	}
	value, err := o.Type.Convert(value)
	return value, err == nil || s.fail(o.Value.Range(), "Invalid output value", "The value does not fit the output's type: %v.", err)
}

// storeOutput records a root output. A null one is dropped, and what is unknown is kept as null.
func (w *walk) storeOutput(o *config.Output, value cty.Value) {
	value = marks.Strip(value)
	if value.IsNull() {
		delete(w.state.Outputs, o.Name)
		return
	}
	w.state.Outputs[o.Name] = states.Output{Value: cty.UnknownAsNull(value), Sensitive: o.Sensitive}
}
