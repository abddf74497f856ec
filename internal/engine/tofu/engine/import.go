package engine

import (
	"context"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/states"
)

type importRequest struct {
	id string
	at hcl.Range
}

// importsOf evaluates, once, the import blocks that lead into a resource block.
func (p *planner) importsOf(block string) (map[string]importRequest, bool) {
	if requests, done := p.imports[block]; done {
		return requests, requests != nil
	}
	p.imports[block] = nil
	requests := map[string]importRequest{}
	for _, statement := range p.Root.Imports {
		if statement.Block != block {
			continue
		}
		instances, ok := []scope{{walk: p.walk, module: p.modules[p.Root][0]}}, true
		if statement.ForEach != nil {
			instances, _, ok = instances[0].expandForEach(statement.ForEach, true)
		}
		for _, s := range instances {
			ok = ok && s.requestImport(statement, requests)
		}
		if !ok {
			return nil, false
		}
	}
	p.imports[block] = requests
	return requests, true
}

func (s scope) requestImport(statement config.Import, requests map[string]importRequest) bool {
	traversal, diags := config.Traversal(statement.To, s.keyValue)
	id, ok := s.eval(statement.ID)
	if !s.add(diags) || !ok {
		return false
	}
	id, err := convert.Convert(id, cty.String)
	if err != nil || id.IsMarked() || !id.IsKnown() || id.IsNull() || id.AsString() == "" {
		return s.fail(statement.ID.Range(), "Invalid import id argument", "The id must be a string that is known when planning, and neither empty nor sensitive.")
	}
	target, diags := addrs.TargetOf(traversal)
	if _, twice := requests[target.String()]; twice {
		return s.fail(statement.Range, `Duplicate import configuration for "`+target.String()+`"`, "An address can be bound to one object only.")
	}
	requests[target.String()] = importRequest{id.AsString(), statement.Range}
	return s.add(diags)
}

// importInto binds an address that has an import block and no object yet, and returns the id that it used.
func (p *planner) importInto(n *Node, addr addrs.Instance) (string, bool) {
	if p.options.Mode != plans.Normal {
		return "", true
	}
	requests, ok := p.importsOf(n.Address)
	request, wanted := requests[addr.String()]
	if _, bound := p.state.Get(addr, ""); !wanted || bound {
		return "", ok
	}
	p.Report(Progress{Step: PreparingImport, Addr: addr, ID: request.id})
	ok = p.bind(n, addr, request.id, func() bool { return true })
	return request.id, ok
}

// checkImports finds the import blocks whose key no instance has.
func (p *planner) checkImports() {
	for _, statement := range p.Root.Imports {
		if !p.done[statement.Block] {
			continue
		}
		requests, _ := p.importsOf(statement.Block)
		for _, address := range config.Names(requests) {
			if !p.expanded[address] {
				p.fail(requests[address].at, "Configuration for import target does not exist", "The configuration has no instance %s. Check the key against count or for_each.", address)
			}
		}
	}
}

// bind has the provider find an object by its id, and then reads and records it. In between it calls prepared, which may refuse.
func (w *walk) bind(n *Node, addr addrs.Instance, id string, prepared func() bool) bool {
	client := w.client(addr, n.Provider)
	if client == nil {
		return false
	}
	found, problems := client.Import(w.ctx, addr.Resource.Type, id)
	if !w.add(problems.Diagnostics(func(cty.Path) *hcl.Range { return &n.Resource.Range })) || !prepared() {
		return false
	}
	object, value := states.Object{Addr: addr}, found
	if !found.IsNull() {
		value = marked(n.schema, found, nil)
		progress := Progress{Step: Refreshing, Addr: addr, ID: idOf(value)}
		w.Report(progress)
		var ok bool
		if value, ok = w.readObject(object, value); !ok {
			return false
		}
		progress.Done, progress.ID = true, idOf(value)
		w.Report(progress)
	}
	if value.IsNull() {
		return w.add(diag.Error(nil, "Cannot import non-existent remote object", "There is no %s with the id %q for %s. Check the id, and the provider's region. Import only binds what exists; apply makes what does not.", addr.Resource.Type, id, addr))
	}
	return w.record(object, value)
}

// Import binds an existing object to an address, in the state given. Prepared is called once the object is found.
func (e *Engine) Import(ctx context.Context, addr addrs.Instance, id string, variables map[string]plans.Value, state *states.State, prepared func()) hcl.Diagnostics {
	w := e.newWalk(ctx, reading, variables, state, time.Time{})
	ok := w.bind(e.Nodes[addr.Block()], addr, id, func() bool {
		prepared()
		_, bound := state.Get(addr, "")
		return !bound || w.add(diag.Error(nil, "Resource already managed by "+e.Dialect.Product, "The state binds %s to an object already. To bind another, first run: %s state rm '%[1]s'", addr, e.Dialect.Command))
	})
	if !ok {
		return w.diags
	}
	return append(w.diags, e.read(ctx, variables, state).diags...)
}

// CheckImportTarget fails if count or for_each is known, and makes no instance with the address.
func (e *Engine) CheckImportTarget(ctx context.Context, addr addrs.Instance, variables map[string]plans.Value, state *states.State) hcl.Diagnostics {
	w := e.read(ctx, variables, state.Clone())
	if w.expanded[addr.String()] || !w.done[addr.Block()] || w.unexpanded {
		return nil
	}
	return diag.Error(nil, "Configuration for import target does not exist", "The configuration has no instance %s. Check the key against count or for_each; with either, the address needs one.", addr)
}
