// Package graph is a directed graph of named nodes, in which an edge leads from a node to one that it needs.
package graph

import (
	"maps"
	"slices"
)

// Graph maps each node to the nodes that it needs. Every answer is in a fixed order.
type Graph map[string]map[string]bool

// Add makes sure that a node exists.
func (g Graph) Add(node string) {
	if g[node] == nil {
		g[node] = map[string]bool{}
	}
}

// Connect says that a node needs another, and adds both.
func (g Graph) Connect(node, needed string) {
	g.Add(node)
	g.Add(needed)
	g[node][needed] = true
}

// Clone returns an independent copy.
func (g Graph) Clone() Graph {
	clone := make(Graph, len(g))
	for node, needs := range g {
		clone[node] = maps.Clone(needs)
	}
	return clone
}

// Nodes returns the nodes by name.
func (g Graph) Nodes() []string { return slices.Sorted(maps.Keys(g)) }

// Needs returns what a node needs directly, by name.
func (g Graph) Needs(node string) []string { return slices.Sorted(maps.Keys(g[node])) }

// Reach returns all that a node needs, directly or not. It looks no further than a node for which stop, if given, is true.
func (g Graph) Reach(node string, stop func(string) bool) map[string]bool {
	seen := map[string]bool{}
	for queue := []string{node}; len(queue) > 0; queue = queue[1:] {
		for needed := range g[queue[0]] {
			if !seen[needed] {
				seen[needed] = true
				if stop == nil || !stop(needed) {
					queue = append(queue, needed)
				}
			}
		}
	}
	return seen
}

// Sort returns the nodes, each after all that it needs. If there is no such order it returns one cycle instead.
func (g Graph) Sort() (order, cycle []string) {
	waiting, users := make(map[string]int, len(g)), make(map[string][]string, len(g))
	nodes := g.Nodes()
	for _, node := range nodes {
		waiting[node] = len(g[node])
		if waiting[node] == 0 {
			order = append(order, node)
		}
		for needed := range g[node] {
			users[needed] = append(users[needed], node)
		}
	}
	for i := 0; i < len(order); i++ {
		for _, user := range users[order[i]] {
			waiting[user]--
			if waiting[user] == 0 {
				order = append(order, user)
			}
		}
	}
	if len(order) == len(g) {
		return order, nil
	}
	// Each node that still waits needs another that does, so following them must lead into a cycle.
	stuck := func(node string) bool { return waiting[node] > 0 }
	node := nodes[slices.IndexFunc(nodes, stuck)]
	for !slices.Contains(cycle, node) {
		cycle = append(cycle, node)
		needs := g.Needs(node)
		node = needs[slices.IndexFunc(needs, stuck)]
	}
	return nil, cycle[slices.Index(cycle, node):]
}

// Reduce removes every edge that the others imply. The graph must have no cycle.
func (g Graph) Reduce() {
	for _, needs := range g {
		for needed := range needs {
			for implied := range g.Reach(needed, nil) {
				delete(needs, implied)
			}
		}
	}
}
