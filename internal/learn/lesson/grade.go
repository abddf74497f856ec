package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
	"labctl/labs"
)

const (
	failuresShown = 3  // the first few are enough to go on with
	outputShown   = 20 // lines from the end, where the tools sum up
)

// Unfinished is the place of the first step that did not pass, or -1.
func Unfinished(result grader.Result) int {
	return slices.IndexFunc(result.Steps, func(step grader.StepResult) bool { return step.Status != grader.Passed })
}

// Detail says how much of a grade to show.
type Detail struct {
	Verbose bool       // every step, with all its output and checks
	Step    *labs.Step // in place of the first unfinished one
	// WithRealTools is the command to offer when the built-in engine refuses something.
	WithRealTools string
}

// Grade prints the progress through the steps, and then the first unfinished one: its guide, commands and
// output, and why it failed. That comes last, where the eye is.
func (p Page) Grade(result grader.Result, detail Detail) {
	result = report.Conceal(result)
	focus := Unfinished(result)
	if detail.Step != nil {
		focus = p.Folder.Index(detail.Step)
	}
	p.Line("%s", p.Colour.Bold(term.Line(p.Folder.Lab.Title)))
	if result.Message != "" && !slices.ContainsFunc(result.Steps, func(step grader.StepResult) bool { return step.Message != result.Message }) {
		p.Line("")
		p.Say(p.mark(result.Status)+" ", 2, result.Message, nil) // no step got as far as running
		p.Score(result)
		p.offerRealTools(result, detail.WithRealTools)
		return
	}
	p.steps(result, focus)
	for i, graded := range result.Steps {
		step := &p.Folder.Lab.Steps[i]
		switch {
		case i == focus:
			p.Guide(step)
		case detail.Verbose:
			p.stepHeading(step)
		case i == focus-1 || focus < 0 && i == len(result.Steps)-1:
			p.recall(step, graded)
			continue
		default:
			continue
		}
		p.Run(graded, detail.Verbose)
		p.Verdict(graded, detail.Verbose)
	}
	if result.Status == grader.Passed {
		p.Closing()
	}
	p.Score(result)
	p.offerRealTools(result, detail.WithRealTools)
}

func (p Page) offerRealTools(result grader.Result, command string) {
	if command != "" && slices.ContainsFunc(result.Steps, wasRefused) {
		p.Note(message.New("lesson.try-real-tools"))
		p.Line("  %s", p.Colour.Bold(term.Line(command)))
	}
}

func wasRefused(step grader.StepResult) bool {
	return step.Reason == check.ReasonUnsupported ||
		slices.ContainsFunc(step.Checks, func(c grader.CheckResult) bool { return c.Reason == check.ReasonUnsupported })
}

// recall shows what the answers of the step just passed have earned, which the learner has had no chance to read.
func (p Page) recall(step *labs.Step, graded grader.StepResult) {
	if graded.Status == grader.Passed && slices.ContainsFunc(graded.Checks, explains) {
		p.stepHeading(step)
		p.Verdict(graded, false)
	}
}

func explains(c grader.CheckResult) bool {
	return c.Type == "answer" && c.Status == grader.Passed && c.Message != ""
}

func (p Page) steps(result grader.Result, focus int) {
	table := term.Table{Widths: []int{0, 0, len("10/10")}, Right: []int{2}}
	for _, step := range result.Steps {
		table.Measure(step.ID, term.Line(step.Title))
	}
	table.Fit(p.width()-5, 1, 10)
	p.Line("")
	for i, step := range result.Steps {
		score, most := step.Points()
		line := table.Row(step.ID, term.Line(step.Title), fmt.Sprintf("%d/%d", score, most))
		switch {
		case i == focus:
			p.Line("  %s %s", p.mark(step.Status), p.Colour.Bold(line))
		case step.Status == grader.Passed || step.Status == grader.Error || i <= Unfinished(result):
			p.Line("  %s %s", p.mark(step.Status), line)
		default: // not yet reached, so no failure
			p.Line("  %s", p.Colour.Dim("· "+line))
		}
	}
}

func (p Page) mark(status grader.Status) string {
	switch status {
	case grader.Passed:
		return p.Colour.Green("✓")
	case grader.Failed:
		return p.Colour.Red("✗")
	case grader.Blocked:
		return p.Colour.Dim("–")
	}
	return p.Colour.Yellow("?")
}

// Run prints a step's commands and their output: all of it, or its end.
func (p Page) Run(step grader.StepResult, whole bool) {
	if step.Command == "" {
		return
	}
	p.Line("")
	for line := range strings.Lines(term.Safe(step.Command)) {
		if line = strings.TrimRight(line, "\n"); line != "" && line[0] != '#' {
			p.Line("%s", p.Colour.Cyan("$ "+line))
		}
	}
	lines := strings.Split(strings.Trim(term.Transcript(step.Output), "\n"), "\n")
	if !whole {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
		if over := len(lines) - outputShown; over > 1 {
			lines = append([]string{p.Colour.Dim(p.Text(message.New("lesson.lines-left-out").Count(over)))}, lines[over:]...)
		}
	}
	for _, line := range lines {
		if trimmed := strings.TrimRight(line, "*"); len(line) > p.width()-2 && strings.HasSuffix(line, "***") {
			line = line[:max(len(trimmed), p.width()-2)] // Ansible's banners would wrap
		}
		if step.Output != "" {
			p.Line("%s", strings.TrimRight(p.Colour.Dim("│")+" "+line, " "))
		}
	}
}

// Verdict prints what a step's answers earned, and why it failed. One cause is told once.
func (p Page) Verdict(step grader.StepResult, verbose bool) {
	p.Line("")
	lab := p.Folder.Lab.Step(step.ID)
	var failures, unanswered []string
	var hidden int
	for i, c := range step.Checks {
		id, kind := question(lab, i).ID, question(lab, i).Kind
		switch text := at(c.File, c.Line, c.Message); {
		case verbose:
			p.Say(p.mark(c.Status)+" ", 2, cmp.Or(c.Title, c.Type), nil)
			if c.Message != "" && c.Message != step.Message {
				p.Say("  ", 2, text, p.Colour.Dim)
			}
		case explains(c) && (kind != check.Prediction || outcomeKnown(lab, step)):
			p.Say(p.mark(grader.Passed)+" ", 2, id+": "+c.Message, nil)
		case c.Status == grader.Passed || step.Message != "":
		case c.Hidden:
			hidden += c.MaxScore
		case id != "" && c.Reason == grader.ReasonUnanswered:
			unanswered = append(unanswered, id)
		case !slices.Contains(failures, text):
			failures = append(failures, cmp.Or(text, c.Title))
		}
	}
	if step.Message != "" {
		failures = []string{at(step.File, step.Line, step.Message)}
	}
	for _, failure := range failures[:min(len(failures), failuresShown)] {
		p.Say(p.mark(step.Status)+" ", 2, failure, nil)
	}
	if more := len(failures) - failuresShown; more > 0 {
		p.Say("  ", 2, p.Text(message.New("lesson.more-failures").Count(more)), p.Colour.Dim)
	}
	if hidden > 0 {
		p.Say(p.mark(grader.Failed)+" ", 2, p.Text(message.New("lesson.hidden-failed").Count(hidden)), nil)
	}
	if len(unanswered) > 0 {
		p.Say(p.Colour.Yellow("…")+" ", 2, p.Text(message.New("lesson.unanswered").With("File", answers.FileName).With("Questions", strings.Join(unanswered, ", "))), nil)
	}
}

// question is what a step's check asks, or else blank.
func question(step *labs.Step, index int) check.Question {
	asked, _ := check.QuestionOf(step.Checks[index].Spec)
	return asked
}

// outcomeKnown reports whether predictions can be shown beside their outcome: not while the work is
// unfinished, nor while that would give away a measurement.
func outcomeKnown(step *labs.Step, graded grader.StepResult) bool {
	for i, c := range graded.Checks {
		if kind := question(step, i).Kind; c.Status != grader.Passed && kind != check.Quiz && kind != check.Prediction {
			return false
		}
	}
	return true
}

// at puts a file and line before a message, unless it starts with them.
func at(file string, line int, text string) string {
	place := file
	if line > 0 {
		place = fmt.Sprintf("%s:%d", file, line)
	}
	if file == "" || strings.HasPrefix(text, place) || line == 0 && strings.Contains(text, file) {
		return text
	}
	return place + ": " + text
}

// Score prints a bar with a cell for each step, and the points.
func (p Page) Score(result grader.Result) {
	p.Line("")
	for _, note := range result.Notes {
		p.Note(message.New("lesson.note").With("Note", note))
	}
	if result.Status == grader.Error {
		p.Tell(message.New("lesson.not-graded"), p.Colour.Yellow)
		if i := Unfinished(result); i >= 0 && result.Steps[i].Message != result.Message {
			p.Say("", 0, result.Message, nil)
		}
		return
	}
	var bar strings.Builder
	passed, steps := 0, len(p.Folder.Lab.Steps)
	cell := max(min(24/steps, 4), 1)
	for i := range steps {
		if i < len(result.Steps) && result.Steps[i].Status == grader.Passed {
			passed++
			bar.WriteString(p.Colour.Green(strings.Repeat("█", cell)))
		} else {
			bar.WriteString(p.Colour.Dim(strings.Repeat("░", cell)))
		}
	}
	standing := message.New("lesson.standing")
	if result.Status == grader.Passed {
		standing = message.New("lesson.done")
	}
	line := p.Text(standing.WithMessage("Steps", message.New("lesson.steps").WithInt("Passed", passed).Count(steps)).
		WithMessage("Points", Points(result.Score, result.MaxScore)))
	if result.Status == grader.Passed {
		line = p.Colour.Green(line)
	}
	p.Line("%s  %s", bar.String(), p.Colour.Bold(line))
}

// Points says a score, as in "3 of 6 points".
func Points(score, most int) message.Message {
	return message.New("lesson.points").WithInt("Score", score).Count(most)
}

// RunMatters reports whether a step's output may show why it failed, which it does not if only answers did.
func RunMatters(step grader.StepResult) bool {
	return step.Message != "" || slices.ContainsFunc(step.Checks, func(c grader.CheckResult) bool {
		return c.Status != grader.Passed && c.Type != "answer"
	})
}
