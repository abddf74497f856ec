package command

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/render"
)

func (s *session) output() int {
	asJSON, raw := s.flags.Bool("json", false, "print JSON"), s.flags.Bool("raw", false, "print one string, number or bool as it is")
	s.revealFlag()
	s.statePathFlag()
	s.variableFlags()
	if !s.parse(0, 1) {
		return s.status
	}
	if *raw && *asJSON {
		return s.fail(diag.Error(nil, "Invalid output format", "Choose -raw or -json."))
	}
	if *raw && len(s.args) == 0 {
		return s.fail(diag.Error(nil, "Output name required", "-raw prints one output. Name it."))
	}
	state, ok := s.stateOnly(false)
	switch {
	case !ok:
		return 1
	case len(s.args) == 0 && *asJSON:
		return s.printJSON(jsonout.Outputs(state.Outputs, true), true)
	case len(state.Outputs) == 0 && !*asJSON:
		s.keep(diag.Warning(nil, "No outputs found", "The state holds no output. An output block gets its value at the next apply."))
		return 0
	case len(s.args) == 0:
		s.printf("%s", render.Outputs(revealed(state.Outputs, s.reveal)))
		return 0
	}
	name := s.args[0]
	output, found := state.Outputs[name]
	switch {
	case !found:
		return s.fail(diag.Error(nil, fmt.Sprintf("Output %q not found", name), "The state has no such output; a new one gets there at the next apply.%s", suggest.Hint(name, config.Names(state.Outputs))))
	case *asJSON:
		return s.printJSON(jsonout.Plain(output.Value), false)
	case *raw:
		text, err := convert.Convert(output.Value, cty.String)
		if err != nil || text.IsNull() {
			return s.fail(diag.Error(nil, "Unsupported value for raw output", "%s is a %s, and -raw prints only strings, numbers and bools. Use -json.", name, output.Value.Type().FriendlyName()))
		}
		s.printf("%s", text.AsString())
	default:
		s.printf("%s\n", render.Value(output.Value))
	}
	return 0
}
