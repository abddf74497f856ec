package engine

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/states"
)

// dataSource reads a data source now if it can, and otherwise plans to read it during the apply.
func (p *planner) dataSource(n *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
	if !s.preconditions(n, addr) {
		return cty.NilVal, false
	}
	arguments, sensitive, ok := s.arguments(n, addr)
	if !ok {
		return cty.NilVal, false
	}
	planned := MapAttributes(&n.schema.Block, arguments, UnknownIfComputed)
	change := &plans.Change{Addr: addr, Action: plans.Read, Before: plans.Null(), After: plans.Value{Value: marked(n.schema, planned, sensitive)}}
	switch {
	case !arguments.IsWhollyKnown():
		change.Reason = plans.ConfigUnknown
	case p.pending(n, addr):
		change.Reason = plans.DependencyPending
	default:
		value, ok := s.readData(n, addr, arguments, sensitive)
		if n.Resource.Check != "" && value.IsKnown() {
			change.Reason, change.After.Value = plans.CheckNested, value
			p.note(change)
		}
		return value, ok
	}
	p.note(change)
	p.traceBlock(n, s.module)
	p.state.Remove(states.Object{Addr: addr})
	return change.After.Value, s.postconditions(n, addr, change.After.Value)
}

// pending reports whether a resource that a data source waits for is about to change.
func (p *planner) pending(n *Node, addr addrs.Instance) bool {
	var blocks []string
	wait := func(m *config.Module, refs []addrs.Reference, deep bool) {
		for _, ref := range refs {
			for _, key := range p.referents(m, ref) {
				blocks = append(blocks, key)
				if deep {
					blocks = append(blocks, p.Nodes[key].ancestors...)
				}
			}
		}
	}
	wait(n.Module, n.references, len(n.Resource.Preconditions)+len(n.Resource.Postconditions) > 0)
	wait(n.Module, addrs.References(n.Resource.DependsOn...), true)
	for m := n.Module; m.Call != nil; m = m.Parent {
		wait(m.Parent, addrs.References(m.Call.DependsOn...), true)
	}
	return slices.ContainsFunc(blocks, func(block string) bool {
		return slices.ContainsFunc(p.byBlock[block], func(c *plans.Change) bool {
			otherInstance := p.Nodes[block].Module == n.Module && c.Addr.Module.String() != addr.Module.String()
			return c.Action != plans.NoOp && !otherInstance
		})
	})
}

// readData reads a data source into the state. Inside a check block a failure only warns.
func (s scope) readData(n *Node, addr addrs.Instance, arguments cty.Value, sensitive []cty.Path) (cty.Value, bool) {
	client := s.client(addr, n.Provider)
	if client == nil {
		return cty.NilVal, false
	}
	progress, start := Progress{Step: Applying, Action: plans.Read, Addr: addr}, time.Now()
	s.Report(progress)
	result, problems := client.ReadData(s.ctx, addrs.Data, addr.Resource.Type, arguments)
	diags := s.diagnose(addr, problems)
	if diags.HasErrors() {
		if addr.Resource.Provider() == "terraform" && !s.Dialect.Terraform {
			diags = append(diag.Error(diags[0].Subject, addr.String()+": Unable to read remote state", "%s", diags[0].Detail), diags...)
		}
		if n.Resource.Check != "" && !slices.ContainsFunc(problems, func(p plugin.Problem) bool { return p.Lacking }) {
			diags = diag.As(diag.Provisional, diag.AsWarnings(diags))
		}
		return cty.DynamicVal, s.add(diags)
	}
	s.add(diags)
	value := marked(n.schema, cty.UnknownAsNull(result), sensitive)
	progress.Done, progress.ID, progress.Elapsed = true, idOf(value), time.Since(start)
	s.Report(progress)
	return value, s.record(states.Object{Addr: addr}, value) && s.postconditions(n, addr, value)
}
