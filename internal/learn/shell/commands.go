package shell

import (
	"strings"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/lab/check"
	"labctl/internal/learn/lesson"
	"labctl/labs"
)

// command is something to type in the shell, with or without "labctl" before it.
type command struct {
	name, usage string
	does        message.Message
	run         func(*invocation, []string) error
}

func commands() []command {
	return []command{
		{"save", "[--yes]", message.New("shell-help.save"), (*invocation).save},
		{"check", "[--verbose]", message.New("shell-help.check"), (*invocation).check},
		{"answer", "[ID [TEXT]]", message.New("shell-help.answer"), (*invocation).answer},
		{"edit", "FILE", message.New("shell-help.edit"), (*invocation).edit},
		{"keep", "FILE...", message.New("shell-help.keep"), (*invocation).keep},
		{"restore", "FILE...", message.New("shell-help.restore"), (*invocation).restore},
		{"guide", "[STEP]", message.New("shell-help.guide"), (*invocation).guide},
		{"hint", "", message.New("shell-help.hint"), (*invocation).hint},
		{"solution", "[STEP]", message.New("shell-help.solution"), (*invocation).solution},
		{"restart", "[STEP]", message.New("shell-help.restart"), (*invocation).restart},
		{"next", "", message.New("shell-help.next"), (*invocation).next},
		{"help", "", message.New("shell-help.help"), (*invocation).help},
	}
}

func (v *invocation) help([]string) error {
	table := term.Table{Widths: []int{20}}
	for _, c := range commands() {
		v.Say("  "+v.Colour.Cyan(table.Cells(c.name + " " + c.usage)[0]), 2+table.Width(), v.Text(c.does), nil)
	}
	v.Line("")
	v.Tell(message.New("shell-help.edits").With("Dir", v.Folder.Dir), nil)
	if nodes := v.Folder.Lab.NodeNames()[1:]; len(nodes) > 0 {
		v.Tell(message.New("shell-help.ssh").With("Nodes", strings.Join(nodes, ", ")), nil)
	}
	return nil
}

func usage(form string) error { return message.New("shell.usage").With("Form", form) }

// flag reads the arguments of a command that has one flag and nothing else.
func flag(args []string, long, short string) (bool, error) {
	if len(args) > 1 || len(args) == 1 && args[0] != long && args[0] != short {
		return false, message.New("shell.only-flag").With("Flag", long)
	}
	return len(args) == 1, nil
}

// stepNamed is the step in the arguments, as STEP or --step STEP, or else the shell's own.
func (v *invocation) stepNamed(args []string) (*labs.Step, error) {
	switch id := strings.TrimLeft(strings.TrimPrefix(strings.Join(args, " "), "--step"), " ="); {
	case id != "":
		return v.Folder.Step(id)
	case v.step == nil:
		return nil, message.New("shell.name-a-step").With("Step", v.Folder.Lab.Steps[0].ID)
	}
	return v.step, nil
}

func (v *invocation) guide(args []string) error {
	step, err := v.stepNamed(args)
	if err == nil {
		v.Guide(step)
	}
	return err
}

func (v *invocation) hint(args []string) error {
	step, err := v.stepNamed(args)
	if err != nil {
		return err
	}
	return v.NextHint(step, "`hint`")
}

func (v *invocation) solution(args []string) error {
	step, err := v.stepNamed(args)
	if err != nil {
		return err
	}
	return v.Solution(step)
}

func (v *invocation) restart(args []string) error {
	step, err := v.stepNamed(args)
	if err != nil {
		return err
	}
	return v.goBefore(step)
}

func (v *invocation) next(args []string) error {
	if len(args) > 0 || v.step == nil {
		return message.New("shell.restart-goes")
	}
	if index := v.Folder.Index(v.step) + 1; index < len(v.Folder.Lab.Steps) {
		return v.goBefore(&v.Folder.Lab.Steps[index])
	}
	return v.goBefore(nil)
}

func (v *invocation) goBefore(step *labs.Step) error {
	if err := v.finishLine(0); err != nil {
		return err
	}
	next, err := v.live.stageBefore(v.ctx, step)
	if err == nil {
		v.moveTo(next)
	}
	return err
}

func (v *invocation) save(args []string) error {
	unasked, err := flag(args, "--yes", "-y")
	if err != nil {
		return err
	}
	if err := v.finishLine(0); err != nil {
		return err
	}
	ask := v.asker()
	if unasked {
		ask = nil
	}
	if v.step != nil {
		if err := v.saving().run(ask); err != nil {
			return err
		}
		if err := v.askQuestions(ask); err != nil {
			return err
		}
	}
	submission, err := v.Folder.Submission()
	if err != nil {
		return err
	}
	replay, err := v.grade(submission, false)
	if replay == nil {
		return err
	}
	v.Folder.Record(replay.Result())
	if err != nil || v.step == nil {
		v.live.currentChecker().Discard(v.stage.ctx, replay)
		if err != nil && v.step != nil {
			v.Line("")
			v.Note(message.New("shell.save-again"))
		}
		return err
	}
	next, err := v.live.enter(v.ctx, replay)
	if err == nil {
		v.moveTo(next)
	}
	return err
}

func (v *invocation) saving() *saving {
	return &saving{Page: v.Page, journal: v.journal, grade: func(submission grader.Submission) grader.Result {
		return v.live.currentChecker().Try(v.ctx, submission, nil)
	}}
}

func (v *invocation) check(args []string) error {
	verbose, err := flag(args, "--verbose", "-v")
	if err != nil {
		return err
	}
	if err := v.finishLine(0); err != nil {
		return err
	}
	saving := v.saving()
	candidates, err := saving.propose()
	if err != nil {
		return err
	}
	submission, err := v.Folder.Submission()
	if commands := chosen(candidates); len(commands) > 0 {
		submission, err = saving.with(compose(nil, commands))
		v.Note(message.New("shell.grading-unsaved"))
	}
	if err != nil {
		return err
	}
	replay, err := v.grade(submission, verbose)
	if replay != nil {
		v.live.currentChecker().Discard(v.stage.ctx, replay)
	}
	if err == nil && v.step != nil {
		v.Note(message.New("shell.save-moves-on"))
	}
	return err
}

// grade replays up to and with the shell's step on fresh nodes, and shows how that step did.
// The error is errNotPassed if it, or an earlier step that passed until now, did not pass.
func (v *invocation) grade(submission grader.Submission, verbose bool) (*grader.Replay, error) {
	index := v.Folder.Index(v.step)
	replay, err := v.live.replay(v.ctx, submission, min(index+1, len(v.Folder.Lab.Steps)))
	if err != nil {
		return nil, err
	}
	result := report.Conceal(replay.Result())
	if v.step == nil {
		if v.Grade(result, lesson.Detail{Verbose: verbose}); result.Status != grader.Passed {
			err = errNotPassed
		}
		return replay, err
	}
	for i, before := range v.earlier.Steps {
		if now := result.Steps[i]; before.Status == grader.Passed && now.Status != grader.Passed {
			v.Line("")
			v.Tell(message.New("shell.earlier-broke").With("Step", now.ID), v.Colour.Yellow)
			v.Verdict(now, false)
			return replay, errNotPassed
		}
	}
	graded, sheet := result.Steps[index], v.Folder.Answers()
	v.wrong.Clear()
	for i, c := range v.step.Checks {
		if question, asks := check.QuestionOf(c.Spec); asks && graded.Checks[i].Status == grader.Failed && !lesson.RunMatters(graded) {
			v.wrong.Store(question.ID, sheet[question.ID].Text)
		}
	}
	if verbose || graded.Status != grader.Passed && lesson.RunMatters(graded) {
		v.Run(graded, verbose)
	}
	v.Verdict(graded, verbose)
	points := lesson.Points(graded.Points())
	switch graded.Status {
	case grader.Passed:
		v.Line("%s", v.Colour.Green(v.Colour.Bold("✓ "+v.Text(message.New("shell.step-passed").With("Step", graded.ID).WithMessage("Points", points)))))
		return replay, nil
	case grader.Error:
		v.Tell(message.New("shell.step-not-graded").With("Step", graded.ID), v.Colour.Yellow)
	default:
		v.Tell(message.New("shell.step-so-far").With("Step", graded.ID).WithMessage("Points", points), v.Colour.Bold)
	}
	return replay, errNotPassed
}
