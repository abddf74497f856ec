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
		if override.Type == "locals" {
			d.overrideLocals(blocks, over)
			continue
		}
		i := slices.IndexFunc(blocks, func(b *hcl.Block) bool { return b.Type == override.Type && slices.Equal(b.Labels, override.Labels) })
		switch {
		case i >= 0:
			if base, native := blocks[i].Body.(*hclsyntax.Body); native {
				blocks[i].Body = merge(base, over)
			} else {
				d.refuse(override.DefRange, "overriding a block written in JSON")
			}
		case override.Type == "terraform" || override.Type == "provider":
			blocks = append(blocks, override)
		default:
			summary := map[string]string{"variable": "Missing base variable declaration to override", "output": "Missing base output definition to override",
				"module": "Missing module call to override", "data": "Missing data resource to override"}[override.Type]
			if summary == "" {
				summary = "Missing " + override.Type + " to override"
			}
			d.fail(override.DefRange, summary, "An override file can only change a block that an ordinary file has.")
		}
	}
	return blocks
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
		switch i := slices.IndexFunc(over.Blocks, func(b *hclsyntax.Block) bool { return b.Type == block.Type }); {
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
