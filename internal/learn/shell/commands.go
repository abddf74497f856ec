package shell

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/term"
	"labctl/internal/lab/check"
	"labctl/internal/learn/lesson"
	"labctl/labs"
)

// command is something to type in the shell, with or without "labctl" before it.
type command struct {
	name, usage, does string
	run               func(*invocation, []string) error
}

func commands() []command {
	return []command{
		{"save", "[--yes]", "Make the commands tried the step's script, grade the step, and move on if it passes.", (*invocation).save},
		{"check", "[--verbose]", "Grade the step as save would, and write nothing.", (*invocation).check},
		{"answer", "[ID [TEXT]]", "Answer the step's questions, or one of them.", (*invocation).answer},
		{"edit", "FILE", "Open a file in your own editor: $VISUAL or $EDITOR, outside the nodes.", (*invocation).edit},
		{"guide", "[STEP]", "Show the step's part of the guide.", (*invocation).guide},
		{"hint", "", "Show one more hint.", (*invocation).hint},
		{"solution", "[STEP]", "Show a solution, as a diff against your files.", (*invocation).solution},
		{"restart", "[STEP]", "Get fresh nodes, as they stand before this step or another. Your files stay.", (*invocation).restart},
		{"next", "", "Move on without saving commands or passing.", (*invocation).next},
		{"help", "", "Show this.", (*invocation).help},
	}
}

func (v *invocation) help([]string) error {
	table := term.Table{Widths: []int{20}}
	for _, c := range commands() {
		v.Say("  "+v.Colour.Cyan(table.Cells(c.name + " " + c.usage)[0]), 2+table.Width(), c.does, nil)
	}
	v.Line("")
	v.Say("", 0, fmt.Sprintf("Edits under /workspace go to %s as you make them, and those made there come here. `exit` leaves.", v.Folder.Dir), nil)
	if nodes := v.Folder.Lab.NodeNames()[1:]; len(nodes) > 0 {
		v.Say("", 0, fmt.Sprintf("`ssh NODE` reaches %s. Only `ssh NODE COMMAND` can be saved: what you type inside a node is not.", strings.Join(nodes, ", ")), nil)
	}
	return nil
}

// flag reads the arguments of a command that has one flag and nothing else.
func flag(args []string, long, short string) (bool, error) {
	if len(args) > 1 || len(args) == 1 && args[0] != long && args[0] != short {
		return false, fmt.Errorf("here it takes only %s", long)
	}
	return len(args) == 1, nil
}

// stepNamed is the step in the arguments, as STEP or --step STEP, or else the shell's own.
func (v *invocation) stepNamed(args []string) (*labs.Step, error) {
	switch id := strings.TrimLeft(strings.TrimPrefix(strings.Join(args, " "), "--step"), " ="); {
	case id != "":
		return v.Folder.Step(id)
	case v.step == nil:
		return nil, errors.New("the last step is behind you: name one, as in `restart " + v.Folder.Lab.Steps[0].ID + "`")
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
		return errors.New("`restart STEP` goes to any step")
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
		if err := v.journal.save(v.Page, v.step, ask); err != nil {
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
		v.live.checker.Discard(v.stage.ctx, replay)
		if err != nil && v.step != nil {
			v.Note("\nPut that right and `save` again. `hint` helps, `restart` gives fresh nodes, and `next` moves on regardless.")
		}
		return err
	}
	next, err := v.live.enter(v.ctx, replay)
	if err == nil {
		v.moveTo(next)
	}
	return err
}

func (v *invocation) check(args []string) error {
	verbose, err := flag(args, "--verbose", "-v")
	if err != nil {
		return err
	}
	if err := v.finishLine(0); err != nil {
		return err
	}
	submission, err := v.Folder.Submission()
	if err != nil {
		return err
	}
	if commands := chosen(v.journal.propose()); len(commands) > 0 {
		submission.Files = maps.Clone(submission.Files)
		submission.Files[v.journal.scriptName(v.step)] = labs.File{Data: compose(nil, commands)}
		v.Note("Grading with the commands that you have tried, which are not saved yet.")
	}
	replay, err := v.grade(submission, verbose)
	if replay != nil {
		v.live.checker.Discard(v.stage.ctx, replay)
	}
	if err == nil && v.step != nil {
		v.Note("`save` moves on.")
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
			v.Say("\n", 0, fmt.Sprintf("The earlier step %s no longer passes: it is replayed with your files as they are now.", now.ID), v.Colour.Yellow)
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
	score, most := graded.Points()
	switch graded.Status {
	case grader.Passed:
		v.Line("%s", v.Colour.Green(v.Colour.Bold(fmt.Sprintf("✓ %s passed: %d of %s", graded.ID, score, term.Plural(most, "point")))))
		return replay, nil
	case grader.Error:
		v.Line("%s", v.Colour.Yellow("Could not grade "+graded.ID+". This says nothing about your work."))
	default:
		v.Line("%s", v.Colour.Bold(fmt.Sprintf("%s has %d of %s so far.", graded.ID, score, term.Plural(most, "point"))))
	}
	return replay, errNotPassed
}
