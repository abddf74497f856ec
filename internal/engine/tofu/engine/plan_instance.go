package engine

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
)

// instance plans one resource instance, and returns the value that it will have.
func (p *planner) instance(n *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
	if addr.Resource.Mode == addrs.Data {
		return p.dataSource(n, s, addr)
	}
	importID, ok := p.importInto(n, addr)
	if !ok {
		return cty.NilVal, false
	}
	before := plans.Null().Value
	object, found := p.state.Get(addr, "")
	if found {
		object.Dependencies, object.CreateBeforeDestroy = p.dependenciesOf(object), p.createFirst[n.Address]
		if importID != "" {
			before, ok = stored(n, s, addr) // the import has just read it
		} else {
			before, ok = p.refresh(object)
		}
		if !ok {
			return cty.NilVal, false
		}
	}
	generated := ""
	if n.Resource.Generated {
		if generated, ok = p.generate(n, before, importID); !ok {
			return cty.NilVal, false
		}
	}
	if !s.preconditions(n, addr) {
		return cty.NilVal, false
	}
	if p.options.Mode == plans.RefreshOnly {
		if before.IsNull() {
			return cty.DynamicVal, true
		}
		return before, s.postconditions(n, addr, before)
	}

	change := &plans.Change{Addr: addr, Before: plans.Value{Value: before}, CreateFirst: p.createFirst[n.Address], ImportID: importID, Generated: generated}
	triggered, ok := p.triggered(n, s)
	switch {
	case !ok:
		return cty.NilVal, false
	case before.IsNull():
	case object.Tainted:
		change.Reason = plans.Tainted
	case triggered:
		change.Reason = plans.Triggered
	case slices.ContainsFunc(p.options.Replace, addr.Equal):
		change.Reason = plans.Requested
	}
	if _, ok := s.propose(n, change); !ok {
		return cty.NilVal, false
	}
	p.note(change)
	if change.Action != plans.NoOp {
		p.traceBlock(n, s.module)
	} else {
		object.Dependencies = n.ancestors
		if !p.record(object, before) {
			return cty.NilVal, false
		}
	}
	if change.Action == plans.Replace && p.options.Mode == plans.Normal && !p.mayDestroy(n, addr) {
		return cty.NilVal, false
	}
	return change.After.Value, s.postconditions(n, addr, change.After.Value)
}

// propose sets the Action and After of a change from its Before. A Reason that is already set forces replacement.
// It returns the arguments as the provider was given them.
func (s scope) propose(n *Node, change *plans.Change) (cty.Value, bool) {
	arguments, sensitive, ok := s.arguments(n, change.Addr)
	if !ok {
		return cty.NilVal, false
	}
	client := s.client(change.Addr, n.Provider)
	if client == nil {
		return cty.NilVal, false
	}
	ask := func(prior, arguments cty.Value) (cty.Value, []cty.Path, bool) {
		planned, replace, problems := client.Plan(s.ctx, plugin.Change{Type: n.Resource.Addr.Type, Prior: prior, Config: arguments,
			Planned: withoutWriteOnly(&n.schema.Block, proposed(&n.schema.Block, prior, arguments))})
		if !s.add(s.diagnose(change.Addr, problems)) {
			return cty.NilVal, nil, false
		}
		return withoutWriteOnly(&n.schema.Block, planned), replace, true
	}
	change.Action = plans.Create
	if !change.Before.IsNull() {
		change.Action = plans.Replace
	}
	if change.Action == plans.Replace && change.Reason != plans.Tainted {
		prior := marks.Strip(change.Before.Value)
		kept := ignoreChanges(n, prior, arguments)
		planned, replace, ok := ask(prior, kept)
		switch {
		case !ok:
			return cty.NilVal, false
		case n.schema.SDK && n.Resource.IgnoreAll:
			planned = prior
		case n.schema.SDK:
			planned = ignoreChanges(n, prior, planned)
		}
		change.Forces = changedPaths(replace, prior, planned)
		if change.Reason == "" && len(change.Forces) == 0 {
			change.Action, change.After.Value = plans.Update, marked(n.schema, planned, sensitive)
			if providers.Same(prior, planned) && sameMarks(change.Before.Value, change.After.Value) {
				change.Action = plans.NoOp
			}
			return kept, true
		}
		if change.Reason == "" {
			change.Reason = plans.CannotUpdate
		}
	}
	planned, _, ok := ask(cty.NullVal(arguments.Type()), arguments)
	if ok {
		change.After.Value = marked(n.schema, planned, sensitive)
	}
	return arguments, ok
}

// changedPaths returns those of the paths at which two objects differ.
func changedPaths(paths []cty.Path, prior, planned cty.Value) (changed plans.Paths) {
	for _, path := range paths {
		before, beforeErr := path.Apply(prior)
		after, afterErr := path.Apply(planned)
		if beforeErr != nil || afterErr != nil || !providers.Same(before, after) {
			changed = append(changed, plans.PathOf(path))
		}
	}
	return changed
}

func sameMarks(a, b cty.Value) bool {
	_, first := marks.Split(a)
	_, second := marks.Split(b)
	return cty.NewPathSet(first...).Equal(cty.NewPathSet(second...))
}

// ignoreChanges returns the arguments with the prior values of what ignore_changes names.
func ignoreChanges(n *Node, prior, arguments cty.Value) cty.Value {
	parts := arguments.AsValueMap()
	for name := range parts {
		if n.Resource.IgnoreAll && settable(&n.schema.Block, name) {
			parts[name] = prior.GetAttr(name)
		}
	}
	for _, ignored := range n.Resource.IgnoreChanges {
		if name := stepName(ignored[0]); settable(&n.schema.Block, name) {
			parts[name] = keepPrior(prior.GetAttr(name), parts[name], ignored[1:])
		}
	}
	return cty.ObjectVal(parts)
}

// keepPrior returns a value with the part at a path as it was in prior.
func keepPrior(prior, value cty.Value, path hcl.Traversal) cty.Value {
	if len(path) == 0 {
		return prior
	}
	t, name := value.Type(), stepName(path[0])
	if !value.IsKnown() || value.IsNull() && !t.IsMapType() {
		return value
	}
	old, missing := path[0].TraversalStep(prior)
	switch {
	case t.IsMapType() || t.IsObjectType():
		entries := map[string]cty.Value{}
		if !value.IsNull() {
			maps.Copy(entries, value.AsValueMap())
		}
		current, present := entries[name]
		switch {
		case !missing.HasErrors() && (present || t.IsMapType() && len(path) == 1):
			entries[name] = keepPrior(old, current, path[1:])
		case t.IsMapType() && len(path) == 1:
			delete(entries, name)
		}
		switch {
		case t.IsObjectType():
			return cty.ObjectVal(entries)
		case len(entries) == 0 && prior.IsNull():
			return cty.NullVal(t)
		case len(entries) == 0:
			return cty.MapValEmpty(t.ElementType())
		case cty.CanMapVal(entries):
			return cty.MapVal(entries)
		}
	case (t.IsListType() || t.IsTupleType()) && !missing.HasErrors():
		elements := value.AsValueSlice()
		index, _ := path[0].(hcl.TraverseIndex)
		key, _ := addrs.KeyOf(index.Key)
		if key.Kind != addrs.Indexed || key.Index >= len(elements) {
			break
		}
		elements[key.Index] = keepPrior(old, elements[key.Index], path[1:])
		if t.IsListType() && cty.CanListVal(elements) {
			return cty.ListVal(elements)
		}
		return cty.TupleVal(elements)
	}
	return value
}

// triggered reports whether anything in replace_triggered_by is about to change.
func (p *planner) triggered(n *Node, s scope) (triggered, ok bool) {
	for _, trigger := range n.Resource.ReplaceTriggers {
		traversal, diags := config.Traversal(trigger, s.keyValue)
		if !p.add(diags) {
			return false, false
		}
		ref, diags := addrs.ParseReference(traversal)
		if !p.add(diags) {
			return false, false
		}
		target := addrs.Target{Module: s.module.addr, Resource: ref.Resource, Key: ref.Key}
		for _, change := range p.byBlock[addrs.Instance(target).Block()] {
			if !target.Contains(change.Addr) || change.Action != plans.Update && change.Action != plans.Replace {
				continue
			}
			before, _ := ref.Rest.TraverseRel(marks.Strip(change.Before.Value))
			after, _ := ref.Rest.TraverseRel(marks.Strip(change.After.Value))
			triggered = triggered || len(ref.Rest) == 0 || !before.RawEquals(after)
		}
	}
	return triggered, true
}

// keyValue evaluates a key in an address.
func (s scope) keyValue(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	value, _ := s.eval(expr)
	if _, ok := addrs.KeyOf(value); !ok {
		return cty.Zero, diag.Error(expr.Range().Ptr(), "Invalid index", "The key must be a string or a whole number that is known when planning, and not sensitive.")
	}
	return value, nil
}
