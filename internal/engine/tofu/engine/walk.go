package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/graph"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

type phase int

const (
	validating phase = iota // every variable and resource is unknown
	reading                 // resources are as the state has them
	planning
	applying
)

// walk is one pass over the graph.
type walk struct {
	*Engine
	ctx       context.Context
	phase     phase
	options   plans.Options
	variables map[string]plans.Value
	state     *states.State

	// createFirst has the blocks to which create_before_destroy applies, in a plan or an apply.
	createFirst map[string]bool
	// visit gives the value of one resource instance.
	visit func(n *Node, s scope, addr addrs.Instance) (cty.Value, bool)
	// output, if set, hears the value of each root output.
	output func(*config.Output, cty.Value)

	// knownOutputs has the outputs that the plan knew, by address. A plan fills it, and an apply does not evaluate them again.
	knownOutputs map[string]cty.Value
	// functions makes its table at the first call, and gives it beforeReading.
	functions     func() map[string]function.Function
	beforeReading func(path string) error
	// forProvider is set in a walk that serves only to evaluate one provider block.
	forProvider bool

	settings   map[addrs.ProviderConfig]cty.Value     // the provider blocks evaluated so far
	clients    map[addrs.ProviderConfig]plugin.Client // nil for one that could not be configured
	opened     []addrs.Instance                       // ephemeral resources
	unexpanded bool                                   // some count or for_each was unknown

	modules   map[*config.Module][]*module
	expanded  map[string]bool // resource instances that the configuration calls for
	done      map[string]bool // nodes that succeeded
	instances int
	checks    map[string]*states.Check
	diags     hcl.Diagnostics
}

// module is one instance of a module, with the values worked out so far.
type module struct {
	addr   addrs.Module
	config *config.Module
	caller scope // of the module block; zero for the root

	values map[string]cty.Value // by reference: var.x, local.x, TYPE.NAME, and output.x
	calls  map[string][]*module // absent until expanded
}

func (e *Engine) newWalk(ctx context.Context, p phase, variables map[string]plans.Value, state *states.State, planTime time.Time) *walk {
	w := &walk{Engine: e, ctx: ctx, phase: p, variables: variables, state: state,
		settings: map[addrs.ProviderConfig]cty.Value{}, clients: map[addrs.ProviderConfig]plugin.Client{},
		expanded: map[string]bool{}, done: map[string]bool{}, checks: map[string]*states.Check{}}
	w.functions = sync.OnceValue(func() map[string]function.Function {
		return funcs.Table(funcs.Options{Dialect: e.Dialect, Planning: p == validating || p == planning, PlanTime: planTime, Console: p == reading, BeforeReading: w.beforeReading})
	})
	w.modules = map[*config.Module][]*module{e.Root: {newModule(nil, e.Root, scope{})}}
	return w
}

func newModule(addr addrs.Module, c *config.Module, caller scope) *module {
	return &module{addr: addr, config: c, caller: caller, values: map[string]cty.Value{}, calls: map[string][]*module{}}
}

// add keeps diagnostics, and reports whether all is still well.
func (w *walk) add(diags hcl.Diagnostics) bool {
	w.diags = append(w.diags, diags...)
	return !diags.HasErrors()
}

// fail keeps an error, and returns false.
func (w *walk) fail(at hcl.Range, summary, format string, args ...any) bool {
	return w.add(diag.Error(&at, summary, format, args...))
}

// run visits in order each node all of whose needs have succeeded.
func (w *walk) run(g graph.Graph, order []string, visit func(key string) bool) {
	defer w.Busy.Store(nil)
	defer w.closeEphemeral()
nodes:
	for _, key := range order {
		for needed := range g[key] {
			if !w.done[needed] {
				continue nodes
			}
		}
		w.done[key] = w.ctx.Err() == nil && visit(key)
	}
	if w.ctx.Err() != nil {
		w.add(diag.As(diag.Environmental, diag.Error(nil, "execution halted", "The run was interrupted. The state holds what had been done.")))
	}
}

// node evaluates a block in every instance of its module.
func (w *walk) node(key string) bool {
	n, ok := w.Nodes[key], true
	holder := n.Module
	if n.Kind == Expand {
		holder = holder.Parent
	}
	for _, m := range w.modules[holder] {
		s := scope{walk: w, module: m}
		switch n.Kind {
		case Input:
			ok = s.input(m.config.Variables[n.name]) && ok
		case Variable:
			ok = s.validateVariable(m.config.Variables[n.name]) && ok
		case Local:
			value, valid := s.eval(m.config.Locals[n.name].Expr)
			m.values["local."+n.name], ok = value, valid && ok
		case Output:
			ok = s.evalOutput(m.config.Outputs[n.name]) && ok
		case Resource:
			ok = s.resource(n) && ok
		case Expand:
			ok = s.call(n.Module) && ok
		case Check:
			s.check(m.config.Checks[n.name])
		case Provider:
			ok = s.providerSettings(n) && ok
		}
	}
	return ok
}

func (s scope) call(called *config.Module) bool {
	instances, known, ok := s.expand(called.Call.Repetition)
	if !ok || !known && s.phase != validating {
		return ok
	}
	children := []*module{}
	for _, instance := range instances {
		children = append(children, newModule(s.module.addr.Child(called.Call.Name, instance.key), called, instance))
	}
	s.modules[called] = append(s.modules[called], children...)
	s.module.calls[called.Call.Name] = children
	return true
}

func (s scope) resource(n *Node) bool {
	instances, known, ok := s.expand(n.Resource.Repetition)
	if !ok {
		return false
	}
	keys, values := make([]addrs.Key, len(instances)), make([]cty.Value, len(instances))
	for i, instance := range instances {
		addr := addrs.Instance{Module: s.module.addr, Resource: n.Resource.Addr, Key: instance.key}
		s.expanded[addr.String()], instance.within = true, n.Resource
		visit, valid := s.visit, false
		if addr.Resource.Mode == addrs.Ephemeral && s.phase != validating {
			visit = open
		} else if !s.selects(n, addr) {
			visit = stored
		}
		if s.ctx.Err() == nil {
			values[i], valid = visit(n, instance, addr)
		}
		keys[i], ok = instance.key, ok && valid
	}
	if !ok || !known {
		return ok
	}
	if n.Resource.KeyKind() != addrs.Single {
		keys, values = dropAbsent(n, keys, values)
		if len(keys) == 0 && s.phase == reading {
			return true
		}
	} else if len(s.modules[n.Module]) > 1 && len(values) == 1 && !values[0].IsKnown() {
		values[0] = cty.UnknownVal(n.schema.ObjectType()) // as the real tools have it when other module instances remain
	}
	s.module.values[n.Resource.Addr.String()] = gather(n.Resource.Repetition, keys, values)
	return true
}

// dropAbsent leaves out the instances that have no object and will get none. A gap between indexes is unknown.
func dropAbsent(n *Node, keys []addrs.Key, values []cty.Value) ([]addrs.Key, []cty.Value) {
	for i := len(keys) - 1; i >= 0; i-- {
		switch {
		case values[i].Type() != cty.DynamicPseudoType:
		case n.Resource.Count != nil && i < len(keys)-1:
			values[i] = cty.UnknownVal(n.schema.ObjectType())
		default:
			keys, values = slices.Delete(keys, i, i+1), slices.Delete(values, i, i+1)
		}
	}
	return keys, values
}

// stored gives an instance the value that the state has, or an unknown one.
func stored(_ *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
	object, found := s.state.Get(addr, "")
	if !found {
		return cty.DynamicVal, true
	}
	value, diags := ValueOf(object)
	return value, s.add(diags)
}

// gather makes the value of a block of those of its instances.
func gather(r config.Repetition, keys []addrs.Key, values []cty.Value) cty.Value {
	switch {
	case r.Count != nil:
		return cty.TupleVal(values)
	case r.ForEach != nil:
		byKey := make(map[string]cty.Value, len(keys))
		for i, key := range keys {
			byKey[key.Name] = values[i]
		}
		return cty.ObjectVal(byKey)
	case len(values) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return values[0]
}

// record puts a value into the state, as an object that is otherwise like the one given.
func (w *walk) record(object states.Object, value cty.Value) bool {
	schema := providers.Schema(object.Addr.Resource)
	object.Provider, object.SchemaVersion = w.providerOf(object).In(w.Dialect), schema.Version
	if err := object.SetValue(value, schema.ObjectType()); err != nil {
		return w.add(diag.Error(nil, "Failed to serialize resource instance in state", "%s: %v.", object.Addr, err))
	}
	w.state.Put(object)
	return true
}

// Validate checks the configuration without variables or state.
func (e *Engine) Validate(ctx context.Context) hcl.Diagnostics {
	w := e.newWalk(ctx, validating, nil, states.New(), time.Time{})
	w.visit = func(n *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
		value := cty.UnknownVal(n.schema.ObjectType())
		if n.Resource.Generated {
			return value, true
		}
		_, _, ok := s.arguments(n, addr)
		ok = s.preconditions(n, addr) && s.postconditions(n, addr, value) && ok
		for _, trigger := range n.Resource.ReplaceTriggers {
			_, valid := s.context(trigger)
			ok = ok && valid
		}
		s.self = value
		for _, provisioner := range n.Resource.Provisioners {
			_, valid := s.command(provisioner)
			ok = ok && valid
		}
		return value, ok
	}
	w.run(e.Graph, e.order, func(key string) bool { return !e.faulty[key] && w.node(key) })
	return w.diags
}

// Console returns a function that evaluates expressions in the root module, against a state.
func (e *Engine) Console(ctx context.Context, variables map[string]plans.Value, state *states.State) (func(hcl.Expression) (cty.Value, hcl.Diagnostics), hcl.Diagnostics) {
	w := e.read(ctx, variables, state)
	return func(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
		defer w.Busy.Store(nil)
		w.diags = nil
		value, _ := scope{walk: w, module: w.modules[e.Root][0]}.eval(expr)
		return value, w.diags
	}, w.diags
}

// read evaluates the configuration against a state, and updates the state's outputs.
func (e *Engine) read(ctx context.Context, variables map[string]plans.Value, state *states.State) *walk {
	w := e.newWalk(ctx, reading, variables, state, time.Time{})
	w.visit, w.output = stored, w.storeOutput
	w.run(e.Graph, e.order, w.node)
	return w
}
