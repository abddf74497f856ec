package engine

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/graph"
)

// New builds the graph of a configuration. A cycle is an error, but still gives the Engine, for drawing.
func New(host Host, root *config.Module) (*Engine, hcl.Diagnostics) {
	e := &Engine{Host: host, Root: root, Nodes: map[string]*Node{}, Graph: graph.Graph{}, faulty: map[string]bool{}}
	var diags hcl.Diagnostics
	for _, module := range root.All() {
		diags = append(diags, e.addModule(module)...)
	}
	e.Walkable = !diags.HasErrors()
	for _, module := range root.All() {
		for _, resource := range config.Sorted(module.Resources) {
			diags = append(diags, e.addResource(module, resource)...)
		}
		diags = append(diags, module.Deferred...)
	}
	diags = append(diags, e.addProviders()...)
	for key, node := range e.Nodes {
		e.connect(key, node)
	}
	order, cycle := e.Graph.Sort()
	if cycle != nil {
		e.Walkable = false
		return e, append(diags, e.cycleError(cycle)...)
	}
	e.order = order
	e.inherit()
	return e, diags
}

func (e *Engine) add(kind Kind, module *config.Module, address, name string, expressions ...hcl.Expression) *Node {
	node := &Node{Kind: kind, Address: address, Module: module, name: name, references: addrs.References(expressions...)}
	key := nodeKey(kind, address)
	e.Nodes[key] = node
	e.Graph.Add(key)
	return node
}

func nodeKey(kind Kind, address string) string {
	switch kind {
	case Input:
		return address + " (input)"
	case Close:
		return address + " (close)"
	}
	return address
}

func conditionExpressions(conditions ...[]config.Condition) (expressions []hcl.Expression) {
	for _, condition := range slices.Concat(conditions...) {
		expressions = append(expressions, condition.Test, condition.Message)
	}
	return expressions
}

func repetitionExpressions(r config.Repetition) []hcl.Expression {
	return append([]hcl.Expression{r.Count, r.ForEach, r.Enabled}, r.DependsOn...)
}

func argumentExpressions(arguments hcl.Attributes) (expressions []hcl.Expression) {
	for _, argument := range config.Sorted(arguments) {
		expressions = append(expressions, argument.Expr)
	}
	return expressions
}

func (e *Engine) addModule(m *config.Module) (diags hcl.Diagnostics) {
	prefix := m.Addr.Prefix()
	if m.Call != nil {
		e.add(Expand, m, m.Addr.String(), "", repetitionExpressions(m.Call.Repetition)...)
		e.add(Close, m, m.Addr.String(), "")
		diags = e.checkCall(m)
	}
	for name, variable := range m.Variables {
		e.add(Input, m, prefix+"var."+name, name, givenFor(m, name))
		e.add(Variable, m, prefix+"var."+name, name, conditionExpressions(variable.Validations)...)
	}
	for name, local := range m.Locals {
		e.add(Local, m, prefix+"local."+name, name, local.Expr)
	}
	for name, output := range m.Outputs {
		e.add(Output, m, prefix+"output."+name, name, slices.Concat(conditionExpressions(output.Preconditions), output.DependsOn, []hcl.Expression{output.Value})...)
	}
	for name, check := range m.Checks {
		e.add(Check, m, prefix+"check."+name, name, conditionExpressions(check.Asserts)...)
	}
	return diags
}

// givenFor returns the expression that a module's caller gives for a variable, or nil.
func givenFor(m *config.Module, variable string) hcl.Expression {
	if m.Call == nil || m.Call.Arguments[variable] == nil {
		return nil
	}
	return m.Call.Arguments[variable].Expr
}

func (e *Engine) addResource(m *config.Module, r *config.Resource) hcl.Diagnostics {
	schema, content, diags := decodeResource(m, r)
	address := m.Addr.Prefix() + r.Addr.String()
	e.faulty[address] = diags.HasErrors()
	if schema == nil {
		return diags
	}
	expressions := slices.Concat(content.Expressions(), repetitionExpressions(r.Repetition), r.ReplaceTriggers, conditionExpressions(r.Preconditions, r.Postconditions))
	for _, provisioner := range r.Provisioners {
		expressions = slices.Concat(expressions, argumentExpressions(provisioner.Arguments), argumentExpressions(provisioner.Connection))
	}
	node := e.add(Resource, m, address, "", expressions...)
	node.Resource, node.schema, node.Content = r, schema, content
	provider, found := m.ProviderConfig(r.Provider)
	node.Provider = provider
	switch {
	case found:
	case provider.Prefix != m.Addr.Prefix():
		diags = append(diags, diag.Error(nil, "missing provider "+provider.In(e.Dialect), "A module block passes it on, but no provider block has that alias.")...)
	default:
		diags = append(diags, diag.Error(nil, "Provider configuration not present", "%s (%s:%d) uses %s, but no provider block has that name and alias. A module gets an alias only through the providers argument of its call.",
			address, r.Range.Filename, r.Range.Start.Line, r.Provider)...)
	}
	return diags
}

// referents returns the nodes that a reference made in a module may mean.
func (e *Engine) referents(m *config.Module, ref addrs.Reference) []string {
	key := m.Addr.Prefix() + ref.Subject()
	if ref.Root == "module" {
		if output := key + ".output." + ref.Attribute(); e.Nodes[output] != nil {
			return []string{output}
		}
		key = nodeKey(Close, key)
	}
	if e.Nodes[key] == nil {
		return nil
	}
	return []string{key}
}

func (e *Engine) connect(key string, node *Node) {
	need := func(m *config.Module, refs []addrs.Reference) {
		for _, ref := range refs {
			if subject := m.Addr.Prefix() + ref.Subject(); e.faulty[subject] && e.Nodes[subject] == nil {
				e.faulty[key] = true
			}
			for _, needed := range e.referents(m, ref) {
				if needed != key || node.Kind == Local {
					e.Graph.Connect(key, needed)
				}
			}
		}
	}
	holder, scope := node.Module, node.Module
	switch node.Kind {
	case Expand:
		holder, scope = holder.Parent, scope.Parent
	case Close:
		holder = holder.Parent
		e.Graph.Connect(key, node.Address)
	case Input:
		scope = scope.Parent
	case Variable:
		e.Graph.Connect(key, nodeKey(Input, node.Address))
	case Resource:
		if provider := e.Nodes[node.Provider.In(e.Dialect)]; provider != nil && len(provider.references) > 0 {
			e.Graph.Connect(key, provider.Address)
		}
		for _, block := range e.Root.Imports {
			if block.Block == node.Address {
				need(e.Root, addrs.References(append([]hcl.Expression{block.ID, block.ForEach}, block.Keys...)...))
			}
		}
	}
	need(scope, node.references)
	if holder.Call != nil {
		e.Graph.Connect(key, holder.Addr.String())
		e.Graph.Connect(nodeKey(Close, holder.Addr.String()), key)
	}
}

func (e *Engine) cycleError(cycle []string) hcl.Diagnostics {
	var at *hcl.Range
	var members []string
	for _, key := range cycle {
		node := e.Nodes[key]
		switch {
		case node.Kind == Resource:
			at = &node.Resource.Range
		case node.Kind == Local:
			at, key = &node.Module.Locals[node.name].Range, key+" (expand)"
		case node.Module.Call != nil:
			at = &node.Module.Call.Range
		}
		members = append(members, key)
	}
	if len(cycle) == 1 {
		return diag.Error(at, "Self-referencing local value", "%s is defined in terms of itself.", cycle[0])
	}
	return diag.Error(at, "Cycle: "+strings.Join(members, ", "), "Each of these needs the next, and the last needs the first, so none can come first. Remove one of the references.")
}

// inherit gives each node its ancestors.
func (e *Engine) inherit() {
	for _, key := range e.order {
		node := e.Nodes[key]
		var direct []string
		for needed := range e.Graph[key] {
			if e.Nodes[needed].isStored() {
				direct = append(direct, needed)
			}
			node.ancestors = union(node.ancestors, e.Nodes[needed].ancestors)
		}
		node.ancestors = union(node.ancestors, sorted(direct))
	}
}
