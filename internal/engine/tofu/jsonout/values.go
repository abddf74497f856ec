// Package jsonout makes the documents that -json prints.
package jsonout

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// Object is a JSON object that keeps its fields in order, and leaves out those whose value is nil.
type Object []Field

// Field is one member of an Object.
type Field struct {
	Name  string
	Value any
}

// Null is a value that is written, unlike nil.
var Null = json.RawMessage("null")

// With returns the object with one more field.
func (o Object) With(name string, value any) Object {
	return append(slices.Clip(o), Field{name, value})
}

// MarshalJSON writes the fields in order.
func (o Object) MarshalJSON() ([]byte, error) {
	data := []byte{'{'}
	for _, field := range o {
		if field.Value == nil {
			continue
		}
		member, err := json.Marshal(map[string]any{field.Name: field.Value})
		if err != nil {
			return nil, err
		}
		if len(data) > 1 {
			data = append(data, ',')
		}
		data = append(data, member[1:len(member)-1]...)
	}
	return append(data, '}'), nil
}

// when returns the value if the condition holds, and otherwise nil.
func when(condition bool, value any) any {
	if !condition {
		return nil
	}
	return value
}

func nonEmpty(text string) any { return when(text != "", text) }

// mirror copies the shape of a collection, with each part given by a function. An object drops the parts that are not kept.
func mirror(value cty.Value, part func(cty.Value) (result any, keep bool)) any {
	if t := value.Type(); t.IsObjectType() || t.IsMapType() {
		entries := map[string]any{}
		for key, entry := range value.Elements() {
			if result, keep := part(entry); keep {
				entries[key.AsString()] = result
			}
		}
		return entries
	}
	elements := []any{}
	for _, element := range value.Elements() {
		result, _ := part(element)
		elements = append(elements, result)
	}
	return elements
}

// Plain returns the known parts of a value, sensitive or not, and nil if it is unknown.
func Plain(value cty.Value) any {
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown():
		return nil
	case value.IsNull():
		return Null
	case value.Type().IsPrimitiveType():
		return ctyjson.SimpleJSONValue{Value: value}
	}
	return mirror(value, func(part cty.Value) (any, bool) { return Plain(part), part.IsKnown() })
}

// unknowns has true where a value is unknown.
func unknowns(value cty.Value) any {
	value, _ = value.Unmark()
	if !value.IsKnown() || value.IsNull() || value.Type().IsPrimitiveType() {
		return !value.IsKnown()
	}
	return mirror(value, func(part cty.Value) (any, bool) {
		result := unknowns(part)
		return result, result != false
	})
}

// sensitives has true where a value is sensitive.
func sensitives(value cty.Value) any {
	switch t := value.Type(); {
	case value.IsMarked() || value.IsNull() || t.IsPrimitiveType() || t == cty.DynamicPseudoType:
		return value.IsMarked()
	case !value.IsKnown() && (t.IsObjectType() || t.IsMapType()):
		return Object{}
	case !value.IsKnown():
		return []any{}
	}
	return mirror(value, func(part cty.Value) (any, bool) {
		result := sensitives(part)
		return result, result != false
	})
}

// Outputs returns what output -json prints. Without secrets, sensitive values are left out.
func Outputs(outputs map[string]states.Output, secrets bool) map[string]Object {
	all := map[string]Object{}
	for name, o := range outputs {
		all[name] = Object{{"sensitive", o.Sensitive}, {"type", o.Value.Type()}, {"value", when(secrets || !o.Sensitive, Plain(o.Value))}}
	}
	return all
}

func identity(addr addrs.Instance, d dialect.Dialect) Object {
	return Object{{"mode", addr.Resource.Mode.String()}, {"type", addr.Resource.Type}, {"name", addr.Resource.Name},
		{"index", addr.Key.JSON()}, {"provider_name", d.Source(providers.NameOf(addr.Resource))}}
}

// placed is a resource's document, with the module that it belongs in.
type placed struct {
	module   addrs.Module
	document Object
}

func place(addr addrs.Instance, value cty.Value, d dialect.Dialect) placed {
	schema := providers.Schema(addr.Resource)
	return placed{addr.Module, slices.Concat(Object{{"address", addr.String()}}, identity(addr, d),
		Object{{"schema_version", schema.Version}, {"values", Plain(value)}, {"sensitive_values", sensitives(value)}})}
}

// moduleTree nests resources, all of which are in or below a module, by module.
func moduleTree(module addrs.Module, resources []placed) Object {
	var own, children []Object
	var steps []addrs.Step
	below := map[addrs.Step][]placed{}
	for _, resource := range resources {
		if len(resource.module) == len(module) {
			own = append(own, resource.document)
			continue
		}
		step := resource.module[len(module)]
		if below[step] == nil {
			steps = append(steps, step)
		}
		below[step] = append(below[step], resource)
	}
	for _, step := range steps {
		children = append(children, moduleTree(module.Child(step.Name, step.Key), below[step]))
	}
	return Object{{"resources", when(own != nil, own)}, {"address", nonEmpty(module.String())}, {"child_modules", when(children != nil, children)}}
}

// State returns what show -json prints for a state.
func State(state *states.State, d dialect.Dialect) (Object, hcl.Diagnostics) {
	document := Object{{"format_version", "1.0"}}
	if state.Empty() {
		return document, nil
	}
	var resources []placed
	for _, object := range state.Objects() {
		value, diags := engine.ValueOf(object)
		if diags.HasErrors() {
			return nil, diags
		}
		resource := place(object.Addr, value, d)
		resource.document = append(resource.document, Field{"depends_on", when(len(object.Dependencies) > 0, object.Dependencies)},
			Field{"tainted", when(object.Tainted, true)}, Field{"deposed_key", nonEmpty(object.Deposed)})
		resources = append(resources, resource)
	}
	outputs := map[string]Object{}
	for name, o := range state.Outputs {
		outputs[name] = Object{{"sensitive", o.Sensitive}, {"value", Plain(o.Value)}, {"type", o.Value.Type()}}
	}
	values := Object{{"outputs", when(len(outputs) > 0, outputs)}, {"root_module", moduleTree(nil, resources)}}
	return document.With("terraform_version", d.Version).With("values", values).With("checks", checks(state.Checks)), nil
}
