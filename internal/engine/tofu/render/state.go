package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/states"
)

// Object returns one object of a state, with its decoded value, as show prints it.
func (s Style) Object(object states.Object, value cty.Value) string {
	header := "# " + object.Addr.String() + ":"
	if object.Deposed != "" {
		header += " (deposed object " + object.Deposed + ")"
	} else if object.Tainted {
		header += " (tainted)"
	}
	return header + "\n" + s.resource(differ{Style: s, bare: true, showAll: true}, "", object.Addr.Resource, value, value, nil)
}

// StateOutputs returns the outputs of a state as show prints them.
func (s Style) StateOutputs(outputs map[string]states.Output) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		value := datumOf(outputs[name].Value).typed(outputs[name].Value)
		value.sensitive = outputs[name].Sensitive
		out.WriteString(name + " = " + differ{Style: s, bare: true, showAll: true}.value(value, value) + "\n")
	}
	return out.String()
}

// Outputs returns the outputs of a state as apply and output print them.
func Outputs(outputs map[string]states.Output) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if outputs[name].Sensitive {
			out.WriteString(name + " = <sensitive>\n")
		} else {
			out.WriteString(name + " = " + Value(outputs[name].Value) + "\n")
		}
	}
	return out.String()
}
