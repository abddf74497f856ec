package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"labctl/internal/base/glob"
	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type idempotent struct {
	Common
	Nodes  []string `toml:"nodes" doc:"The nodes on which a task must run and no file may change. The default is node if given, else all that the lab declares."`
	Ignore []string `toml:"ignore" doc:"Globs of paths that may change, and of the pid files or units of services that may restart."`
	Rerun  bool     `toml:"rerun" doc:"Run the step's command once more, after the other checks, and judge that run."`
}

// ansibleTempFiles are the temporary files of Ansible itself.
var ansibleTempFiles = []string{".ansible/", ".ansible_async/"}

func (c *idempotent) Validate(lab Outline) {
	lab.Command(&c.Common)
	for i, node := range c.Nodes {
		lab.Node(c.At.Key("nodes").Index(i), node)
	}
	for i, pattern := range c.Ignore {
		if !glob.Valid(pattern) {
			c.At.Key("ignore").Index(i).Errorf("bad glob %q: close its brackets, or escape them with a backslash.", pattern)
		}
	}
	if len(c.Nodes) == 0 {
		c.Nodes = lab.Nodes[1:]
		if len(c.Nodes) == 0 || c.At.Key("node").Present() {
			c.Nodes = []string{c.Node}
		}
	}
	c.Nodes = slices.Compact(slices.Sorted(slices.Values(c.Nodes)))
}

func (c *idempotent) ChangesNodes() bool { return c.Rerun }

func (c *idempotent) Summary() message.Message { return message.New("check-title.idempotent") }

func (c *idempotent) markName() string { return fmt.Sprintf("idempotent %p", c) }

// mark remembers the files and processes of each of Nodes.
func (c *idempotent) mark(ctx context.Context, scene *Scene) error {
	nodes := make([]runEffects, len(c.Nodes))
	scene.Memory[c] = nodes
	var group errgroup.Group
	for i, node := range c.Nodes {
		group.Go(func() error {
			// Processes are listed before the files here, and after them in compare. That way every byte
			// that a file gains in between is also in its writer's count.
			activity, err := scene.census(ctx, node)
			if err != nil {
				return err
			}
			nodes[i].before, nodes[i].unitsBefore = activity.Processes, activity.Services
			_, err = remote.Ask(ctx, scene.Nodes.Node(node), wire.Mark, c.markName())
			return err
		})
	}
	return group.Wait()
}

// compare adds to the mark what has become of each node.
func (c *idempotent) compare(ctx context.Context, scene *Scene) error {
	nodes, _ := scene.Memory[c].([]runEffects)
	var group errgroup.Group
	for i := range nodes {
		group.Go(func() (err error) {
			nodes[i].files, err = remote.Ask(ctx, scene.Nodes.Node(c.Nodes[i]), wire.Changes, c.markName())
			if err != nil {
				return err
			}
			activity, err := scene.census(ctx, c.Nodes[i])
			nodes[i].after, nodes[i].unitsAfter = activity.Processes, activity.Services
			return err
		})
	}
	return group.Wait()
}

// changedFiles lists the changed files that count against a run.
func (c *idempotent) changedFiles(second *event.Transcript, node string, seen runEffects) []wire.Change {
	return slices.DeleteFunc(slices.Clone(seen.files), func(change wire.Change) bool {
		name := change.After.Path
		inWorkspace, _ := strings.CutPrefix(name, wire.Workspace+"/")
		return glob.Any(c.Ignore, name) || glob.Any(c.Ignore, inWorkspace) || glob.Any(ansibleTempFiles, name) || isPackageCache(change) ||
			seen.unitsAfter != nil && glob.Any(systemsOwnFiles, name) ||
			seen.byService(change) && !writtenByTask(second, node, name)
	})
}

// Observe compares straight after the command, before another check's command can write anything.
func (c *idempotent) Observe(ctx context.Context, scene *Scene, at Moment) (err error) {
	switch {
	case !at.Own || c.Rerun:
	case at.After:
		err = c.compare(ctx, scene)
	default:
		err = c.mark(ctx, scene)
	}
	return err
}

func (c *idempotent) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	second := scene.Step
	if c.Rerun {
		err := c.mark(ctx, scene)
		if err == nil {
			second, err = scene.Rerun(ctx)
		}
		if err == nil {
			err = c.compare(ctx, scene)
		}
		if err != nil {
			return Verdict{}, err
		}
		if refused := second.Unsupported(); refused != nil {
			return Verdict{}, &UnsupportedError{refused}
		}
		if second.Stopped != "" {
			return stopped(second, message.New("check-idempotent.unfinished")), nil
		}
	}
	if _, playbook := second.LastPlaybook(); playbook == nil && slices.ContainsFunc(second.Runs, RanTofu) {
		return judgeEmptyPlan(second).orPass()
	}
	if verdict := c.judgePlaybook(second); verdict.failed() {
		return verdict, nil
	}
	nodes, _ := scene.Memory[c].([]runEffects)
	for i, seen := range nodes {
		if lines := seen.serviceChanges(c.Ignore); len(lines) > 0 {
			return hiddenRestart(second, c.Nodes[i], lines), nil
		}
		if changes := c.changedFiles(second, c.Nodes[i], seen); len(changes) > 0 {
			return hiddenChange(second, c.Nodes[i], changes), nil
		}
	}
	return pass()
}

// judgePlaybook goes by what the engine reported.
func (c *idempotent) judgePlaybook(second *event.Transcript) Verdict {
	_, last := second.LastPlaybook()
	tasks := second.Tasks()
	if last == nil && len(tasks) == 0 {
		return noPlaybook(second)
	}
	if cause := secondRunFailure(second); cause.failed() {
		return cause
	}
	if second.Code != 0 {
		return failure(ReasonExitStatus, message.New("check-idempotent.exit").WithInt("Code", second.Code))
	}
	for _, node := range c.Nodes {
		acted := func(t *event.Task) bool {
			return t.RanOn == node && (t.Outcome == event.OK || t.Outcome == event.Changed) && !slices.Contains([]string{"setup", "gather_facts", "ping"}, t.Module)
		}
		if !slices.ContainsFunc(tasks, acted) {
			return NothingRan(node, cmp.Or(last, &event.Recap{}))
		}
		if !slices.ContainsFunc(tasks, func(t *event.Task) bool { return acted(t) && !t.CheckMode }) {
			return failure(ReasonWrongRunMode, message.New("check-idempotent.check-mode").With("Node", node))
		}
	}
	return judgeReportedChanges(withoutLooks(second))
}

// withoutLooks returns a step's tasks, less ad hoc commands such as `ansible web -a "cat FILE"` beside a playbook.
// They always say changed; if one really changes a node, the comparison of its files shows that.
func withoutLooks(step *event.Transcript) (tasks []*event.Task) {
	for _, run := range step.Runs {
		for _, t := range run.Tasks() {
			if t.Command == "" || !step.IsAside(run) {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}

func secondRunFailure(second *event.Transcript) Verdict {
	for _, run := range second.Runs {
		if cause := CauseOf(run); cause.failed() {
			return cause.saying(message.New("check-idempotent.failed"), cause.Wording)
		}
	}
	return Verdict{}
}

func judgeReportedChanges(tasks []*event.Task) Verdict {
	var changed []string
	var first *event.Task
	for _, t := range tasks {
		if t.Outcome == event.Changed && !slices.Contains(changed, quote(t.Name)) {
			changed, first = append(changed, quote(t.Name)), cmp.Or(first, t)
		}
	}
	if first == nil {
		return Verdict{}
	}
	sentence := message.New("check-idempotent.changed").With("Task", changed[0]).With("Host", cmp.Or(nodeOf(first.Host, first.Node), first.Host))
	verdict := failure(ReasonNotIdempotent, sentence, whyChanged(first)).at(first.At)
	if len(changed) > 1 {
		return verdict.adding(message.New("check-idempotent.also-changed").WithMessage("Tasks", names(changed[1:])))
	}
	return verdict
}

func whyChanged(t *event.Task) message.Message {
	switch {
	case t.Overridden:
		return message.New("check-idempotent.why-changed-when")
	case t.Command != "":
		return message.New("check-idempotent.why-command").With("Module", t.Module)
	case isServiceModule(t.Module):
		return message.New("check-idempotent.why-service")
	case t.Module == "apt" || t.Module == "package":
		return message.New("check-idempotent.why-package")
	case t.Module == "template":
		return message.New("check-idempotent.why-template")
	}
	return message.New("check-idempotent.why-other")
}

// hiddenChange explains files that changed in a run that reported nothing.
func hiddenChange(second *event.Transcript, node string, changes []wire.Change) Verdict {
	var lines []message.Message
	for _, change := range changes {
		lines = append(lines, describeChange(change.After.Path, change))
	}
	name := changes[0].After.Path
	return hidden(second, node, lines, func(t *event.Task) bool { return manages(t, name) || strings.Contains(t.Command, path.Base(name)) })
}
