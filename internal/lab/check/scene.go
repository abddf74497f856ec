package check

import (
	"context"
	"path"
	"slices"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// Scene is one replay, as its checks see it.
type Scene struct {
	Nodes Nodes
	// Step is the current step's command. It is empty, never nil, for a step that has none.
	Step *event.Transcript
	// Earlier holds the steps that have run, by id.
	Earlier map[string]*event.Transcript
	// Rerun runs the current step's command once more.
	Rerun func(context.Context) (*event.Transcript, error)
	// Command gives a function like Rerun for another command, or for the step's own if that is empty.
	Command func(run string) func(context.Context) (*event.Transcript, error)
	// Prepare runs a lab's command as a step's before commands are run.
	Prepare func(ctx context.Context, node, run string) error
	// Memory holds what each Observer saw.
	Memory map[Spec]any
}

// Nodes are the running nodes of a replay.
type Nodes interface {
	Names() []string // control first
	Node(name string) *remote.Node
	// History lists every run of a built-in tool so far, those of before commands and checks too.
	History() []event.Run
	// Probe runs a lab's command, as root on a node or as the learner on control, with Stderr apart.
	Probe(ctx context.Context, node, script string) (*event.Transcript, error)
}

// maxRead bounds what a check reads of a file.
const maxRead = 16 << 20

// resolve makes a path absolute. Only control has a workspace.
func resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(wire.Workspace, name)
}

// validatePath reports a relative path on a node where it would mean nothing.
func (c *Common) validatePath(key, name string) {
	if name != "" && c.Node != wire.Control && !path.IsAbs(name) {
		c.At.Key(key).Errorf("%s must start with / on the node %s: only control has a workspace.", key, c.Node)
	}
}

// read returns what a path leads to, with its content.
func (s *Scene) read(ctx context.Context, node, name string) (wire.File, error) {
	return remote.Ask(ctx, s.Nodes.Node(node), wire.Stat, wire.Lookup{Path: resolve(name), Follow: true, Read: maxRead})
}

// lastTaskFor returns the last task that managed a path on a node, or nil.
func lastTaskFor(step *event.Transcript, node, name string) *event.Task {
	for _, task := range slices.Backward(step.Tasks()) {
		if task.RanOn == node && manages(task, name) {
			return task
		}
	}
	return nil
}

func manages(task *event.Task, name string) bool {
	return slices.ContainsFunc(task.Paths, func(managed string) bool { return resolve(managed) == resolve(name) })
}

// nodeOf is the node that a host stands for. Ansible's implicit localhost is the control node.
func nodeOf(host, node string) string {
	if node == "" && (host == "localhost" || host == "127.0.0.1") {
		return wire.Control
	}
	return node
}
