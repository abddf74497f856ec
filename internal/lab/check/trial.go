package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/wire"
)

// trial runs the learner's work on a second input, which catches work that only repeats the expected result.
type trial struct {
	Common
	Before  []trialCommand     `toml:"before" doc:"Commands that set up the second input. Their failure is ignored."`
	Run     string             `toml:"run" doc:"The command to try, run by bash in /workspace. The default is the step's own run or script."`
	Checks  []trialCheck       `toml:"checks,required" doc:"Checks of any type but answer and trial, judged against that run. All must pass, and they have no points of their own."`
	Restore map[string]Strings `toml:"restore" doc:"For each node, paths that are put back afterwards as they were, so that later steps see nothing of the trial."`
	After   []trialCommand     `toml:"after" doc:"Commands that undo what restore cannot, such as a restart. Their failure is ignored."`
}

type trialCommand struct {
	Node string `toml:"node" doc:"Where it runs: as root on a node, or as the learner on control, which is the default."`
	Run  string `toml:"run,required" doc:"The bash command."`
}

type trialCheck struct{ Spec }

// Fill reads a check's table according to its type.
func (c *trialCheck) Fill(at decode.At, raw any) { c.Spec = Decode(at, raw) }

func (t *trial) Validate(lab Outline) {
	if t.Title == "" {
		t.At.Errorf("a trial needs a title, which tells the learner what their work must also do.")
	}
	if t.Run == "" {
		lab.Command(&t.Common)
	}
	if t.At.Key("node").Present() {
		t.At.Key("node").Errorf("a trial runs on control: put node on its checks and commands.")
	}
	if t.At.Key("checks").Present() && len(t.Checks) == 0 {
		t.At.Key("checks").Errorf("a trial needs at least one check.")
	}
	for key, commands := range map[string][]trialCommand{"before": t.Before, "after": t.After} {
		for i := range commands {
			if commands[i].Node == "" {
				commands[i].Node = wire.Control
			}
			lab.Node(t.At.Key(key).Index(i).Key("node"), commands[i].Node)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(t.Restore)) {
		at := t.At.Key("restore").Key(node)
		lab.Node(at, node)
		for _, name := range t.Restore[node] {
			if node != wire.Control && !strings.HasPrefix(name, "/") || slices.Contains([]string{"/", "/tmp", wire.Workspace}, resolve(name)) {
				at.Errorf("cannot restore %q: name a file or folder below /, /tmp or /workspace, starting with / unless it is on control.", name)
			}
		}
	}
	t.Checks = slices.DeleteFunc(t.Checks, func(c trialCheck) bool { return c.Spec == nil })
	lab.HasCommand = true
	for _, c := range t.Checks {
		t.validateCheck(c, lab)
	}
}

func (t *trial) validateCheck(c Spec, lab Outline) {
	common := c.Base()
	if common.Type == "answer" || common.Type == "trial" {
		common.At.Key("type").Errorf("a trial cannot hold a check of the type %s: make that a check of the step.", common.Type)
		return
	}
	for _, key := range []string{"points", "hidden", "label", "requires", "title"} {
		if common.At.Key(key).Present() {
			common.At.Key(key).Errorf("%s belongs on the trial, not on a check within it.", key)
		}
	}
	common.Secret = common.Secret || t.Secret
	lab.Node(common.At.Key("node"), common.Node)
	c.Validate(lab)
}

func (t *trial) Summary() message.Message { return t.At.Translated("title") }

func (*trial) ChangesNodes() bool { return true }

func (t *trial) NeedsBuiltin() bool {
	return slices.ContainsFunc(t.Checks, func(c trialCheck) bool { return NeedsBuiltin(c.Spec) })
}

func (t *trial) Watches() []string {
	var variables []string
	for _, c := range t.Checks {
		if watcher, watches := c.Spec.(Watcher); watches {
			variables = append(variables, watcher.Watches()...)
		}
	}
	return variables
}

// Observe passes on the moments of earlier steps. The inner checks' own moments are those of the trial's run.
func (t *trial) Observe(ctx context.Context, scene *Scene, at Moment) error {
	if at.Own {
		return nil
	}
	return t.show(ctx, scene, at)
}

func (t *trial) show(ctx context.Context, scene *Scene, at Moment) error {
	for _, c := range t.Checks {
		if observer, observes := c.Spec.(Observer); observes {
			if err := observer.Observe(ctx, scene, at); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trial) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	save, restore := t.backupCommands()
	if err := runAll(ctx, scene, slices.Concat(save, t.Before)); err != nil {
		return Verdict{}, err
	}
	verdict, err := t.try(ctx, *scene)
	if cleaning := runAll(ctx, scene, slices.Concat(restore, t.After)); cleaning != nil {
		return Verdict{}, cleaning
	}
	if err != nil || !verdict.failed() {
		return Verdict{Passed: err == nil}, err
	}
	lead := message.New("check-text.trial")
	if run := strings.TrimSpace(t.Run); run != "" && !t.Secret && !strings.Contains(run, "\n") {
		lead = message.New("check-text.trial-command").With("Command", run)
	}
	return verdict.saying(lead, verdict.Wording), nil
}

// try runs the command, and judges the inner checks in a scene whose step is that run.
func (t *trial) try(ctx context.Context, scene Scene) (verdict Verdict, err error) {
	if err := t.show(ctx, &scene, Moment{Step: trialStep, Own: true}); err != nil {
		return Verdict{}, err
	}
	scene.Rerun = scene.Command(t.Run)
	scene.Step, err = scene.Rerun(ctx)
	if err != nil {
		return Verdict{}, err
	}
	if refused := scene.Step.Unsupported(); refused != nil {
		return Verdict{}, &UnsupportedError{refused}
	}
	if cut := stopped(scene.Step, message.Message{}); cut.failed() {
		return cut, nil
	}
	if err := t.show(ctx, &scene, Moment{Step: trialStep, Own: true, After: true}); err != nil {
		return Verdict{}, err
	}
	for _, changing := range []bool{false, true} {
		for _, c := range t.Checks {
			if ChangesNodes(c.Spec) != changing {
				continue
			}
			verdict, err = c.Judge(ctx, &scene)
			if err != nil || verdict.failed() {
				return verdict.adding(c.Base().At.Translated("advice")), err
			}
		}
	}
	return Verdict{}, nil
}

// trialStep stands for a trial's run in a Moment. No step can have this id.
const trialStep = "(trial)"

func runAll(ctx context.Context, scene *Scene, commands []trialCommand) error {
	for _, command := range commands {
		if err := scene.Prepare(ctx, command.Node, command.Run); err != nil {
			return err
		}
	}
	return nil
}
