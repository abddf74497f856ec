package engine

import (
	"maps"
	"slices"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/graph"
	"labctl/internal/engine/tofu/plans"
)

// schedule is the graph of an apply: the configuration's nodes, and nodes that remove a block's old objects.
type schedule struct {
	graph    graph.Graph
	order    []string
	removals map[string][]*plans.Change
}

// A block's old objects go before its new ones are made, or after them under create_before_destroy.
const (
	early = " (destroy)"
	late  = " (destroy deposed)"
)

func (e *Engine) schedule(plan *plans.Plan) schedule {
	s := schedule{graph: graph.Graph{}, removals: map[string][]*plans.Change{}}
	if plan.Mode == plans.Normal {
		for _, key := range e.selection(plan.Options) {
			s.graph[key] = e.Graph[key]
		}
		s.graph = s.graph.Clone()
	}
	// recorded has what each block's objects needed when they were made.
	recorded, making := dependencies{}, map[string]*Node{}
	for _, change := range plan.Changes {
		block := change.Addr.Block()
		if change.Action == plans.NoOp {
			continue
		}
		if object, found := plan.Prior.Get(change.Addr, change.Deposed); found {
			recorded.add(object)
		}
		if change.Action != plans.Delete && change.Action != plans.Forget {
			making[block] = e.Nodes[block]
		}
		if change.Action == plans.Delete || change.Action == plans.Forget || change.Action == plans.Replace {
			key := block + early
			if change.CreateFirst {
				key = block + late
			}
			s.graph.Add(key)
			s.removals[key] = append(s.removals[key], change)
		}
	}
	s.sort(making, recorded)
	if plan.Mode == plans.Normal && len(plan.Targets) > 0 {
		s.leaveUntargeted(plan.Targets)
	}
	return s
}

// leaveUntargeted drops the removals that are no target and that nothing selected waits for. As in the real tools,
// such an object is left for the next apply although the plan showed it going.
func (s *schedule) leaveUntargeted(targets []addrs.Target) {
	needed := map[string]bool{}
	for _, key := range slices.Backward(s.order) { // each node before all that it needs
		changes, removes := s.removals[key]
		if removes && !needed[key] && !slices.ContainsFunc(changes, func(c *plans.Change) bool { return contains(targets, c.Addr) }) {
			s.removals[key] = nil
			continue
		}
		maps.Copy(needed, s.graph[key])
	}
}

// nearest returns the recorded dependencies of a block, less those that will be kept in order by way of another.
// A record lists the indirect ones too, and in a long chain those would be nearly all of the edges.
func (s *schedule) nearest(recorded dependencies, block string) []string {
	all, via := recorded[block], ""
	for _, dependency := range all {
		if count := len(recorded[dependency]); count > len(recorded[via]) && count < len(all) {
			via = dependency
		}
	}
	if s.removals[via+early] == nil || s.removals[block+late] != nil {
		return all
	}
	return without(all, recorded[via])
}

// sort adds the edges that removals need, and finds the order.
func (s *schedule) sort(making map[string]*Node, recorded dependencies) {
	if len(s.removals) == 0 {
		s.order, _ = s.graph.Sort()
		return
	}
	var edges [][2]string
	exists := func(key string) bool { return making[key] != nil || s.removals[key] != nil }
	order := func(after, before string) {
		if exists(after) && exists(before) && after != before {
			edges = append(edges, [2]string{after, before})
		}
	}
	for _, block := range config.Names(making) {
		if exists(block + early) {
			s.graph.Connect(block, block+early)
		}
		if exists(block + late) {
			s.graph.Connect(block+late, block)
		}
	}
	for _, dependant := range config.Names(recorded) {
		for _, dependency := range s.nearest(recorded, dependant) {
			// A dependant is destroyed before its dependency is destroyed or updated.
			order(dependency+early, dependant+early)
			order(dependency+late, dependant+early)
			order(dependency+late, dependant+late)
			order(dependency+early, dependant+late)
			order(dependency, dependant+early)
			order(dependant+late, dependency)
		}
	}
	// A dependant that stays is updated after its dependency is destroyed, or before that under create_before_destroy.
	for _, dependant := range config.Names(making) {
		for _, dependency := range union(recorded[dependant], making[dependant].ancestors) {
			order(dependant, dependency+early)
			order(dependency+late, dependant)
		}
	}
	complete := s.graph.Clone()
	for _, edge := range edges {
		complete.Connect(edge[0], edge[1])
	}
	s.order, _ = complete.Sort()
	if s.order != nil {
		s.graph = complete
		return
	}
	// The record contradicts the configuration, as when a dependency was turned round: keep the edges that fit.
	for _, edge := range edges {
		if !s.graph.Reach(edge[1], nil)[edge[0]] {
			s.graph.Connect(edge[0], edge[1])
		}
	}
	s.order, _ = s.graph.Sort()
}
