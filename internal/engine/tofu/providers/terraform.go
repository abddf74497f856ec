package providers

import (
	"cmp"
	"context"
	"maps"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/protocol/tool"
)

func terraformTypes() typeTable {
	return typeTable{
		{addrs.Managed, "terraform_data"}:      terraformData(),
		{addrs.Data, "terraform_remote_state"}: remoteState(),
	}
}

func terraformData() *Type {
	return &Type{
		Attributes: map[string]Attribute{
			"id":               computed(cty.String),
			"input":            optional(cty.DynamicPseudoType).inPlace(always),
			"output":           computed(cty.DynamicPseudoType).inPlace(always),
			"triggers_replace": optional(cty.DynamicPseudoType),
		},
		Plan: func(prior, planned Object) {
			switch input := planned["input"]; {
			case prior == nil && input.IsNull():
				planned["output"] = cty.NullVal(cty.DynamicPseudoType)
			case prior == nil || !Same(prior["input"], input):
				planned["output"] = cty.UnknownVal(input.Type())
			}
		},
		Create: func(o Object) plugin.Problems {
			o.setText("id", states.NewID())
			o["output"] = o["input"]
			return nil
		},
		Update: func(o Object) { o["output"] = o["input"] },
		Import: func(id string, o Object) plugin.Problems {
			o.setText("id", id)
			return nil
		},
	}
}

func remoteState() *Type {
	return &Type{
		Attributes: map[string]Attribute{
			"backend":   required(cty.String),
			"config":    optional(cty.DynamicPseudoType),
			"defaults":  optional(cty.DynamicPseudoType),
			"outputs":   computed(cty.DynamicPseudoType),
			"workspace": optional(cty.String),
		},
		Validate: func(o Object) plugin.Problems {
			for _, name := range []string{"config", "defaults"} {
				if t := o[name].Type(); o.has(name) && !t.IsObjectType() && !t.IsMapType() {
					return plugin.Fail("Invalid backend configuration", "%s must be an object.", name).About(name)
				}
			}
			if !o.has("backend") {
				return nil
			}
			_, problems := backends.Schema(o.text("backend"))
			if problems != nil && !problems[0].Lacking {
				problems[0].Summary = "Invalid backend configuration"
			}
			return problems.About("backend")
		},
		Read: readRemoteState,
	}
}

// remoteSettings holds the config argument against the schema of the backend.
func remoteSettings(o Object) (cty.Value, plugin.Problems) {
	schema, _ := backends.Schema(o.text("backend")) // Validate has found it
	settings := schema.Empty()
	if !o.has("config") {
		return cty.ObjectVal(settings), nil
	}
	for name, given := range o["config"].AsValueMap() {
		if !schema.Has(name) {
			return cty.NilVal, plugin.Fail("Invalid backend configuration", "The %s backend has no setting %q.%s", o.text("backend"), name, suggest.Hint(name, schema.Names()))
		}
		value, err := convert.Convert(given, settings[name].Type())
		if err != nil {
			return cty.NilVal, plugin.Fail("Invalid backend configuration", "%s does not fit: %v.", name, err)
		}
		settings[name] = value
	}
	return cty.ObjectVal(settings), nil
}

func readRemoteState(ctx context.Context, call tool.Call, o Object) plugin.Problems {
	settings, problems := remoteSettings(o)
	if problems != nil {
		return problems.About("config")
	}
	backend, problems := backends.Open(ctx, call, o.text("backend"), settings)
	if problems.Failed() {
		return problems.About("config")
	}
	store := backend.Store(cmp.Or(o.text("workspace"), backends.DefaultWorkspace))
	state, err := store.Read()
	if err != nil {
		return plugin.Fail("Error loading state", "%s: %v.", store.Path, err)
	}
	if !store.Exists() {
		return plugin.Fail("Unable to find remote state", "There is no state at %s. Apply the other configuration first.", store.Path)
	}
	outputs := map[string]cty.Value{}
	if o.has("defaults") {
		maps.Copy(outputs, o["defaults"].AsValueMap())
	}
	for name, output := range state.Outputs {
		outputs[name] = output.Value
	}
	o["outputs"] = cty.ObjectVal(outputs)
	return nil
}
