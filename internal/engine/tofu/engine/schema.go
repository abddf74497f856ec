package engine

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
)

// decodeResource holds a block against its type's schema. The type is nil if there is none.
func decodeResource(m *config.Module, r *config.Resource) (*plugin.Schema, *config.Content, hcl.Diagnostics) {
	name, noun := m.ProviderName(r.Provider), [...]string{"resource type", "data source", "ephemeral resource"}[r.Addr.Mode]
	provider := providers.Find(name)
	if provider == nil {
		return nil, nil, diag.Unsupported(&r.TypeRange, "the provider "+name, "")
	}
	schema, real := provider.Schema(r.Addr.Mode, r.Addr.Type)
	if schema == nil && real {
		return nil, nil, diag.Unsupported(&r.TypeRange, "the "+noun+" "+r.Addr.Type, "")
	}
	if schema == nil {
		return nil, nil, diag.Error(&r.TypeRange, "Invalid "+noun, "The provider %s has no %s %q.%s", name, noun, r.Addr.Type, suggest.Hint(r.Addr.Type, provider.Names(r.Addr.Mode)))
	}
	if r.Generated {
		return schema, &config.Content{Schema: &schema.Block}, nil
	}
	content, diags := config.Decode(r.Body, &schema.Block)
	for _, ignored := range r.IgnoreChanges {
		name := stepName(ignored[0])
		if !schema.Has(name) {
			diags = append(diags, noSuchAttribute(ignored.SourceRange(), r.Addr, name, schema)...)
		} else if !settable(&schema.Block, name) {
			diags = append(diags, diag.Warning(&r.TypeRange, "Redundant ignore_changes element", "The provider alone sets %s, so there is no change of yours to ignore.", name)...)
		}
	}
	return schema, content, diags
}

// settable reports whether a configuration can set an attribute or write a block of that name.
func settable(block *plugin.Block, name string) bool {
	return block.Attributes[name].Settable() || block.Blocks[name] != nil
}

// stepName returns the name or key in a step of a traversal.
func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if key, err := convert.Convert(step.Key, cty.String); err == nil && key.IsKnown() && !key.IsNull() {
			return key.AsString()
		}
	}
	return ""
}

func noSuchAttribute(at hcl.Range, resource addrs.Resource, name string, schema *plugin.Schema) hcl.Diagnostics {
	hint := suggest.Hint(name, schema.Names())
	if hint == "" {
		hint = " It has " + strings.Join(schema.Names(), ", ") + "."
	}
	return diag.Error(&at, "Unsupported attribute", "A %s has no attribute %q.%s", resource.Type, name, hint)
}

// checkCall holds the arguments of a module block against the module's variables.
func (e *Engine) checkCall(m *config.Module) (diags hcl.Diagnostics) {
	for _, variable := range config.Sorted(m.Variables) {
		if variable.Required() && m.Call.Arguments[variable.Name] == nil {
			diags = append(diags, diag.Error(&m.Call.Range, "Missing required argument", "The module's variable %q has no default, so this block must set it.", variable.Name)...)
		}
	}
	for _, argument := range config.Sorted(m.Call.Arguments) {
		variable := m.Variables[argument.Name]
		if variable == nil {
			diags = append(diags, diag.Error(&argument.NameRange, "Unsupported argument", "The module in %s declares no variable %q.%s",
				m.Dir, argument.Name, suggest.Hint(argument.Name, config.Names(m.Variables)))...)
			continue
		}
		diags = append(diags, variable.IgnoredAttributes(argument.Expr, e.Dialect)...)
		if variable.Deprecated != "" {
			diags = append(diags, diag.Warning(argument.Expr.Range().Ptr(), "Variable marked as deprecated by the module author", "%s", variable.Deprecated)...)
		}
	}
	return diags
}
