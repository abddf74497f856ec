// Package engine validates, plans and applies a configuration by walking its dependency graph.
//
// The graph has a node for each block, and a walk visits one node at a time, with all its instances.
// So a run is the same every time, in an order that the real tools' parallel walk could have taken.
package engine

import (
	"sync/atomic"
	"time"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/graph"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/providers"
)

// Host is what the engine needs from the command that runs it.
type Host struct {
	Dialect   dialect.Dialect
	Workspace string
	StartDir  string // path.cwd
	// GivenAt has the place of each root variable's value that comes from a file.
	GivenAt map[string]hcl.Range
	// Report hears of each step on an object.
	Report func(Progress)
	// Busy is pointed at each expression in turn, and at nil during a wait, so that one that never ends can be named.
	Busy *atomic.Pointer[hcl.Range]
}

// Step is what is being done to an object.
type Step int

// The steps.
const (
	Refreshing Step = iota
	PreparingImport
	Importing
	Applying // the Action
	Provisioning
	ProvisionerOutput
)

// Progress is the start or the end of a Step.
type Progress struct {
	Step    Step
	Done    bool
	Failed  bool
	Addr    addrs.Instance
	Deposed string
	Action  plans.Action
	ID      string // the object's id, unless that is unknown or sensitive
	Line    string // of ProvisionerOutput
	Elapsed time.Duration
}

// Kind is the kind of a node.
type Kind int

// The kinds. A variable gets its value in one node and is validated in another, since a rule may need other things.
const (
	Input Kind = iota
	Variable
	Local
	Output
	Resource
	Expand // works out the instances of a module call
	Close  // needs everything in a module
	Check
)

// Node is one block of the configuration.
type Node struct {
	Kind     Kind
	Address  string
	Module   *config.Module // the module that holds the block; for Expand and Close, the one that is called
	Resource *config.Resource

	name        string // of a variable, local, output or check
	schema      *providers.Type
	arguments   hcl.Attributes
	references  []addrs.Reference
	ancestors   []string // the resource blocks that it needs, directly or not
	createFirst bool
}

// Engine is a configuration with its graph.
type Engine struct {
	Host
	Root  *config.Module
	Nodes map[string]*Node
	Graph graph.Graph
	order []string
	// faulty holds the resource blocks that do not fit their type, and the nodes that need one of no known type.
	faulty map[string]bool
	// Walkable is set if there is no error but in resource blocks, so that Validate can go on to the others.
	Walkable bool
}

// ResourceGraph returns the graph of resources alone, each with an edge to the nearest that it needs.
func (e *Engine) ResourceGraph() graph.Graph {
	isResource := func(key string) bool { return e.Nodes[key].Kind == Resource }
	resources := graph.Graph{}
	for key := range e.Nodes {
		if !isResource(key) {
			continue
		}
		resources.Add(key)
		for needed := range e.Graph.Reach(key, isResource) {
			if isResource(needed) {
				resources.Connect(key, needed)
			}
		}
	}
	return resources
}

// Arguments returns the arguments of a resource node, as written.
func (n *Node) Arguments() hcl.Attributes { return n.arguments }
