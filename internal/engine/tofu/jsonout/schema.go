package jsonout

import (
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
)

// Schemas returns what providers schema -json prints for some providers. It has no descriptions.
func Schemas(names []string, d dialect.Dialect) Object {
	all := map[string]Object{}
	for _, name := range names {
		provider := providers.Find(name)
		document := Object{{"provider", Object{{"version", 0}, {"block", blockSchema(provider.Config())}}}}
		for mode, key := range []string{addrs.Managed: "resource_schemas", addrs.Data: "data_source_schemas", addrs.Ephemeral: "ephemeral_resource_schemas"} {
			types := map[string]Object{}
			for _, typeName := range provider.Names(addrs.Mode(mode)) {
				schema, _ := provider.Schema(addrs.Mode(mode), typeName)
				types[typeName] = Object{{"version", schema.Version}, {"block", blockSchema(&schema.Block)}}
			}
			document = document.With(key, when(len(types) > 0, types))
		}
		all[d.Source(name)] = document
	}
	return Object{{"format_version", "1.0"}, {"provider_schemas", when(len(all) > 0, all)}}
}

func blockSchema(block *plugin.Block) Object {
	set := func(flag bool) any { return when(flag, true) }
	attributes, blocks := map[string]Object{}, map[string]Object{}
	for name, a := range block.Attributes {
		attributes[name] = Object{{"type", a.Type}, {"description_kind", "plain"}, {"deprecated", set(a.Deprecated != "")}, {"required", set(a.Required)},
			{"optional", set(a.Optional)}, {"computed", set(a.Computed)}, {"sensitive", set(a.Sensitive)}, {"write_only", set(a.WriteOnly)}}
	}
	for name, nested := range block.Blocks {
		blocks[name] = Object{{"nesting_mode", nested.Nesting}, {"block", blockSchema(&nested.Block)},
			{"min_items", when(nested.Min > 0, nested.Min)}, {"max_items", when(nested.Max > 0, nested.Max)}}
	}
	return Object{{"attributes", when(len(attributes) > 0, attributes)}, {"block_types", when(len(blocks) > 0, blocks)},
		{"description_kind", "plain"}, {"deprecated", set(block.Deprecated != "")}}
}
