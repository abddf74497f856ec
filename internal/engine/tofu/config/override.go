package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// override lays the blocks of override files over those of the same name, and returns the result.
func (d *decoder) override(blocks, overrides hcl.Blocks) hcl.Blocks {
	for _, override := range overrides {
		over, native := override.Body.(*hclsyntax.Body)
		if !native {
			d.refuse(override.DefRange, "override files in JSON")
			continue
		}
		alias := d.aliasOf(override)
		i := slices.IndexFunc(blocks, func(b *hcl.Block) bool {
			return b.Type == override.Type && slices.Equal(b.Labels, override.Labels) && d.aliasOf(b) == alias
		})
		switch {
		case override.Type == "locals":
			d.overrideLocals(blocks, over)
		case override.Type == "terraform":
			override.Body = d.overrideSettings(blocks, over)
			blocks = append(blocks, override)
		case i >= 0:
			if base, native := blocks[i].Body.(*hclsyntax.Body); native {
				blocks[i].Body = merge(base, over)
			} else {
				d.refuse(override.DefRange, "overriding a block written in JSON")
			}
		case override.Type == "provider" && alias == "":
			blocks = append(blocks, override)
		default:
			summary := map[string]string{"variable": "Missing base variable declaration to override", "output": "Missing base output definition to override",
				"module": "Missing module call to override", "data": "Missing data resource to override",
				"provider": "Missing base provider configuration for override"}[override.Type]
			if summary == "" {
				summary = "Missing " + override.Type + " to override"
			}
			d.fail(override.DefRange, summary, "An override file can only change a block that an ordinary file has.")
		}
	}
	return blocks
}

// aliasOf returns the alias of a provider block, and "" for any other block.
func (d *decoder) aliasOf(block *hcl.Block) string {
	if block.Type != "provider" {
		return ""
	}
	content, _, _ := block.Body.PartialContent(schema("alias")) // decoding the block reports what is wrong
	return d.text(content.Attributes["alias"])
}

// overrideSettings takes what an override sets out of every terraform block, of which a module may have many,
// and returns the body of the one that is to hold it.
func (d *decoder) overrideSettings(blocks hcl.Blocks, over *hclsyntax.Body) *hclsyntax.Body {
	taken := &hclsyntax.Body{SrcRange: over.SrcRange, EndRange: over.EndRange}
	for _, block := range blocks.OfType("terraform") {
		base, native := block.Body.(*hclsyntax.Body)
		if !native {
			d.refuse(over.SrcRange, "overriding a block written in JSON")
			continue
		}
		left := *base
		left.Attributes, left.Blocks = maps.Clone(base.Attributes), nil
		maps.DeleteFunc(left.Attributes, func(name string, _ *hclsyntax.Attribute) bool { return over.Attributes[name] != nil })
		for _, nested := range base.Blocks {
			if overriding(over, nested) >= 0 {
				taken.Blocks = append(taken.Blocks, nested)
			} else {
				left.Blocks = append(left.Blocks, nested)
			}
		}
		block.Body = &left
	}
	return merge(taken, over)
}

func (d *decoder) overrideLocals(blocks hcl.Blocks, over *hclsyntax.Body) {
	for _, local := range Sorted(over.Attributes) {
		found := false
		for _, block := range blocks.OfType("locals") {
			if base, native := block.Body.(*hclsyntax.Body); native && base.Attributes[local.Name] != nil {
				block.Body, found = merge(base, &hclsyntax.Body{Attributes: hclsyntax.Attributes{local.Name: local}}), true
			}
		}
		if !found {
			d.fail(local.NameRange, "Missing base local value definition to override", "An override file can only change a local value that an ordinary file has.")
		}
	}
}

// merge replaces arguments one by one and nested blocks by type; lifecycle and required_providers are merged in turn.
func merge(base, over *hclsyntax.Body) *hclsyntax.Body {
	merged := *base
	merged.Attributes, merged.Blocks = hclsyntax.Attributes{}, slices.Clone(over.Blocks)
	maps.Copy(merged.Attributes, base.Attributes)
	maps.Copy(merged.Attributes, over.Attributes)
	for _, block := range base.Blocks {
		switch i := overriding(over, block); {
		case i < 0:
			merged.Blocks = append(merged.Blocks, block)
		case block.Type == "lifecycle" || block.Type == "required_providers":
			both := *block
			both.Body = merge(block.Body, over.Blocks[i].Body)
			merged.Blocks[i] = &both
		}
	}
	return &merged
}

// overriding returns the place in an override of the first nested block that stands for a base one, or -1.
// A dynamic block counts as the blocks that it makes, and cloud as a backend.
func overriding(over *hclsyntax.Body, base *hclsyntax.Block) int {
	kind := func(b *hclsyntax.Block) string {
		switch {
		case b.Type == "dynamic" && len(b.Labels) > 0:
			return b.Labels[0]
		case b.Type == "cloud":
			return "backend"
		}
		return b.Type
	}
	return slices.IndexFunc(over.Blocks, func(b *hclsyntax.Block) bool { return kind(b) == kind(base) })
}
