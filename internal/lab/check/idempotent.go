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
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type idempotent struct {
	Common
	Nodes  []string `toml:"nodes" doc:"The nodes on which a task must run and no file may change. The default is node if given, else all that the lab declares."`
	Ignore []string `toml:"ignore" doc:"Globs of paths that may change, and of the pid files of services that may restart."`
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

func (c *idempotent) Describe() string { return "a second run changes nothing" }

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
			nodes[i].before = activity.Processes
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
			nodes[i].after = activity.Processes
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
	case isServiceModule(t.Module):
		return "restarted and reloaded are actions, which happen whenever the task runs: they belong in a handler. If it says started, does the service stay up?"
	case t.Module == "apt" || t.Module == "package":
		return "Does it ask for a version that moves, or does another task undo it? A task that only updates the cache says changed too, unless it has a cache_valid_time."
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
	name := changes[0].After.Path
	return hidden(second, node, lines, func(t *event.Task) bool { return manages(t, name) || strings.Contains(t.Command, path.Base(name)) })
}
