package providers

import (
	"context"
	"maps"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

// Type is a resource type, data source or ephemeral resource type of a simple provider.
// The functions change their Object in place.
type Type struct {
	Version    int // of the schema
	Attributes map[string]Attribute
	Blocks     map[string]*plugin.Nested // a change in any forces replacement
	Deprecated string

	// Validate, if set, checks the arguments, some of which may be unknown.
	Validate func(Object) plugin.Problems
	// Plan, if set, adjusts a planned object. Prior is nil for a new one.
	Plan func(prior, planned Object)
	// Delay, if set, is how long creating or deleting the object takes.
	Delay func(o Object, deleting bool) time.Duration
	// Create fills in what is unknown. Only a resource type has one.
	Create func(Object) plugin.Problems
	// Update is needed if a change in place leaves anything unknown.
	Update func(Object)
	// Refresh brings the object up to date, and reports whether it still exists. If it is unset, the object lives in the state alone.
	Refresh func(Object) (bool, plugin.Problems)
	// Delete is unset if there is nothing real to remove.
	Delete func(Object)
	// Import is unset if the type cannot be imported.
	Import func(id string, into Object) plugin.Problems
	// Read fills in a data source or an ephemeral resource.
	Read func(context.Context, tool.Call, Object) plugin.Problems

	schema *plugin.Schema
}

// Attribute is one argument or result of a Type.
type Attribute struct {
	plugin.Attribute
	Default cty.Value // unset means none
	// InPlace, if set, reports whether a change can be made without replacing the object.
	InPlace func(before, after cty.Value) bool
}

func always(_, _ cty.Value) bool { return true }

func required(t cty.Type) Attribute {
	return Attribute{Attribute: plugin.Attribute{Type: t, Required: true}}
}

func optional(t cty.Type) Attribute {
	return Attribute{Attribute: plugin.Attribute{Type: t, Optional: true}}
}

func computed(t cty.Type) Attribute {
	return Attribute{Attribute: plugin.Attribute{Type: t, Computed: true}}
}

// optionalComputed is an argument that the provider fills in if it is left out.
func optionalComputed(t cty.Type) Attribute {
	return Attribute{Attribute: plugin.Attribute{Type: t, Optional: true, Computed: true}}
}

func defaulted(value cty.Value) Attribute { return optionalComputed(value.Type()).initially(value) }

func (a Attribute) initially(value cty.Value) Attribute {
	a.Default = value
	return a
}

func (a Attribute) deprecated(advice string) Attribute {
	a.Deprecated = advice
	return a
}

func (a Attribute) secret(sensitive bool) Attribute {
	a.Sensitive = sensitive
	return a
}

func (a Attribute) inPlace(when func(before, after cty.Value) bool) Attribute {
	a.InPlace = when
	return a
}

func blockOf(attributes map[string]Attribute) plugin.Block {
	block := plugin.Block{Attributes: make(map[string]plugin.Attribute, len(attributes))}
	for name, a := range attributes {
		block.Attributes[name] = a.Attribute
	}
	return block
}

// propose returns the object that the arguments call for, and what forces a replacement of prior.
func (t *Type) propose(prior, arguments Object) (planned Object, replace []cty.Path) {
	planned = maps.Clone(arguments)
	for name, attribute := range t.Attributes {
		switch {
		case !attribute.Computed || !arguments[name].IsNull():
		case attribute.Default != cty.NilVal:
			planned[name] = attribute.Default
		case prior != nil:
			planned[name] = prior[name]
		default:
			planned[name] = cty.UnknownVal(attribute.Type)
		}
	}
	if t.Plan != nil {
		t.Plan(prior, planned)
	}
	if prior == nil {
		return planned, nil
	}
	for _, name := range t.schema.Names() {
		if inPlace := t.Attributes[name].InPlace; !Same(prior[name], planned[name]) && (inPlace == nil || !inPlace(prior[name], planned[name])) {
			replace = append(replace, cty.GetAttrPath(name))
		}
	}
	for name, nested := range t.Blocks {
		if nested.Nesting == plugin.List && len(nested.Each(prior[name])) == 1 && len(nested.Each(planned[name])) == 1 {
			for _, argument := range nested.AttributeNames() {
				replace = append(replace, cty.GetAttrPath(name).IndexInt(0).GetAttr(argument))
			}
		}
	}
	return planned, replace
}
