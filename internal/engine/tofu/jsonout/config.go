package jsonout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/render"
)

func configuration(e *engine.Engine) Object {
	configs := map[string]Object{}
	for _, m := range e.Root.All() {
		locals := slices.Concat(config.Names(m.Requirements), config.Names(m.Providers))
		for _, resource := range m.Resources {
			locals = append(locals, resource.Provider)
		}
		for _, local := range locals {
			name, alias, _ := strings.Cut(local, ".")
			constraint, settings := "", any(nil)
			if block, _ := m.ProviderConfig(local); block.Prefix != m.Addr.Prefix() && (alias != "" || m.Call.Providers[local].Name != "") {
				continue // the caller passes it
			} else if n := e.Nodes[block.In(e.Dialect)]; n != nil && n.Module == m {
				settings = content(n.Content)
			}
			if requirement := m.Requirements[name]; requirement != nil {
				constraint = requirement.Constraints.String()
			}
			if key := providerKey(m, local, configs); configs[key] == nil {
				configs[key] = Object{{"name", name}, {"full_name", e.Dialect.Source(m.ProviderName(local))},
					{"alias", nonEmpty(alias)}, {"version_constraint", nonEmpty(constraint)}, {"module_address", nonEmpty(m.Addr.String())}, {"expressions", settings}}
			}
		}
	}
	return Object{{"provider_config", when(len(configs) > 0, configs)}, {"root_module", moduleConfig(e, e.Root, configs)}}
}

// providerKey returns the entry of provider_config that a module's provider is: an ancestor's, or its own.
func providerKey(m *config.Module, local string, configs map[string]Object) string {
	if m.Call != nil && m.Call.Providers[local].Name != "" {
		return providerKey(m.Parent, m.Call.Providers[local].Name, configs)
	}
	key := func(m *config.Module) string {
		if m.Parent == nil {
			return local
		}
		return m.Addr.String() + ":" + local
	}
	for ancestor := m.Parent; ancestor != nil && m.Providers[local] == nil; ancestor = ancestor.Parent {
		if configs[key(ancestor)] != nil {
			return key(ancestor)
		}
	}
	return key(m)
}

func moduleConfig(e *engine.Engine, m *config.Module, configs map[string]Object) Object {
	outputs, calls, variables := map[string]Object{}, map[string]Object{}, map[string]Object{}
	for name, o := range m.Outputs {
		outputs[name] = Object{{"sensitive", when(o.Sensitive, true)}, {"expression", expression(o.Value)}, {"depends_on", dependsOn(o.DependsOn)}, {"description", nonEmpty(o.Description)}}
	}
	for name, call := range m.Calls {
		calls[name] = Object{{"source", call.Source}, {"expressions", expressions(call.Arguments)}, {"count_expression", expression(call.Count)},
			{"for_each_expression", expression(call.ForEach)}, {"module", moduleConfig(e, call.Module, configs)}, {"version_constraint", nonEmpty(call.Version)}, {"depends_on", dependsOn(call.DependsOn)}}
	}
	for name, v := range m.Variables {
		variables[name] = Object{{"type", when(v.Type != cty.DynamicPseudoType && !e.Dialect.Terraform, v.Type)}}
		if !v.Required() {
			variables[name] = variables[name].With("default", Plain(v.Default))
		}
		variables[name] = append(variables[name], Field{"description", nonEmpty(v.Description)},
			Field{"required", when(v.Required() && !e.Dialect.Terraform, true)}, Field{"sensitive", when(v.Sensitive, true)})
	}
	blocks := config.Sorted(m.Resources)
	slices.SortStableFunc(blocks, func(a, b *config.Resource) int { return cmp.Compare(b.Addr.Mode.String(), a.Addr.Mode.String()) })
	var resources []Object
	for _, r := range blocks {
		var provisioners []Object
		for _, provisioner := range r.Provisioners {
			provisioners = append(provisioners, Object{{"type", provisioner.Kind}, {"expressions", expressions(provisioner.Arguments)}})
		}
		schema := providers.Schema(r.Addr)
		resources = append(resources, Object{{"address", r.Addr.String()}, {"mode", r.Addr.Mode.String()}, {"type", r.Addr.Type}, {"name", r.Addr.Name},
			{"provider_config_key", providerKey(m, r.Provider, configs)}, {"provisioners", when(provisioners != nil, provisioners)},
			{"expressions", content(e.Nodes[m.Addr.Prefix()+r.Addr.String()].Content)}, {"schema_version", schema.Version},
			{"count_expression", expression(r.Count)}, {"for_each_expression", expression(r.ForEach)}, {"depends_on", dependsOn(r.DependsOn)}})
	}
	return Object{{"outputs", when(len(outputs) > 0, outputs)}, {"resources", when(resources != nil, resources)},
		{"module_calls", when(len(calls) > 0, calls)}, {"variables", when(len(variables) > 0, variables)}}
}

func dependsOn(items []hcl.Expression) any {
	var names []string
	for _, item := range items {
		names = append(names, render.TraversalText(item.Variables()[0]))
	}
	return when(names != nil, names)
}

func expressions(arguments hcl.Attributes) any {
	documents := map[string]any{}
	for name, argument := range arguments {
		documents[name] = expression(argument.Expr)
	}
	return when(len(documents) > 0, documents)
}

// content is expressions for a body with nested blocks. As in the real tools, dynamic blocks are left out.
func content(c *config.Content) any {
	documents := map[string]any{}
	for name, argument := range c.Arguments {
		documents[name] = expression(argument.Expr)
	}
	for name, nested := range c.Schema.Blocks {
		var blocks []any
		for _, block := range c.BlocksOf(name) {
			if block.ForEach == nil {
				document := content(&block.Content)
				if document == nil {
					document = Object{}
				}
				blocks = append(blocks, document)
			}
		}
		if blocks != nil && nested.Nesting == plugin.Single {
			documents[name] = blocks[0]
		} else if blocks != nil {
			documents[name] = blocks
		}
	}
	return when(len(documents) > 0, documents)
}

// expression gives a constant's value, or each reference followed by its shorter forms.
func expression(expr hcl.Expression) any {
	if expr == nil {
		return nil
	}
	var references []string
	for _, traversal := range expr.Variables() {
		ref, _ := addrs.ParseReference(traversal)
		for length := len(traversal); length >= len(traversal)-len(ref.Rest); length-- {
			references = append(references, render.TraversalText(traversal[:length]))
		}
		if ref.Key.Kind != addrs.Single && (ref.Root == "" || len(ref.Rest) == 0) {
			references = append(references, ref.Subject())
		}
	}
	if references != nil {
		return Object{{"references", references}}
	}
	value, diags := expr.Value(nil)
	return Object{{"constant_value", when(!diags.HasErrors(), Plain(value))}}
}
