package engine

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// checkRefactoring finds the import blocks that have no resource to import into.
func (e *Engine) checkRefactoring() (diags hcl.Diagnostics) {
	for _, block := range e.Root.Imports {
		if e.Nodes[block.Block] == nil {
			diags = append(diags, diag.Error(block.To.Range().Ptr(), "Configuration for import target does not exist", "Write a resource block for %s, or have plan -generate-config-out=FILE write one.", block.Block)...)
		}
	}
	return diags
}

// declares reports whether a module has the block that a relative address names, and how that is repeated.
func declares(m *config.Module, target addrs.Target) (addrs.KeyKind, bool) {
	if target.IsModule() {
		if called := m.Find(target.Module); called != nil {
			return called.Call.KeyKind(), true
		}
	} else if r := m.Resource(addrs.Instance(target)); r != nil {
		return r.KeyKind(), true
	}
	return addrs.Single, false
}

// checkStatements holds moved and removed blocks against the rest of the configuration.
func (p *planner) checkStatements() bool {
	ok := true
	for _, m := range p.Root.All() {
		for i, move := range m.Moves {
			from, to := move.From.String(), move.To.String()
			kind, declared := declares(m, move.From)
			switch {
			case from == to:
				ok = p.fail(move.Range, "Redundant move statement", "from and to are the same.")
			case declared && !move.From.Keyed() && (!move.To.Keyed() || kind == addrs.Single) && slices.Equal(move.From.Module, move.From.Module.Keyless()):
				ok = p.fail(move.Range, "Moved object still exists", "%s is still declared. Rename its block to match %s.", from, to)
			case slices.ContainsFunc(m.Moves[:i], func(other config.Move) bool { return (other.From.String() == from) != (other.To.String() == to) }):
				ok = p.fail(move.Range, "Ambiguous move statements", "Another moved block has the same from, or the same to. An object has one origin and one destination.")
			case move.From.Resource.Type != move.To.Resource.Type && (move.From.Resource.Type != "null_resource" || move.To.Resource.Type != "terraform_data"):
				ok = p.fail(move.Range, "Unable to Move Resource State", "A %s cannot become a %s.", move.From.Resource.Type, move.To.Resource.Type)
			}
		}
		for _, removal := range m.Removals {
			if _, declared := declares(m, removal.From); declared {
				what := "resource"
				if removal.From.IsModule() {
					what = "module"
				}
				ok = p.fail(removal.Range, "Removed "+what+p.Dialect.Pick(" block", "")+" still exists", "%s is still declared. Delete its block.", removal.From)
			}
		}
	}
	return ok
}

// destination follows moved blocks from an address, or if there is none, the move that adding or dropping count implies.
func (p *planner) destination(addr addrs.Instance) (addrs.Instance, bool) {
	for seen := map[string]bool{}; ; {
		next, move := p.step(addr)
		if move == nil && len(seen) > 0 {
			return addr, true
		} else if move == nil {
			break
		}
		if seen[addr.String()] || len(seen) > 1000 {
			return addr, p.fail(move.Range, "Cyclic dependency in move statements", "The moved blocks never bring %s to rest.", addr)
		}
		seen[addr.String()], addr = true, next
	}
	if r := p.Root.Resource(addr); r != nil {
		addr.Key = impliedKey(r.Repetition, addr.Key)
	}
	addr.Module = slices.Clone(addr.Module)
	for i, step := range addr.Module {
		if m := p.Root.Find(addr.Module[:i+1]); m != nil && !p.Dialect.Terraform {
			addr.Module[i].Key = impliedKey(m.Call.Repetition, step.Key)
		}
	}
	return addr, true
}

// impliedKey makes the only instance the first when a block gains count, and the reverse when it loses it.
func impliedKey(r config.Repetition, key addrs.Key) addrs.Key {
	switch {
	case r.Count != nil && key.Kind == addrs.Single:
		return addrs.IndexKey(0)
	case r.KeyKind() == addrs.Single && key == addrs.IndexKey(0):
		return addrs.Key{}
	}
	return key
}

// step applies the first moved block that concerns an address, looking from the innermost module outwards.
func (p *planner) step(addr addrs.Instance) (addrs.Instance, *config.Move) {
	for depth := len(addr.Module); depth >= 0; depth-- {
		holder := addr.Module[:depth]
		if m := p.Root.Find(holder); m != nil {
			for _, move := range m.Moves {
				if moved, ok := addrs.Move(addr, move.From.Within(holder), move.To.Within(holder)); ok {
					return moved, &move
				}
			}
		}
	}
	return addr, nil
}

// move gives the objects of the state their new addresses.
func (p *planner) move() bool {
	if !p.checkStatements() {
		return false
	}
	var moving []states.Object
	destinations := map[string]addrs.Instance{}
	for _, object := range p.state.Objects() {
		to, ok := p.destination(object.Addr)
		if !ok {
			return false
		}
		if !to.Equal(object.Addr) {
			moving, destinations[object.Addr.String()] = append(moving, object), to
		}
	}
	for _, object := range moving {
		from, to := object.Addr, destinations[object.Addr.String()]
		if _, taken := p.state.Get(to, object.Deposed); taken {
			p.add(diag.Warning(nil, "Unresolved resource instance address changes", "%s cannot move to %s, which already has an object.", from, to))
			continue
		}
		if targets := p.options.Targets; len(targets) > 0 && !(contains(targets, from) && contains(targets, to)) {
			return p.add(diag.Error(nil, "Moved resource instances excluded by targeting", "%s has moved to %s. Give -target for both, or plan without it.", from, to))
		}
		if !p.relocate(object, to) {
			return false
		}
		p.movedFrom[to.String()] = &from
	}
	return true
}

// relocate moves one object. The only change of type that gets here is from null_resource to terraform_data.
func (p *planner) relocate(object states.Object, to addrs.Instance) bool {
	p.state.Remove(object)
	if object.Addr.Resource.Type == to.Resource.Type {
		object.Addr = to
		p.state.Put(object)
		return true
	}
	value, diags := ValueOf(object)
	if !p.add(diags) {
		return false
	}
	old, converted := marks.Strip(value).AsValueMap(), providers.Schema(to.Resource).Empty()
	converted["id"] = old["id"]
	if !old["triggers"].IsNull() {
		converted["triggers_replace"] = cty.ObjectVal(old["triggers"].AsValueMap())
	}
	object.Addr = to
	return p.record(object, cty.ObjectVal(converted))
}

// removalOf returns the removed block that covers an address, or nil.
func (e *Engine) removalOf(addr addrs.Instance) *config.Removal {
	block := addrs.Instance{Module: addr.Module.Keyless(), Resource: addr.Resource}
	for depth := range len(addr.Module) + 1 {
		if m := e.Root.Find(addr.Module[:depth]); m != nil {
			for _, removal := range m.Removals {
				if removal.From.Within(m.Addr).Contains(block) {
					return &removal
				}
			}
		}
	}
	return nil
}

func (p *planner) warnOfForgetting() {
	var forgotten []string
	for _, change := range p.plan.Changes {
		if change.Action == plans.Forget {
			forgotten = append(forgotten, change.Addr.String())
		}
	}
	if p.Dialect.Terraform && len(forgotten) > 0 {
		forgotten = []string{strings.Join(forgotten, ", ")}
	}
	for _, address := range forgotten {
		p.add(diag.Warning(nil, p.Dialect.Pick("Resource going to be removed from the state", "Some objects will no longer be managed by Terraform"),
			"The state will forget %s. What is real stays, and only an import brings it back.", address))
	}
}
