package testrun

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plugin"
)

// standIn is the provider of one mocked or overridden instance. It touches nothing, and makes up what a provider would compute.
type standIn struct {
	addr       addrs.Instance
	schema     *plugin.Schema
	values     map[string]cty.Value
	duringPlan bool
}

func (s standIn) Plan(_ context.Context, change plugin.Change) (cty.Value, []cty.Path, plugin.Problems) {
	if !change.Prior.IsNull() {
		return change.Planned, nil, nil
	}
	if !s.duringPlan {
		return engine.MapAttributes(&s.schema.Block, change.Planned, engine.UnknownIfComputed), nil, nil
	}
	planned, problems := s.fill(&s.schema.Block, change.Planned, s.values)
	return planned, nil, problems
}

func (s standIn) Apply(_ context.Context, change plugin.Change) (cty.Value, plugin.Problems) {
	if change.Planned.IsNull() || !change.Prior.IsNull() {
		return change.Planned, nil
	}
	return s.fill(&s.schema.Block, cty.UnknownAsNull(change.Planned), s.values)
}

func (s standIn) Read(_ context.Context, _ string, prior cty.Value) (cty.Value, plugin.Problems) {
	return prior, nil
}

func (s standIn) Import(_ context.Context, _, id string) (cty.Value, plugin.Problems) {
	parts := s.schema.Empty()
	if s.schema.Has("id") {
		parts["id"] = cty.StringVal(id)
	}
	return s.fill(&s.schema.Block, cty.ObjectVal(parts), s.values)
}

func (s standIn) ReadData(_ context.Context, _ addrs.Mode, _ string, config cty.Value) (cty.Value, plugin.Problems) {
	return s.fill(&s.schema.Block, config, s.values)
}

// fill gives a value to each computed attribute that is null. The values for a type of nested block go to every such block.
func (s standIn) fill(block *plugin.Block, object cty.Value, values map[string]cty.Value) (cty.Value, plugin.Problems) {
	if !object.IsKnown() {
		return object, nil
	}
	var problems plugin.Problems
	parts := object.AsValueMap()
	for _, name := range block.AttributeNames() {
		attribute := block.Attributes[name]
		if !attribute.Computed || !parts[name].IsNull() {
			continue
		}
		var err error
		if parts[name], err = s.makeUp(name, attribute.Type, values[name]); err != nil {
			parts[name] = cty.NullVal(attribute.Type)
			problems = append(problems, plugin.Fail("Failed to compute attribute", "The value that the test gives for %s does not fit: %v.", name, err)...)
		}
	}
	for name, nested := range block.Blocks {
		blocks := nested.Each(parts[name])
		for i := range blocks {
			var more plugin.Problems
			blocks[i], more = s.fill(&nested.Block, blocks[i], fields(values[name]))
			problems = append(problems, more...)
		}
		if len(blocks) > 0 {
			parts[name] = nested.Gather(blocks)
		}
	}
	return cty.ObjectVal(parts), problems
}

// fields returns the attributes of an object, and nothing for any other value.
func fields(value cty.Value) map[string]cty.Value {
	if value == cty.NilVal || value.IsNull() || !value.Type().IsObjectType() {
		return nil
	}
	return value.AsValueMap()
}

// makeUp returns the value given, as the type has it, or else a blank one. A string looks random, but is the same in the plan and in the apply.
func (s standIn) makeUp(name string, t cty.Type, given cty.Value) (cty.Value, error) {
	switch {
	case t.IsObjectType() && (given == cty.NilVal || fields(given) != nil):
		parts := map[string]cty.Value{}
		for field, fieldType := range t.AttributeTypes() {
			var err error
			if parts[field], err = s.makeUp(name+"."+field, fieldType, fields(given)[field]); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.ObjectVal(parts), nil
	case given != cty.NilVal:
		return convert.Convert(given, t)
	case t == cty.String:
		sum := sha256.Sum256([]byte(s.addr.String() + "." + name))
		return cty.StringVal(hex.EncodeToString(sum[:4])), nil
	case t == cty.Number:
		return cty.Zero, nil
	case t == cty.Bool:
		return cty.False, nil
	case t.IsListType():
		return cty.ListValEmpty(t.ElementType()), nil
	case t.IsSetType():
		return cty.SetValEmpty(t.ElementType()), nil
	case t.IsMapType():
		return cty.MapValEmpty(t.ElementType()), nil
	}
	return cty.NullVal(t), nil
}
