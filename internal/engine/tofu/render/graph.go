package render

import (
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/graph"
)

// ResourceGraph returns the DOT that Terraform draws by default: resources alone.
func ResourceGraph(e *engine.Engine) string {
	g := e.ResourceGraph()
	g.Reduce()
	var out strings.Builder
	out.WriteString("digraph G {\n  rankdir = \"RL\";\n  node [shape = rect, fontname = \"sans-serif\"];\n")
	var order []string
	for _, m := range e.Root.All() {
		nodes := slices.DeleteFunc(g.Nodes(), func(key string) bool { return e.Nodes[key].Module != m })
		indent, end := "  ", ""
		if m.Parent != nil && len(nodes) > 0 {
			fmt.Fprintf(&out, "  subgraph %q {\n    label = %q\n    fontname = \"sans-serif\"\n", "cluster_"+m.Addr.String(), m.Addr)
			indent, end = "    ", "  }\n"
		}
		for _, key := range nodes {
			fmt.Fprintf(&out, "%s%q [label=%q];\n", indent, key, e.Nodes[key].Resource.Addr)
		}
		out.WriteString(end)
		order = append(order, nodes...)
	}
	for _, key := range order {
		for _, needed := range g.Needs(key) {
			fmt.Fprintf(&out, "  %q -> %q;\n", key, needed)
		}
	}
	return out.String() + "}\n"
}

// drawnName returns a node's name in the graph of a plan.
func drawnName(n *engine.Node) string {
	switch {
	case n.Kind == engine.Input && n.Module.Parent == nil:
		return n.Address
	case n.Kind == engine.Input:
		return n.Address + " (expand, input)"
	case n.Kind == engine.Variable:
		return n.Address + " (expand, reference)"
	case n.Kind == engine.Provider:
		return n.Address
	case n.Kind == engine.Close:
		return n.Address + " (close)"
	}
	return n.Address + " (expand)"
}

// PlanGraph returns the DOT of every node, with providers and a root.
func PlanGraph(e *engine.Engine) string {
	g := graph.Graph{}
	var lines []string
	declare := func(name, label, shape string) {
		lines = append(lines, fmt.Sprintf("\t\t%q [label = %q, shape = %q]\n", "[root] "+name, label, shape))
	}
	for key, n := range e.Nodes {
		if n.Kind == engine.Provider && len(e.Graph[key]) == 0 {
			continue // it is drawn with the resources that use it
		}
		name := drawnName(n)
		g.Connect("root", name)
		for needed := range e.Graph[key] {
			g.Connect(name, drawnName(e.Nodes[needed]))
		}
		switch {
		case n.Kind == engine.Input && n.Module.Parent == nil:
			declare(name, name, "note")
		case n.Kind == engine.Check:
			g.Connect(name, n.Address+" (report)")
		case n.Kind == engine.Resource:
			provider := n.Provider.In(e.Dialect)
			declare(name, n.Address, "box")
			declare(provider, provider, "diamond")
			g.Connect(name, provider)
			g.Connect(provider+" (close)", name)
			g.Connect("root", provider+" (close)")
		}
	}
	if _, cycle := g.Sort(); cycle == nil {
		g.Reduce()
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	for _, name := range g.Nodes() {
		for _, needed := range g.Needs(name) {
			lines = append(lines, fmt.Sprintf("\t\t%q -> %q\n", "[root] "+name, "[root] "+needed))
		}
	}
	return "digraph {\n\tcompound = \"true\"\n\tnewrank = \"true\"\n\tsubgraph \"root\" {\n" + strings.Join(lines, "") + "\t}\n}\n\n"
}
