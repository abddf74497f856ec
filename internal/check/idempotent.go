package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"labctl/internal/event"
	"labctl/internal/glob"
	"labctl/internal/remote"
	"labctl/internal/wire"
)

type idempotent struct {
	Common
	Nodes  []string `toml:"nodes" doc:"The nodes on which a task must run and no file may change. The default is node if given, else all that the lab declares."`
	Ignore []string `toml:"ignore" doc:"Globs of paths that may change."`
	Rerun  bool     `toml:"rerun" doc:"Run the step's command once more, after the other checks, and judge that run."`
}

// enginesOwn are the temporary files of Ansible itself.
var enginesOwn = []string{".ansible/", ".ansible_async/"}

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
		if c.Nodes = lab.Nodes[1:]; len(c.Nodes) == 0 || c.At.Key("node").Present() {
			c.Nodes = []string{c.Node}
		}
	}
	c.Nodes = slices.Compact(slices.Sorted(slices.Values(c.Nodes)))
}

func (c *idempotent) Disturbs() bool { return c.Rerun }

func (c *idempotent) Describe() string { return "a second run changes nothing" }

func (c *idempotent) markName() string { return fmt.Sprintf("idempotent %p", c) }

func (c *idempotent) mark(ctx context.Context, scene *Scene) error {
	var group errgroup.Group
	for _, node := range c.Nodes {
		group.Go(func() error {
			_, err := remote.Ask(ctx, scene.Nodes.Node(node), wire.Mark, c.markName())
			return err
		})
	}
	return group.Wait()
}

// changes lists, for each of Nodes, the files that differ from the mark and count.
func (c *idempotent) changes(ctx context.Context, scene *Scene) ([][]wire.Change, error) {
	changes := make([][]wire.Change, len(c.Nodes))
	var group errgroup.Group
	for i, node := range c.Nodes {
		group.Go(func() error {
			all, err := remote.Ask(ctx, scene.Nodes.Node(node), wire.Changes, c.markName())
			changes[i] = slices.DeleteFunc(all, func(change wire.Change) bool {
				inWorkspace, _ := strings.CutPrefix(change.After.Path, wire.Workspace+"/")
				return glob.Any(c.Ignore, change.After.Path) || glob.Any(c.Ignore, inWorkspace) || glob.Any(enginesOwn, change.After.Path)
			})
			return err
		})
	}
	return changes, group.Wait()
}

// Observe compares straight after the command, before another check's command can write anything.
func (c *idempotent) Observe(ctx context.Context, scene *Scene, at Moment) (err error) {
	switch {
	case !at.Own || c.Rerun:
	case at.After:
		scene.Memory[c], err = c.changes(ctx, scene)
	default:
		err = c.mark(ctx, scene)
	}
	return err
}

func (c *idempotent) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	second := scene.Step
	changes, _ := scene.Memory[c].([][]wire.Change)
	if c.Rerun {
		err := c.mark(ctx, scene)
		if err == nil {
			second, err = scene.Rerun(ctx)
		}
		if err == nil {
			changes, err = c.changes(ctx, scene)
		}
		if err != nil {
			return Verdict{}, err
		}
		if second.Stopped != "" {
			return fail("The second run did not finish. %s", second.Stopped)
		}
	}
	if _, playbook := second.LastPlaybook(); playbook == nil && slices.ContainsFunc(second.Runs, ranTofu) {
		return judgeEmptyPlan(second), nil
	}
	if verdict := c.judgePlaybook(second); !verdict.Passed {
		return verdict, nil
	}
	for i, node := range c.Nodes {
		if len(changes[i]) > 0 {
			return hiddenChange(second, node, changes[i]), nil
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
	for _, run := range second.Runs {
		if cause := CauseOf(run); cause != nil {
			return Verdict{Message: "The second run failed. " + cause.Message, At: cause.At}
		}
	}
	if second.Code != 0 {
		return Verdict{Message: fmt.Sprintf("The second run exited with %d. Its output says why.", second.Code)}
	}
	for _, node := range c.Nodes {
		acted := func(t *event.Task) bool {
			return t.RanOn == node && (t.Outcome == event.OK || t.Outcome == event.Changed) && !slices.Contains([]string{"setup", "gather_facts", "ping"}, t.Module)
		}
		if !slices.ContainsFunc(tasks, acted) {
			return NothingRan(node, cmp.Or(last, &event.Recap{}))
		}
		if !slices.ContainsFunc(tasks, func(t *event.Task) bool { return acted(t) && !t.CheckMode }) {
			return Verdict{Message: fmt.Sprintf("On %s every task ran in check mode, which only predicts. A second run must be a real one.", node)}
		}
	}
	var names []string
	var first *event.Task
	for _, t := range tasks {
		if t.Outcome == event.Changed && !slices.Contains(names, fmt.Sprintf("%q", t.Name)) {
			names, first = append(names, fmt.Sprintf("%q", t.Name)), cmp.Or(first, t)
		}
	}
	if first == nil {
		return Verdict{Passed: true}
	}
	message := fmt.Sprintf("The second run should report changed=0, but %s was changed on %s. %s", names[0], cmp.Or(nodeOf(first.Host, first.Node), first.Host), whyChanged(first))
	if len(names) > 1 {
		message += " Also changed: " + some(names[1:]) + "."
	}
	return Verdict{Message: message, At: first.At}
}

func whyChanged(t *event.Task) string {
	switch {
	case t.Overridden:
		return "Its changed_when is true again."
	case t.Command != "":
		return fmt.Sprintf("The %s module cannot know whether its command changed anything, so it always says changed. Is there a module that describes this state?", t.Module)
	case t.Module == "template":
		return "What it renders differs from the file on the node: does the template hold a value that changes each time, or does another task edit the same file? Run it with --diff."
	}
	return "It found a difference again: does it ask for something new each time, or does another task undo its work? Run it with --diff."
}

// hiddenChange explains files that changed in a run that reported nothing.
func hiddenChange(second *event.Transcript, node string, changes []wire.Change) Verdict {
	var lines []string
	for _, change := range changes {
		lines = append(lines, change.After.Path+" "+describeChange(change))
	}
	verdict := Verdict{Message: fmt.Sprintf("The second run reported changed=0, but on %s, %s.", node, some(lines))}
	// The likeliest writer is a task that overrides its report, and above all one that names the file.
	var writer *event.Task
	for _, t := range second.Tasks() {
		if t.RanOn != node || !t.Overridden || !t.ModuleChanged {
			continue
		}
		if name := changes[0].After.Path; manages(t, name) || strings.Contains(t.Command, path.Base(name)) {
			writer = t
			break
		}
		writer = cmp.Or(writer, t)
	}
	if writer != nil {
		verdict.At = writer.At
		verdict.Message += fmt.Sprintf(" The task %q has a changed_when, which hides a change and does not prevent it.", writer.Name)
	}
	return verdict
}
