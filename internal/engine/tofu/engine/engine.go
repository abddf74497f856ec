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
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

// Host is what the engine needs from the command that runs it.
type Host struct {
	Call      tool.Call // for the providers
	Dialect   dialect.Dialect
	Workspace string
	StartDir  string // path.cwd
	// GivenAt has the place of each root variable's value that comes from a file.
	GivenAt map[string]hcl.Range
	// Report hears of each step on an object.
	Report func(Progress)
	// Busy is pointed at each expression in turn, and at nil during a wait, so that one that never ends can be named.
	Busy *atomic.Pointer[hcl.Range]
	// Intercept, if set, may put a stand-in in the place of a provider for one resource instance. It returns nil to leave the real one.
	Intercept func(addrs.Instance, addrs.ProviderConfig) plugin.Client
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
	Opening // an ephemeral resource
	Closing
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
	Provider
)

// Node is one block of the configuration.
type Node struct {
	Kind     Kind
	Address  string
	Module   *config.Module // the module that holds the block; for Expand and Close, the one that is called
	Resource *config.Resource
	Provider addrs.ProviderConfig // the one that a resource uses, or that a provider block is
	Content  *config.Content      // of a resource or a provider block

	name       string // of a variable, local, output or check
	schema     *plugin.Schema
	references []addrs.Reference
	ancestors  []string // the resource blocks that it needs, directly or not
	unused     bool     // a provider block that no resource block uses
}

// Engine is a configuration with its graph.
type Engine struct {
	Host
	Root  *config.Module
	Nodes map[string]*Node
	Graph graph.Graph
	order []string
	last  *walk // of the last plan or apply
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

// isStored reports whether the node is a resource or data block: one whose instances are in the state.
func (n *Node) isStored() bool { return n.Kind == Resource && n.Resource.Addr.Mode != addrs.Ephemeral }
