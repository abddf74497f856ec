package engine

import (
	"slices"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/states"
)

// blockOf returns the address of a resource node.
func blockOf(n *Node) addrs.Instance {
	return addrs.Instance{Module: n.Module.Addr, Resource: n.Resource.Addr}
}

func contains(targets []addrs.Target, addr addrs.Instance) bool {
	return slices.ContainsFunc(targets, func(t addrs.Target) bool { return t.Contains(addr) })
}

// touches reports whether any target is, holds or is part of a resource node.
func touches(targets []addrs.Target, n *Node) bool {
	return n.Kind == Resource && slices.ContainsFunc(targets, func(t addrs.Target) bool { return t.Keyless().Contains(blockOf(n)) })
}

// selection returns, in order, the nodes that -target and -exclude leave.
func (e *Engine) selection(o plans.Options) []string {
	if !o.Partial() {
		return e.order
	}
	kept := map[string]bool{}
	keep := func(key string) {
		kept[key] = true
		for needed := range e.Graph.Reach(key, nil) {
			kept[needed] = true
		}
	}
	for key, n := range e.Nodes {
		excluded := slices.ContainsFunc(n.ancestors, func(ancestor string) bool { return touches(o.Excludes, e.Nodes[ancestor]) })
		if touches(o.Targets, n) || len(o.Excludes) > 0 && n.Kind == Resource && !excluded {
			keep(key)
		}
	}
	// An output is worked out if all the resources behind it are.
	for key, n := range e.Nodes {
		if n.Kind == Output && len(n.ancestors) > 0 && !slices.ContainsFunc(n.ancestors, func(ancestor string) bool { return !kept[ancestor] }) {
			keep(key)
		}
	}
	return slices.DeleteFunc(slices.Clone(e.order), func(key string) bool { return !kept[key] })
}

// selects reports whether an instance of a selected node takes part. If the node is selected only because a target needs it, all its instances do.
func (w *walk) selects(n *Node, addr addrs.Instance) bool {
	return !contains(w.options.Excludes, addr) && (!touches(w.options.Targets, n) || contains(w.options.Targets, addr))
}

// creatingFirst returns the blocks to which create_before_destroy applies in a plan: those that have it and are not
// left out by -target or -exclude, and their ancestors. A destroy takes the dependants of its targets, so there all count.
func (e *Engine) creatingFirst(o plans.Options) map[string]bool {
	selected, blocks := e.order, map[string]bool{}
	if o.Mode != plans.Destroy {
		selected = e.selection(o)
	}
	for _, key := range slices.Backward(selected) {
		if n := e.Nodes[key]; n.Kind == Resource && n.Resource.CreateBeforeDestroy && !blocks[key] {
			blocks[key] = true
			for _, ancestor := range n.ancestors {
				blocks[ancestor] = e.Nodes[ancestor].Resource.Addr.Mode == addrs.Managed
			}
		}
	}
	return blocks
}

// selectsOrphan is selects for an object that the configuration no longer declares. A surplus instance goes with
// its block. A deposed object, or one whose block is gone, must itself be a target.
func (w *walk) selectsOrphan(object states.Object) bool {
	if n := w.Nodes[object.Addr.Block()]; n != nil && object.Deposed == "" {
		return w.selects(n, object.Addr)
	}
	return !contains(w.options.Excludes, object.Addr) && (len(w.options.Targets) == 0 || contains(w.options.Targets, object.Addr))
}
