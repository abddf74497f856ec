package engine

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// marked returns an object with the paths marked, and the attributes that are always sensitive.
func marked(schema *plugin.Schema, object cty.Value, sensitive []cty.Path) cty.Value {
	return marks.Apply(object, append(secretPaths(&schema.Block, object, nil), sensitive...))
}

// secretPaths returns the paths of the attributes that a schema calls sensitive, within an unmarked object.
func secretPaths(block *plugin.Block, object cty.Value, base cty.Path) (paths []cty.Path) {
	if object.IsNull() || !object.IsKnown() {
		return nil
	}
	for name, attribute := range block.Attributes {
		if attribute.Sensitive {
			paths = append(paths, base.GetAttr(name))
		}
	}
	for name, nested := range block.Blocks {
		value := object.GetAttr(name)
		if nested.Nesting == plugin.Single {
			paths = append(paths, secretPaths(&nested.Block, value, base.GetAttr(name))...)
		} else if value.IsKnown() && !value.IsNull() {
			for key, element := range value.Elements() {
				paths = append(paths, secretPaths(&nested.Block, element, base.GetAttr(name).Index(key))...)
			}
		}
	}
	return paths
}

// ValueOf decodes an object of the state.
func ValueOf(object states.Object) (cty.Value, hcl.Diagnostics) {
	schema := providers.Schema(object.Addr.Resource)
	if schema == nil {
		return cty.NilVal, diag.Unsupported(nil, "the resource type "+object.Addr.Resource.Type, fmt.Sprintf("The state holds %s.", object.Addr))
	}
	value, err := object.Value(schema.ObjectType())
	if err != nil {
		return cty.NilVal, diag.Error(nil, "Unable to Read Previously Saved State for UpgradeResourceState", "The state is damaged: %v. Restore it from its backup.", err)
	}
	return marked(schema, value, object.Sensitive), nil
}

// idOf returns the id that status lines show.
func idOf(value cty.Value) string {
	if value.IsNull() || !value.Type().HasAttribute("id") {
		return ""
	}
	if id := value.GetAttr("id"); id.IsKnown() && !id.IsMarked() && !id.IsNull() {
		return id.AsString()
	}
	return ""
}

// proposed returns a block as written, with the prior value of each computed attribute that it leaves out.
func proposed(block *plugin.Block, prior, written cty.Value) cty.Value {
	if prior.IsNull() || written.IsNull() || !written.IsKnown() {
		return written
	}
	parts := written.AsValueMap()
	for name, attribute := range block.Attributes {
		if attribute.Computed && parts[name].IsNull() {
			parts[name] = prior.GetAttr(name)
		}
	}
	for name, nested := range block.Blocks {
		old, blocks := nested.Each(prior.GetAttr(name)), nested.Each(parts[name])
		for i, b := range blocks {
			if nested.Nesting != plugin.Set && i < len(old) {
				blocks[i] = proposed(&nested.Block, old[i], b)
			}
			// In a set, a block is the prior one from which it differs by nothing that is written.
			if nested.Nesting == plugin.Set {
				if match := slices.IndexFunc(old, func(o cty.Value) bool { return proposed(&nested.Block, o, b).RawEquals(o) }); match >= 0 {
					blocks[i] = old[match]
					old = slices.Delete(old, match, match+1)
				}
			}
		}
		if len(blocks) > 0 {
			parts[name] = nested.Gather(blocks)
		}
	}
	return cty.ObjectVal(parts)
}

// MapAttributes returns an unmarked object with each attribute, in nested blocks too, passed through a function.
func MapAttributes(block *plugin.Block, object cty.Value, change func(plugin.Attribute, cty.Value) cty.Value) cty.Value {
	if object.IsNull() || !object.IsKnown() {
		return object
	}
	parts := object.AsValueMap()
	for _, name := range block.AttributeNames() {
		parts[name] = change(block.Attributes[name], parts[name])
	}
	for name, nested := range block.Blocks {
		blocks := nested.Each(parts[name])
		for i, b := range blocks {
			blocks[i] = MapAttributes(&nested.Block, b, change)
		}
		if len(blocks) > 0 {
			parts[name] = nested.Gather(blocks)
		}
	}
	return cty.ObjectVal(parts)
}

// UnknownIfComputed is a change for MapAttributes: what the provider has yet to fill in becomes unknown.
func UnknownIfComputed(attribute plugin.Attribute, value cty.Value) cty.Value {
	if attribute.Computed && value.IsNull() {
		return cty.UnknownVal(attribute.Type)
	}
	return value
}

// withoutWriteOnly returns an object less the arguments that must reach no plan and no state.
func withoutWriteOnly(block *plugin.Block, object cty.Value) cty.Value {
	if !hasWriteOnly(block) {
		return object
	}
	return MapAttributes(block, object, func(attribute plugin.Attribute, value cty.Value) cty.Value {
		if attribute.WriteOnly {
			return cty.NullVal(attribute.Type)
		}
		return value
	})
}

func hasWriteOnly(block *plugin.Block) bool {
	for _, attribute := range block.Attributes {
		if attribute.WriteOnly {
			return true
		}
	}
	for _, nested := range block.Blocks {
		if hasWriteOnly(&nested.Block) {
			return true
		}
	}
	return false
}
