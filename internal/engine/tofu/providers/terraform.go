package providers

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/states"
)

func terraformData() *Type {
	return &Type{
		Attributes: map[string]Attribute{
			"id":               computed(cty.String),
			"input":            {Type: cty.DynamicPseudoType, Optional: true, InPlace: true},
			"output":           {Type: cty.DynamicPseudoType, Computed: true, InPlace: true},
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
		Create: func(o Object) *Error {
			o.setText("id", states.NewID())
			o["output"] = o["input"]
			return nil
		},
		Update: func(o Object) { o["output"] = o["input"] },
		Import: func(id string, o Object) *Error {
			o.setText("id", id)
			return nil
		},
	}
}

// RemoteBackend is the Summary of the error for a terraform_remote_state whose backend is not local.
const RemoteBackend = "Not supported by labctl: a remote backend"

func remoteState() *Type {
	return &Type{
		Attributes: map[string]Attribute{
			"backend":   required(cty.String),
			"config":    optional(cty.DynamicPseudoType),
			"defaults":  optional(cty.DynamicPseudoType),
			"outputs":   computed(cty.DynamicPseudoType),
			"workspace": optional(cty.String),
		},
		Validate: func(o Object) *Error {
			if o.has("backend") && o.text("backend") != "local" {
				return fail(RemoteBackend, `labctl's built-in engine does not have the %q backend. Use backend = "local".`, o.text("backend")).about("backend")
			}
			for _, name := range []string{"config", "defaults"} {
				if t := o[name].Type(); o.has(name) && !t.IsObjectType() && !t.IsMapType() {
					return fail("Invalid backend configuration", "%s must be an object.", name).about(name)
				}
			}
			return nil
		},
		Read: readRemoteState,
	}
}

func readRemoteState(_ context.Context, o Object) *Error {
	settings := Object{"path": cty.NullVal(cty.String), "workspace_dir": cty.NullVal(cty.String)}
	if o.has("config") {
		for name, value := range o["config"].AsValueMap() {
			if _, known := settings[name]; !known || value.Type() != cty.String {
				return fail("Invalid backend configuration", "The local backend takes the strings path and workspace_dir; check %q.", name).about("config")
			}
			settings[name] = value
		}
	}
	path := cmp.Or(settings.text("path"), "terraform.tfstate")
	if workspace := o.text("workspace"); workspace != "" && workspace != "default" {
		path = filepath.Join(cmp.Or(settings.text("workspace_dir"), "terraform.tfstate.d"), workspace, "terraform.tfstate")
	}
	data, err := files.Read(path)
	if err != nil {
		return fail("Unable to find remote state", "There is no state to read: %v. Apply the other configuration first.", err)
	}
	state, err := states.Decode(data)
	if err != nil {
		return fail("Error loading state", "%s: %v.", path, err)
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
