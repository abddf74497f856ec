package engine

import (
	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/plans"
)

func (p *planner) traceBlock(n *Node, m *module) {
	p.trace(m, append(n.Content.Expressions(), n.Resource.Count, n.Resource.ForEach)...)
}

// trace notes the resource attributes that expressions draw on. Drift is shown only where it may explain a change.
func (p *planner) trace(m *module, expressions ...hcl.Expression) {
	for _, ref := range addrs.References(expressions...) {
		var path []string
		key := m.addr.Prefix() + ref.Subject() + ref.Key.String()
		for _, step := range ref.Rest {
			path = append(path, stepName(step))
			key += "\x00" + stepName(step)
		}
		if p.traced[key] {
			continue
		}
		p.traced[key] = true
		switch ref.Root {
		case "local":
			p.trace(m, m.config.Locals[ref.Name].Expr)
		case "var":
			if call := m.config.Call; call != nil {
				p.trace(m.caller.module, givenFor(m.config, ref.Name), call.Count, call.ForEach)
			}
		case "module":
			for _, child := range m.calls[ref.Name] {
				for _, output := range config.Sorted(child.config.Outputs) {
					if (ref.Key.Kind == addrs.Single || ref.Key == child.caller.key) && (ref.Attribute() == "" || ref.Attribute() == output.Name) {
						p.trace(child, output.Value)
					}
				}
			}
		case "":
			addr := addrs.Instance{Module: m.addr, Resource: ref.Resource, Key: ref.Key}
			p.plan.Relevant = append(p.plan.Relevant, plans.Attribute{Addr: addr, Path: path})
			content := p.Nodes[addr.Block()].Content
			for _, name := range content.Written() {
				if len(path) == 0 || path[0] == name {
					p.trace(m, content.ExpressionsOf(name)...)
				}
			}
		}
	}
}
