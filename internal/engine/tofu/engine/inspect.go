package engine

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
)

// Outputs returns the root outputs as the last plan or apply left them. One that it did not reach is unknown.
func (e *Engine) Outputs() map[string]cty.Value {
	outputs := map[string]cty.Value{}
	for name := range e.Root.Outputs {
		outputs[name] = e.last.modules[e.Root][0].value("output." + name)
	}
	return outputs
}

// Inspect evaluates an expression in the root module, as the last plan or apply left it. Each name in outside stands
// for its value there, but the module's own variables come before those in outside["var"].
func (e *Engine) Inspect(expr hcl.Expression, outside map[string]cty.Value) (cty.Value, *hcl.EvalContext, hcl.Diagnostics) {
	w, root := e.last, e.last.modules[e.Root][0]
	defer w.Busy.Store(nil)
	variables := map[string]cty.Value{}
	maps.Copy(variables, outside["var"].AsValueMap())
	for name := range e.Root.Variables {
		variables[name] = root.value("var." + name)
	}
	s := scope{walk: w, module: root, iterators: maps.Clone(outside)}
	s.iterators["var"], w.diags = cty.ObjectVal(variables), nil
	inner := config.Hiding(expr, config.Names(s.iterators))
	value, ok := s.eval(inner)
	if !ok {
		return value, nil, w.diags
	}
	context, _ := s.context(inner)
	return value, context, nil
}
