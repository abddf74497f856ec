package engine

import (
	"slices"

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
	recorded, making := graph.Graph{}, map[string]*Node{}
	for _, change := range plan.Changes {
		block := change.Addr.Block()
		if change.Action == plans.NoOp {
			continue
		}
		if object, found := plan.Prior.Get(change.Addr, change.Deposed); found {
			for _, dependency := range object.Dependencies {
				recorded.Connect(block, dependency)
			}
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
	return s
}

// sort adds the edges that removals need, and finds the order.
func (s *schedule) sort(making map[string]*Node, recorded graph.Graph) {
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
	for _, dependant := range recorded.Nodes() {
		for _, dependency := range recorded.Needs(dependant) {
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
		for _, dependency := range slices.Concat(recorded.Needs(dependant), making[dependant].ancestors) {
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
