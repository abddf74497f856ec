// Package check holds each kind of check: its keys in a lab file, and how it reaches a verdict.
package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/wire"
)

// Kind is one row of Table.
type Kind struct {
	New func() Spec
	Doc string
}

// Table maps each `type` of a check onto its kind.
var Table = map[string]Kind{
	"answer":     {func() Spec { return new(answer) }, "What the learner wrote down in answers.txt: a quiz, a measurement or a prediction."},
	"cloud":      {func() Spec { return new(cloudQuery) }, "A jq query over the objects of one type in the practice cloud."},
	"command":    {func() Spec { return new(command) }, "Runs a command on a node, as root (as the learner on control), and takes the node's word."},
	"exit":       {func() Spec { return new(exit) }, "The exit status of the step's own command."},
	"file":       {func() Spec { return new(file) }, "What is at a path on a node, as the agent itself sees it."},
	"http":       {func() Spec { return new(request) }, "The answer to a GET that the agent itself makes, on the node's loopback or the lab's private network."},
	"idempotent": {func() Spec { return new(idempotent) }, "The step's run, judged as a second run: it changes nothing, whatever it reports."},
	"inventory":  {func() Spec { return new(inventory) }, "The merged inventory that the step's last Ansible command loaded: its groups, a pattern's hosts, its files."},
	"json":       {func() Spec { return new(jsonQuery) }, "A jq query over a JSON file."},
	"order":      {func() Spec { return new(order) }, "The order in which tofu created or destroyed resources, and that the graph forces it."},
	"output":     {func() Spec { return new(output) }, "The text that the step's own command printed. A script can print anything."},
	"package":    {func() Spec { return new(systemPackage) }, "A package on a node, as dpkg's status file or rpm has it."},
	"plan":       {func() Spec { return new(plan) }, "A plan of tofu's, the step's last or a saved one: its mode, refresh and actions."},
	"recap":      {func() Spec { return new(recap) }, "A node's line in the recap of the step's last playbook run."},
	"service":    {func() Spec { return new(service) }, "A service, by its systemd unit on a server and by the process table elsewhere: running, enabled, and restarted or not."},
	"state":      {func() Spec { return new(state) }, "A state file that tofu wrote: its addresses, and its serial and lineage against an earlier step's."},
	"task":       {func() Spec { return new(task) }, "The outcome of a task or handler on a node, in the step's last playbook run."},
	"trial":      {func() Spec { return new(trial) }, "Runs the learner's work on a second input, after the step's other checks, and judges that run by checks of its own."},
	"user":       {func() Spec { return new(user) }, "An account on a node, as /etc/passwd and /etc/group have it."},
	"variable":   {func() Spec { return new(variable) }, "A variable on a host: its value, the place that won, and the places that it beat."},
}

// Spec is one check of a lab. It is shared by every replay, so it keeps no state: see Scene.Memory.
type Spec interface {
	Base() *Common
	// Validate reports what decoding could not see, through Base().At.
	Validate(lab Outline)
	// Summary says in a line what is asked, without giving away an answer.
	Summary() message.Message
	// Describe is Summary in English.
	Describe() string
	// Judge returns an error only when it could not grade.
	Judge(ctx context.Context, scene *Scene) (Verdict, error)
}

// Observer is a Spec that needs a look at the nodes before its verdict is due.
// It is called at every moment of every step up to its own.
type Observer interface {
	Observe(ctx context.Context, scene *Scene, at Moment) error
}

// Moment is just before, or just after, a step's command.
type Moment struct {
	Step  string
	Own   bool // the check belongs to this step
	After bool
}

// Watcher is a Spec that needs the engine to report every setting of some variables.
type Watcher interface {
	Watches() []string
}

// NodeChanger is a Spec that may change the nodes, and so is judged after its step's other checks.
type NodeChanger interface {
	ChangesNodes() bool
}

// ChangesNodes reports whether judging a check may change the nodes.
func ChangesNodes(spec Spec) bool {
	changer, may := spec.(NodeChanger)
	return may && changer.ChangesNodes()
}

// BuiltinOnly is a Spec that may rest on what only a built-in engine knows, such as where a value came from.
type BuiltinOnly interface {
	NeedsBuiltin() bool
}

// NeedsBuiltin reports whether the real tools cannot grade a check.
func NeedsBuiltin(spec Spec) bool {
	only, may := spec.(BuiltinOnly)
	return may && only.NeedsBuiltin()
}

// FailureExpecter is a Spec that may ask for a run to fail, which is then no cause to report.
type FailureExpecter interface {
	ExpectsFailure() bool
}

// ExpectsFailure reports whether a check asks for its step's run to fail.
func ExpectsFailure(spec Spec) bool {
	expecter, may := spec.(FailureExpecter)
	return may && expecter.ExpectsFailure()
}

// Common holds the keys that every check has.
type Common struct {
	At     decode.At
	Type   string `toml:"type,required" doc:"The kind of check."`
	Node   string `toml:"node" doc:"The node to look at. The default is control, where paths are relative to /workspace."`
	Points int    `toml:"points" doc:"What the check is worth. The default is 1."`
	Title  string `toml:"title,translated" doc:"What the check asks, in place of the line that labctl would write."`
	Advice string `toml:"advice,translated" doc:"What to look at next. It is added to the message of a failure."`
	Secret bool   `toml:"secret" doc:"A failure does not say what was expected, because the learner is to find that."`
	Hidden bool   `toml:"hidden" doc:"Left out of a learner's copy, and concealed in reports that learners see."`

	Label    string  `toml:"label" doc:"A name by which requires can refer to this check. Several checks may share one."`
	Requires Strings `toml:"requires" doc:"Its points count only if these passed: labels, or step ids, each of which stands for that step's checks less its answers. In its own step, those with a requires are left out too."`

	spec Spec
}

// Describe implements Spec for every kind.
func (c *Common) Describe() string { return c.spec.Summary().String() }

// Base returns the keys that every check has.
func (c *Common) Base() *Common { return c }

// Decode reads a check's table. It returns nil if the table has no known type.
func Decode(at decode.At, raw any) Spec {
	table, _ := raw.(map[string]any)
	name, _ := table["type"].(string)
	kind, known := Table[name]
	if !known {
		names := slices.Sorted(maps.Keys(Table))
		if name == "" {
			at.Errorf("a check needs a type, one of %s.", strings.Join(names, ", "))
		} else {
			at.Key("type").Errorf("unknown check type %q: use one of %s.%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
		}
		return nil
	}
	spec := kind.New()
	*spec.Base() = Common{Node: wire.Control, Points: 1, spec: spec}
	decode.Into(at, raw, &spec)
	return spec
}

// Outline is what a check may refer to.
type Outline struct {
	Nodes      []string // control first
	Earlier    []string // the ids of the steps before the check's own
	HasCommand bool     // its step has run or script
	Network    bool     // the nodes reach each other
	Cloud      bool     // it has a practice account
}

// Node reports a name that is no node of the lab.
func (o Outline) Node(at decode.At, name string) {
	if !slices.Contains(o.Nodes, name) {
		at.Errorf("unknown node %q: the lab has %s.%s", name, strings.Join(o.Nodes, ", "), suggest.Hint(name, o.Nodes))
	}
}

// EarlierStep reports an id that is no earlier step.
func (o Outline) EarlierStep(at decode.At, id string) {
	if !slices.Contains(o.Earlier, id) {
		at.Errorf("unknown step %q: name a step that comes before this one.%s", id, suggest.Hint(id, o.Earlier))
	}
}

// Command reports a check that looks at its step's command, in a step that has none.
func (o Outline) Command(c *Common) {
	if !o.HasCommand {
		c.At.Errorf("the %s check looks at its step's command: give the step a run or a script.", c.Type)
	}
}
