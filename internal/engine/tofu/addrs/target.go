package addrs

import (
	"math/big"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/diag"
)

// Target selects instances: those in a module (Resource is zero), those of a resource, or one.
type Target Instance

// IsModule reports whether the target names a module.
func (t Target) IsModule() bool { return t.Resource == Resource{} }

// Keyed reports whether the target ends in a key.
func (t Target) Keyed() bool {
	if t.IsModule() {
		return len(t.Module) > 0 && t.Module[len(t.Module)-1].Key.Kind != Single
	}
	return t.Key.Kind != Single
}

func (t Target) String() string {
	if t.IsModule() {
		return t.Module.String()
	}
	return Instance(t).String()
}

// Keyless returns the target of the whole block.
func (t Target) Keyless() Target { return Target{Module: t.Module.Keyless(), Resource: t.Resource} }

// Within returns the target as seen from the root, given the module instance that wrote it.
func (t Target) Within(module Module) Target {
	t.Module = slices.Concat(module, t.Module)
	return t
}

// Contains reports whether the target selects an instance.
func (t Target) Contains(i Instance) bool {
	if !t.IsModule() {
		return t.Resource == i.Resource && slices.Equal(t.Module, i.Module) && (!t.Keyed() || t.Key == i.Key)
	}
	last := len(t.Module) - 1
	if last < 0 || last >= len(i.Module) {
		return last < 0
	}
	return slices.Equal(t.Module[:last], i.Module[:last]) && t.Module[last].Name == i.Module[last].Name &&
		(!t.Keyed() || t.Module[last].Key == i.Module[last].Key)
}

// Move returns the address that an instance has once from is renamed to, and whether that concerns it.
// With no key on either side every instance keeps its own; otherwise exactly one moves.
func Move(i Instance, from, to Target) (Instance, bool) {
	if !from.Contains(i) {
		return i, false
	}
	whole := !from.Keyed() && !to.Keyed()
	if !from.IsModule() {
		if whole {
			to.Key = i.Key
		}
		return Instance(to), whole || i.Key == from.Key
	}
	last := len(from.Module) - 1
	moved := Instance{slices.Concat(to.Module, i.Module[last+1:]), i.Resource, i.Key}
	if whole {
		moved.Module[len(to.Module)-1].Key = i.Module[last].Key
	}
	return moved, whole || i.Module[last].Key == from.Module[last].Key
}

// MarshalText writes the target as String does.
func (t Target) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (t *Target) UnmarshalText(text []byte) error {
	parsed, diags := ParseTarget(string(text))
	if diags.HasErrors() {
		return diags
	}
	*t = parsed
	return nil
}

// ParseTarget reads the address of a module, a resource or an instance.
func ParseTarget(text string) (Target, hcl.Diagnostics) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	target := Target{}
	if !diags.HasErrors() {
		target, diags = TargetOf(traversal)
	}
	if diags.HasErrors() {
		return target, diag.Error(nil, diags[0].Summary,
			`%q is not an address. Write TYPE.NAME, TYPE.NAME[0] or 'TYPE.NAME["key"]' (the single quotes keep the shell from removing the double ones), after module.NAME. if it is in a module.`, text)
	}
	return target, nil
}

// ParseInstance reads the address of a resource instance.
func ParseInstance(text string) (Instance, hcl.Diagnostics) {
	target, diags := ParseTarget(text)
	if !diags.HasErrors() && target.IsModule() {
		diags = diag.Error(nil, "Invalid address", "%s is a module. Name one resource instance in it.", text)
	}
	return Instance(target), diags
}

// TargetOf reads an address that is written in a configuration.
func TargetOf(traversal hcl.Traversal) (Target, hcl.Diagnostics) {
	var target Target
	rest := cursor(traversal)
	invalid := func() (Target, hcl.Diagnostics) {
		return target, diag.Error(traversal.SourceRange().Ptr(), "Invalid address",
			"An address is TYPE.NAME or module.NAME, with a key in brackets if need be, and no attribute after it.")
	}
	word := rest.name()
	for word == "module" {
		name := rest.name()
		if name == "" {
			return invalid()
		}
		target.Module = append(target.Module, Step{name, rest.key()})
		if len(rest) == 0 {
			return target, nil
		}
		word = rest.name()
	}
	if mode, explicit := ModeOf(word); explicit {
		target.Resource.Mode, word = mode, rest.name()
	}
	target.Resource.Type, target.Resource.Name = word, rest.name()
	target.Key = rest.key()
	if word == "" || target.Resource.Name == "" || len(rest) > 0 {
		return invalid()
	}
	return target, nil
}

// cursor is what remains of a traversal.
type cursor hcl.Traversal

// name takes the next step if it is a name.
func (c *cursor) name() (name string) {
	if len(*c) == 0 {
		return ""
	}
	switch step := (*c)[0].(type) {
	case hcl.TraverseRoot:
		name = step.Name
	case hcl.TraverseAttr:
		name = step.Name
	default:
		return ""
	}
	*c = (*c)[1:]
	return name
}

// key takes the next step if it is an instance key.
func (c *cursor) key() Key {
	if len(*c) > 0 {
		if step, ok := (*c)[0].(hcl.TraverseIndex); ok {
			if key, ok := KeyOf(step.Key); ok {
				*c = (*c)[1:]
				return key
			}
		}
	}
	return Key{}
}

// KeyOf makes a key of a string or a whole number.
func KeyOf(value cty.Value) (Key, bool) {
	switch {
	case value.IsMarked() || !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		return NameKey(value.AsString()), true
	case value.Type() == cty.Number:
		index, accuracy := value.AsBigFloat().Int64()
		return IndexKey(int(index)), accuracy == big.Exact
	}
	return Key{}, false
}
