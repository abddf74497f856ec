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
	"labctl/internal/engine/tofu/providers"
)

// instance plans one resource instance, and returns the value that it will have.
func (p *planner) instance(n *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
	if addr.Resource.Data {
		return p.dataSource(n, s, addr)
	}
	importID, ok := p.importInto(n, addr)
	if !ok {
		return cty.NilVal, false
	}
	before := plans.Null().Value
	object, found := p.state.Get(addr, "")
	if found {
		object.Dependencies, object.CreateBeforeDestroy = p.dependenciesOf(object), n.createFirst
		if before, ok = p.refresh(object); !ok {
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

	change := &plans.Change{Addr: addr, Before: plans.Value{Value: before}, CreateFirst: n.createFirst, ImportID: importID}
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
	if !s.propose(n, change) {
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
func (s scope) propose(n *Node, change *plans.Change) bool {
	arguments, sensitive, ok := s.arguments(n)
	if !ok {
		return false
	}
	change.Action = plans.Create
	if !change.Before.IsNull() {
		change.Action = plans.Replace
	}
	if change.Action == plans.Replace && change.Reason != plans.Tainted {
		prior := unmarked(change.Before.Value)
		var planned providers.Object
		planned, change.Forces = n.schema.Propose(prior, ignoreChanges(n, prior, arguments))
		if change.Reason == "" && len(change.Forces) == 0 {
			change.Action, change.After.Value = plans.Update, marked(n.schema, planned, sensitive)
			if providers.Same(prior.Value(), planned.Value()) && sameMarks(change.Before.Value, change.After.Value) {
				change.Action = plans.NoOp
			}
			return true
		}
		if change.Reason == "" {
			change.Reason = plans.CannotUpdate
		}
	}
	planned, _ := n.schema.Propose(nil, arguments)
	change.After.Value = marked(n.schema, planned, sensitive)
	return true
}

func sameMarks(a, b cty.Value) bool {
	_, first := marks.Split(a)
	_, second := marks.Split(b)
	return cty.NewPathSet(first...).Equal(cty.NewPathSet(second...))
}

// ignoreChanges returns the arguments with the prior values of what ignore_changes names.
func ignoreChanges(n *Node, prior, arguments providers.Object) providers.Object {
	arguments = maps.Clone(arguments)
	settable := func(name string) bool {
		return n.schema.Attributes[name].Optional || n.schema.Attributes[name].Required
	}
	for name := range arguments {
		if n.Resource.IgnoreAll && settable(name) {
			arguments[name] = prior[name]
		}
	}
	for _, ignored := range n.Resource.IgnoreChanges {
		if name := stepName(ignored[0]); settable(name) {
			arguments[name] = keepPrior(prior[name], arguments[name], ignored[1:])
		}
	}
	return arguments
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
