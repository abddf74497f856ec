package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// planner is the walk that makes a plan. Its state is the plan's prior state.
type planner struct {
	*walk
	plan      *plans.Plan
	previous  *states.State
	recorded  dependencies               // between the blocks in previous
	movedFrom map[string]*addrs.Instance // by new address
	byBlock   map[string][]*plans.Change
	imports   map[string]map[string]importRequest // by block and address
	traced    map[string]bool
}

// Plan works out what would make the real objects match the configuration. It changes neither them nor the state.
// After an error the plan holds what was found until then; it is nil if the moves could not be made.
func (e *Engine) Plan(ctx context.Context, options plans.Options, variables map[string]plans.Value, previous *states.State) (*plans.Plan, hcl.Diagnostics) {
	plan := &plans.Plan{Options: options, Time: time.Now().UTC().Truncate(time.Second), Variables: variables, Prior: previous.Clone()}
	plan.KnownOutputsOnly = e.Dialect.Terraform && options.Mode == plans.RefreshOnly
	p := &planner{walk: e.newWalk(ctx, planning, variables, plan.Prior, plan.Time), plan: plan, previous: previous,
		movedFrom: map[string]*addrs.Instance{}, byBlock: map[string][]*plans.Change{}, imports: map[string]map[string]importRequest{}, traced: map[string]bool{}}
	p.options, p.createFirst, p.visit, p.output = options, e.creatingFirst(options), p.instance, p.planOutput
	e.last = p.walk
	if e.Dialect.Terraform {
		plan.Files = map[string]string{}
		p.beforeReading = funcs.FileDigests(plan.Files).Record
	}
	plan.ModuleOutputs = map[string]cty.Value{}
	p.knownOutputs = plan.ModuleOutputs
	p.recorded = dependencies{}
	for _, object := range previous.Objects() {
		p.recorded.add(object)
	}
	if options.Partial() {
		p.add(diag.Warning(nil, "Resource targeting is in effect", "This plan covers only part of the configuration. That is for getting out of trouble: afterwards, plan the whole again."))
	}
	if options.Mode == plans.Normal && !p.add(e.checkRefactoring()) {
		plan.Errored = true
		return plan, p.diags
	}
	if !p.move() {
		return nil, p.diags
	}
	// A destroy plan walks the configuration only to refresh, and says nothing of that unless it fails.
	if before := p.diags; options.Mode != plans.Destroy || !options.SkipRefresh && previous.Len() > 0 {
		p.orphans(func(addr addrs.Instance) bool { return e.Nodes[addr.Block()] == nil })
		p.run(e.Graph, e.selection(options), p.node)
		p.orphans(func(addr addrs.Instance) bool { return p.done[addr.Block()] })
		if options.Mode == plans.Destroy && !p.diags.HasErrors() {
			p.diags = before
		}
	}
	p.finish()
	plan.Errored = p.diags.HasErrors()
	for _, changes := range [][]*plans.Change{plan.Changes, plan.Drift} {
		slices.SortFunc(changes, func(a, b *plans.Change) int {
			return cmp.Or(addrs.Compare(a.Addr, b.Addr), cmp.Compare(a.Deposed, b.Deposed))
		})
	}
	slices.SortFunc(plan.Outputs, func(a, b *plans.OutputChange) int { return cmp.Compare(a.Name, b.Name) })
	return plan, p.diags
}

func (p *planner) finish() {
	p.plan.Checks = p.checkResults()
	if p.options.Mode == plans.Destroy {
		p.planDestruction()
		return
	}
	for name := range p.previous.Outputs {
		if p.Root.Outputs[name] == nil && len(p.options.Targets) == 0 {
			p.dropOutput(name)
		}
	}
	if p.options.Mode == plans.RefreshOnly {
		p.plan.Changes, p.state.Checks = nil, p.plan.Checks
		return
	}
	p.checkImports()
	p.warnOfForgetting()
	for _, addr := range p.options.Replace {
		if r := p.Root.Resource(addr); r != nil && r.KeyKind() != addrs.Single && addr.Key.Kind == addrs.Single {
			p.add(diag.Warning(nil, "Incompletely-matched force-replace resource instance", "%s has count or for_each, so -replace needs the key of one instance, in brackets.", addr))
		}
	}
}

func (p *planner) note(change *plans.Change) {
	change.MovedFrom = p.movedFrom[change.Addr.String()]
	p.plan.Changes = append(p.plan.Changes, change)
	p.byBlock[change.Addr.Block()] = append(p.byBlock[change.Addr.Block()], change)
}

// refresh asks the provider about an object. It returns null, and drops the object, if that is gone.
func (p *planner) refresh(object states.Object) (cty.Value, bool) {
	value, diags := ValueOf(object)
	if !p.add(diags) || p.options.SkipRefresh {
		return value, !diags.HasErrors()
	}
	progress := Progress{Step: Refreshing, Addr: object.Addr, Deposed: object.Deposed, ID: idOf(value)}
	p.Report(progress)
	now, ok := p.readObject(object, value)
	if !ok {
		return value, false
	}
	progress.Done, progress.ID = true, idOf(now)
	p.Report(progress)
	drift := &plans.Change{Addr: object.Addr, MovedFrom: p.movedFrom[object.Addr.String()], Action: plans.NoOp, Before: plans.Value{Value: value}, After: plans.Value{Value: now}}
	switch {
	case now.IsNull():
		drift.Action = plans.Delete
		p.state.Remove(object)
	case !now.RawEquals(value):
		drift.Action = plans.Update
	}
	if object.Deposed == "" && (drift.Action != plans.NoOp || drift.MovedFrom != nil && p.options.Mode == plans.RefreshOnly) {
		p.plan.Drift = append(p.plan.Drift, drift)
	}
	return now, now.IsNull() || p.record(object, now)
}

// orphans plans to destroy or forget those of the chosen objects that the configuration no longer declares.
func (p *planner) orphans(chosen func(addrs.Instance) bool) {
	for _, object := range p.state.Objects() {
		addr := object.Addr
		if !chosen(addr) || p.expanded[addr.String()] && object.Deposed == "" || !p.selectsOrphan(object) {
			continue
		}
		if addr.Resource.Mode == addrs.Data {
			p.state.Remove(object)
			continue
		}
		removal := p.removalOf(addr)
		forget := removal != nil && !removal.Destroy
		value, diags := ValueOf(object)
		ok := p.add(diags)
		if ok && !forget {
			ok = p.client(addr, p.providerOf(object)) != nil // the apply will need it, even if nothing is read now
		}
		if ok && !(forget && p.Dialect.Terraform) {
			value, ok = p.refresh(object)
		}
		if !ok || value.IsNull() || p.options.Mode != plans.Normal {
			continue
		}
		change := p.deletion(object, value)
		if object.Deposed == "" {
			change.Reason = p.orphanReason(addr)
		}
		if forget {
			change.Action = plans.Forget
		}
	}
}

func (p *planner) deletion(object states.Object, value cty.Value) *plans.Change {
	change := &plans.Change{Addr: object.Addr, Deposed: object.Deposed, Action: plans.Delete, Before: plans.Value{Value: value}, After: plans.Null(),
		CreateFirst: object.CreateBeforeDestroy || object.Deposed != ""}
	p.note(change)
	if n := p.Nodes[object.Addr.Block()]; n != nil && object.Deposed == "" {
		change.CreateFirst = p.createFirst[n.Address]
		p.mayDestroy(n, object.Addr)
	}
	return change
}

func (p *planner) mayDestroy(n *Node, addr addrs.Instance) bool {
	return !n.Resource.PreventDestroy || p.fail(n.Resource.Range, "Instance cannot be destroyed",
		"The plan would destroy %s, which has prevent_destroy. Undo the change that calls for it, or remove that setting.", addr)
}

func (p *planner) orphanReason(addr addrs.Instance) plans.Reason {
	r := p.Root.Resource(addr)
	switch {
	case r == nil && p.movedFrom[addr.String()] != nil:
		return plans.NoMoveTarget
	case r == nil:
		return plans.NoResourceConfig
	case !slices.ContainsFunc(p.modules[p.Root.Find(addr.Module)], func(m *module) bool { return slices.Equal(m.addr, addr.Module) }):
		return plans.NoModule
	case r.KeyKind() != addr.Key.Kind:
		return plans.WrongRepetition
	case r.Count != nil:
		return plans.CountIndex
	case r.ForEach != nil:
		return plans.EachKey
	}
	return plans.Disabled
}

// planDestruction replaces the changes of the walk, which served to refresh, with deletions.
func (p *planner) planDestruction() {
	p.plan.Changes, p.plan.Outputs = nil, nil
	if p.diags.HasErrors() {
		return
	}
	objects := p.state.Objects()
	// -target also destroys what depends on the target. -exclude also keeps what the excluded object depends on.
	targeted, spared := map[string]bool{}, map[string]bool{}
	for _, object := range objects {
		if contains(p.options.Targets, object.Addr) {
			targeted[object.Addr.Block()] = true
		}
		if contains(p.options.Excludes, object.Addr) {
			for _, dependency := range p.dependenciesOf(object) {
				spared[dependency] = true
			}
		}
	}
	destroyed := map[string]bool{}
	for _, object := range objects {
		wanted := len(p.options.Targets) == 0 || contains(p.options.Targets, object.Addr) ||
			slices.ContainsFunc(p.dependenciesOf(object), func(block string) bool { return targeted[block] })
		if !wanted || object.Addr.Resource.Mode == addrs.Data || spared[object.Addr.Block()] || contains(p.options.Excludes, object.Addr) {
			continue
		}
		if value, diags := ValueOf(object); p.add(diags) {
			p.deletion(object, value)
			destroyed[object.Addr.Block()] = true
		}
	}
	for name := range p.previous.Outputs {
		n := p.Nodes["output."+name]
		if !p.options.Partial() || p.options.Targets != nil && n != nil && len(n.ancestors) > 0 && !slices.ContainsFunc(n.ancestors, func(block string) bool { return !destroyed[block] }) {
			p.dropOutput(name)
		}
	}
}

// dependenciesOf returns the blocks that an object needs, by its record or by the configuration.
// If the configuration has reversed a recorded dependency, the recorded one wins: the object was made that way.
func (p *planner) dependenciesOf(object states.Object) []string {
	block := object.Addr.Block()
	n := p.Nodes[block]
	if n == nil || slices.Equal(object.Dependencies, n.ancestors) {
		return object.Dependencies
	}
	return union(sorted(object.Dependencies), slices.DeleteFunc(slices.Clone(n.ancestors), func(ancestor string) bool { return holds(p.recorded[ancestor], block) }))
}

// plannedOutput returns a value as a plan has an output's: sensitive as a whole, or not at all.
func plannedOutput(value cty.Value, sensitive bool) plans.Value {
	value = marks.Strip(value)
	if sensitive {
		value = value.Mark(marks.Sensitive)
	}
	return plans.Value{Value: value}
}

func (p *planner) dropOutput(name string) {
	before := p.previous.Outputs[name]
	p.plan.Outputs = append(p.plan.Outputs, &plans.OutputChange{Name: name, Action: plans.Delete, Before: plannedOutput(before.Value, before.Sensitive), After: plans.Null()})
	if p.options.Mode == plans.RefreshOnly {
		delete(p.state.Outputs, name)
	}
}

func (p *planner) planOutput(o *config.Output, value cty.Value) {
	change := &plans.OutputChange{Name: o.Name, Action: plans.Update, Before: plans.Null(), After: plannedOutput(value, o.Sensitive)}
	before, existed := p.previous.Outputs[o.Name]
	if existed {
		change.Before = plannedOutput(before.Value, before.Sensitive)
	}
	switch {
	case !existed && value.IsNull(), existed && before.Sensitive == o.Sensitive && providers.Same(before.Value, marks.Strip(value)):
		change.Action = plans.NoOp
	case !existed:
		change.Action = plans.Create
	}
	p.plan.Outputs = append(p.plan.Outputs, change)
	if change.Action != plans.NoOp {
		p.trace(p.modules[p.Root][0], o.Value)
	}
	if p.options.Mode != plans.Destroy && value.IsWhollyKnown() {
		p.storeOutput(o, value)
	}
}
