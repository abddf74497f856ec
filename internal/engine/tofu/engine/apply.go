package engine

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// alwaysSaveUpTo is the number of objects up to which the state is saved after every operation.
// A larger one is saved less often, so that saving takes at most a fifth of the run, and at most once in leastSaveInterval.
const (
	alwaysSaveUpTo    = 100
	leastSaveInterval = 250 * time.Millisecond
)

// SaveFailure is the summary of the error for a state that could not be written.
const SaveFailure = "Failed to save state"

// Store keeps the state during an apply.
type Store interface {
	Checkpoint(*states.State) error // between operations
	Write(*states.State) error      // at the end
}

// applier is the walk that carries out a plan.
type applier struct {
	*walk
	changes  map[string]*plans.Change // for current objects, by address
	deposed  map[string]string        // the keys of the objects that this apply has deposed, by address
	store    Store
	nextSave time.Time
	abort    context.CancelFunc
}

// Apply carries out a plan. It saves the state as it goes and at the end, whatever fails.
func (e *Engine) Apply(ctx context.Context, plan *plans.Plan, store Store) (*states.State, hcl.Diagnostics) {
	if diags := e.refuseRemote(plan); diags != nil {
		return plan.Prior, diags
	}
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	a := &applier{walk: e.newWalk(ctx, applying, plan.Variables, plan.Prior.Clone(), plan.Time),
		changes: map[string]*plans.Change{}, deposed: map[string]string{}, store: store, abort: abort, nextSave: time.Now().Add(leastSaveInterval)}
	a.beforeReading = funcs.FileDigests(plan.Files).Guard()
	a.options, a.createFirst, a.visit, a.output = plan.Options, e.creatingFirst(plan.Options), a.instance, a.storeOutput
	for _, change := range plan.Changes {
		if change.Deposed == "" {
			a.changes[change.Addr.String()] = change
		}
		if change.ImportID != "" {
			e.Report(Progress{Step: Importing, Addr: change.Addr, ID: change.ImportID})
			e.Report(Progress{Step: Importing, Addr: change.Addr, ID: change.ImportID, Done: true})
		}
	}
	a.knownOutputs = map[string]cty.Value{}
	maps.Copy(a.knownOutputs, plan.ModuleOutputs)
	for _, output := range plan.Outputs {
		if output.Action != plans.Delete && output.After.IsWhollyKnown() {
			a.knownOutputs["output."+output.Name] = output.After.Value
		}
		if output.Action == plans.Delete {
			delete(a.state.Outputs, output.Name)
		} else if plan.Mode == plans.RefreshOnly {
			a.storeOutput(e.Root.Outputs[output.Name], output.After.Value)
		}
	}
	if plan.Mode != plans.RefreshOnly {
		e.last = a.walk
		s := e.schedule(plan)
		a.run(s.graph, s.order, func(key string) bool {
			if changes, ok := s.removals[key]; ok {
				return a.removeAll(changes)
			}
			return a.node(key)
		})
		a.finishState(plan)
	}
	if plan.Partial() {
		a.add(diag.Warning(nil, "Applied changes may be incomplete", "Only part of the configuration was applied. See what is left with:\n    %s plan", e.Dialect.Command))
	}
	a.saved(store.Write(a.state))
	return a.state, a.diags
}

// finishState stores the results of conditions and, after a destroy, drops the data sources.
func (a *applier) finishState(plan *plans.Plan) {
	if !plan.Partial() {
		a.state.Checks = a.checkResults()
	}
	if plan.Mode != plans.Destroy || a.diags.HasErrors() {
		return
	}
	for _, object := range a.state.Objects() {
		if object.Addr.Resource.Mode == addrs.Data && (!plan.Partial() || contains(plan.Targets, object.Addr)) {
			a.state.Remove(object)
		}
	}
}

// persist saves the state. Unless now is set, a large state waits until nextSave.
func (a *applier) persist(now bool) bool {
	start := time.Now()
	if !now && a.state.Len() > alwaysSaveUpTo && start.Before(a.nextSave) {
		return true
	}
	err := a.store.Checkpoint(a.state)
	a.nextSave = time.Now().Add(max(4*time.Since(start), leastSaveInterval))
	return a.saved(err)
}

// saved ends the apply if the state could not be written, since nothing more could be recorded.
func (a *applier) saved(err error) bool {
	if err == nil {
		return true
	}
	a.abort()
	return a.add(diag.As(diag.Environmental, diag.Error(nil, SaveFailure, "%v.", err)))
}

func (a *applier) instance(n *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
	planned := a.changes[addr.String()]
	if planned == nil && addr.Resource.Mode == addrs.Data {
		// It was read and checked by the plan. The real tools record no outcome for that.
		if len(n.Resource.Preconditions)+len(n.Resource.Postconditions) > 0 {
			s.outcome(subject{kind: "resource", name: addr.Resource.String(), key: addr.Key}).Status = "unknown"
		}
		return stored(n, s, addr)
	}
	if !s.preconditions(n, addr) {
		return cty.NilVal, false
	}
	if planned == nil || planned.Action == plans.NoOp {
		value, ok := stored(n, s, addr)
		return value, ok && s.postconditions(n, addr, value)
	}
	if planned.Action == plans.Read {
		arguments, sensitive, ok := s.arguments(n, addr)
		if !ok {
			return cty.NilVal, false
		}
		return s.readData(n, addr, arguments, sensitive)
	}

	// What was unknown is known by now, so plan again.
	change := &plans.Change{Addr: addr, Before: plans.Null()}
	if planned.Action == plans.Update {
		change.Before = planned.Before
	}
	arguments, ok := s.propose(n, change)
	if !ok || !a.consistent(n, arguments, planned, change) {
		return cty.NilVal, false
	}
	value := change.After.Value
	if change.Action != plans.NoOp {
		value, ok = a.make(n, s, change, arguments)
	}
	return value, ok && s.postconditions(n, addr, value)
}

// consistent checks that the arguments still have the values that the plan showed. A file may have been edited since.
func (a *applier) consistent(n *Node, arguments cty.Value, planned, final *plans.Change) bool {
	shown, now := marks.Strip(planned.After.Value), marks.Strip(final.After.Value)
	for _, name := range n.Content.Written() {
		at := *n.Content.Locate(cty.GetAttrPath(name), nil)
		if !arguments.GetAttr(name).IsWhollyKnown() {
			return a.fail(at, "Configuration contains unknown value", "%s of %s is still unknown: something that it needs was left out of this apply.", name, final.Addr)
		}
		if shown.GetAttr(name).IsWhollyKnown() && !providers.Same(shown.GetAttr(name), now.GetAttr(name)) {
			return a.fail(at, "Provider produced inconsistent final plan", "%s of %s is no longer what the plan showed. Make a new plan.", name, final.Addr)
		}
	}
	return final.Action != plans.Replace || a.fail(n.Resource.Range, "Provider produced inconsistent final plan", "The plan would update %s, but now it must be replaced. Make a new plan.", final.Addr)
}

// make creates or updates an object.
func (a *applier) make(n *Node, s scope, change *plans.Change, arguments cty.Value) (value cty.Value, ok bool) {
	progress, start := Progress{Step: Applying, Action: change.Action, Addr: change.Addr, ID: idOf(change.Before.Value)}, time.Now()
	a.Report(progress)
	defer func() {
		progress.Done, progress.Failed, progress.Elapsed = true, !ok, time.Since(start)
		a.Report(progress)
	}()
	result, sensitive := marks.Split(change.After.Value)
	request := plugin.Change{Type: change.Addr.Resource.Type, Prior: cty.NullVal(n.schema.ObjectType()), Config: arguments, Planned: result}
	if change.Action == plans.Update {
		request.Prior = marks.Strip(change.Before.Value)
	}
	ok = true
	if !providers.Same(request.Prior, request.Planned) { // or else only what is sensitive has changed
		var problems plugin.Problems
		result, problems = s.client(change.Addr, n.Provider).Apply(s.ctx, request)
		ok = a.add(a.diagnose(change.Addr, problems))
	}
	if !ok && (result == cty.NilVal || result.IsNull()) {
		return cty.NilVal, false
	}
	if old, found := a.state.Get(change.Addr, ""); found && change.Action == plans.Create {
		old.Deposed = states.NewID()[:8]
		a.deposed[change.Addr.String()] = old.Deposed
		a.state.Put(old)
	}
	object := states.Object{Addr: change.Addr, Dependencies: n.ancestors, CreateBeforeDestroy: a.createFirst[n.Address]}
	value = marked(n.schema, withoutWriteOnly(&n.schema.Block, cty.UnknownAsNull(result)), sensitive)
	progress.ID = idOf(value)
	if !ok {
		object.Tainted = change.Action == plans.Create
		_ = a.record(object, value) && a.persist(false) // it has failed either way
		return cty.NilVal, false
	}
	if provisioners := provisionersFor(n.Resource.Provisioners, false); change.Action == plans.Create && len(provisioners) > 0 {
		// The object counts as tainted until its provisioners have succeeded, however the run ends.
		object.Tainted = true
		if !a.record(object, value) || !a.persist(true) || !s.provision(change.Addr, value, provisioners) {
			return cty.NilVal, false
		}
		object.Tainted = false
	}
	return value, a.record(object, value) && a.persist(false)
}

func (a *applier) removeAll(changes []*plans.Change) bool {
	ok := true
	for _, change := range changes {
		ok = a.ctx.Err() == nil && a.remove(change) && ok
	}
	return ok
}

// remove destroys or forgets the old object of a change.
func (a *applier) remove(change *plans.Change) (ok bool) {
	deposed := change.Deposed
	if change.Action == plans.Replace && change.CreateFirst {
		deposed = a.deposed[change.Addr.String()]
	}
	object, found := a.state.Get(change.Addr, deposed)
	if !found {
		return true
	}
	progress, start := Progress{Step: Applying, Action: plans.Delete, Addr: change.Addr, Deposed: deposed, ID: idOf(change.Before.Value)}, time.Now()
	if change.Action == plans.Forget {
		progress.Action = plans.Forget
	}
	a.Report(progress)
	defer func() {
		progress.Done, progress.Failed, progress.Elapsed = true, !ok, time.Since(start)
		a.Report(progress)
	}()
	if progress.Action == plans.Delete {
		if !a.provisionRemoval(object, change.Before.Value) {
			return false
		}
		client, prior := a.client(change.Addr, a.providerOf(object)), marks.Strip(change.Before.Value)
		if client == nil {
			return false
		}
		gone := cty.NullVal(prior.Type())
		_, problems := client.Apply(a.ctx, plugin.Change{Type: change.Addr.Resource.Type, Prior: prior, Config: gone, Planned: gone})
		if !a.add(a.diagnose(change.Addr, problems)) {
			return false
		}
	}
	a.state.Remove(object)
	return a.persist(false)
}

// provisionRemoval runs destroy-time provisioners. A tainted or deposed object has none run.
func (a *applier) provisionRemoval(object states.Object, value cty.Value) bool {
	addr := object.Addr
	s := scope{walk: a.walk, module: newModule(addr.Module, a.Root.Find(addr.Module), scope{}), key: addr.Key}
	var provisioners []config.Provisioner
	if r := a.Root.Resource(addr); r != nil {
		provisioners = provisionersFor(r.Provisioners, true)
	} else if removal := a.removalOf(addr); removal != nil {
		s.module.config, provisioners = a.Root, provisionersFor(removal.Provisioners, true)
	}
	if object.Tainted || object.Deposed != "" || len(provisioners) == 0 {
		return true
	}
	switch addr.Key.Kind {
	case addrs.Indexed:
		s.index = cty.NumberIntVal(int64(addr.Key.Index))
	case addrs.Named:
		s.eachKey = cty.StringVal(addr.Key.Name)
	}
	return a.persist(true) && s.provision(addr, value, provisioners)
}
