package report

import (
	"cmp"
	"crypto/rand"
	"os"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
)

const (
	findingsShown = 4 // for each step: the first few are enough to act on
	underStep     = "      "
)

func writeTerminal(j *job) error {
	if os.Getenv("GITHUB_ACTIONS") != "" {
		defer j.stopCommands()()
	}
	return j.terminal()
}

// stopCommands keeps GitHub's runner from obeying workflow commands in what is printed until resume.
// Indenting is not enough: the runner finds ##[name] anywhere in a line.
func (j *job) stopCommands() (resume func()) {
	token := rand.Text()
	j.printf("::stop-commands::%s\n", token)
	return func() { j.printf("::%s::\n", token) }
}

func (j *job) terminal() error {
	if j.isAlone() {
		return j.alone(first(j.results))
	}
	class, err := survey(j.results, j.Roster, false)
	if err != nil {
		return err
	}
	if j.Verbose {
		for result := range j.results {
			j.submission(result)
			j.printf("\n")
		}
	}
	switch len(class.Labs) {
	case 0:
		j.printf("%s\n", j.palette.Bold(tally{}.String()))
	case 1:
		j.class(class.Labs[0])
	default:
		j.course(class)
	}
	j.list(heldHeading, class.Held())
	j.list("Possible copies, for you to judge; no score is changed:", class.copies())
	return nil
}

const heldHeading = "Held back from gradebooks until you decide:"

// alone prints the only result, and how to settle a doubt about its id.
func (j *job) alone(result grader.Result) error {
	j.submission(result)
	if result.Withheld != grader.OtherID && result.Withheld != grader.UnknownID {
		return nil
	}
	class, err := survey(j.results, j.Roster, false)
	if err == nil {
		j.list(heldHeading, class.Held())
	}
	return err
}

// submission prints a line for each step, and under it what went wrong.
func (j *job) submission(result grader.Result) {
	j.printf("%s  %s\n\n", j.palette.Bold(labTitle(result)), j.palette.Dim(term.Line(result.Submission)))
	table := term.Table{Right: []int{2}}
	for _, step := range result.Steps {
		table.Measure(term.Line(step.ID), term.Line(step.Title), stepPoints(step))
	}
	if j.columns > 0 {
		table.Fit(j.columns-5, 1, 10)
	}
	for i, step := range result.Steps {
		j.printf("  %s %s\n", j.mark(step.Status), table.Row(term.Line(step.ID), term.Line(step.Title), stepPoints(step)))
		if j.Verbose {
			j.everything(step)
		} else if step.Message == "" || step.Message != result.Message { // else it is told once, below
			j.causes(step, result.Steps[:i], result.Lang)
		}
	}
	if len(result.Steps) > 0 {
		j.printf("\n")
	}
	for _, note := range notes(result) {
		j.paragraph("", note, j.palette.Dim)
	}
	j.printf("%s\n", j.palette.Bold(j.colour(result.Status)(verdict(result))))
	if result.Message != "" {
		j.paragraph("", ownCause(result).String(), plain)
	}
	if result.Status == grader.Error {
		j.paragraph("", message.New("report.no-score").In(result.Lang), j.palette.Dim)
	}
}

// causes prints why a step did not pass, and only refers to what an earlier step has told.
func (j *job) causes(step grader.StepResult, earlier []grader.StepResult, lang string) {
	found := findings(step)
	if step.Status == grader.Blocked {
		j.paragraph(underStep, cmp.Or(clean(step.Message), message.New("report.blocked").In(lang)), j.palette.Dim)
		return
	}
	var repeats []string
	for _, before := range earlier {
		told, left := findings(before), len(found)
		told = told[:min(len(told), findingsShown)]
		found = slices.DeleteFunc(found, func(f finding) bool {
			return !isHiddenFailure(f.message) && slices.ContainsFunc(told, f.sameCause)
		})
		if len(found) < left {
			repeats = append(repeats, term.Line(before.ID))
		}
	}
	for _, f := range found[:min(len(found), findingsShown)] {
		j.finding(f, len(found)+len(repeats) > 1)
	}
	if more := len(found) - findingsShown; more > 0 {
		j.paragraph(underStep, message.New("report.more").Count(more).In(lang), j.palette.Dim)
	}
	if len(repeats) > 0 {
		lead := message.New("report.same-cause")
		if len(found) > 0 {
			lead = message.New("report.also-failed")
		}
		j.paragraph(underStep, lead.WithMessage("Steps", message.And(message.Names(repeats...)...)).In(lang), j.palette.Dim)
	}
}

// finding prints a message with its place in colour, as an item of a list if there are several.
func (j *job) finding(f finding, several bool) {
	lead, indent := underStep, underStep
	if several {
		lead, indent = underStep+j.palette.Dim("·")+" ", underStep+"  "
	}
	for i, line := range j.wrap(f.String(), len(indent)) {
		if rest, found := strings.CutPrefix(line, f.place()); found && i == 0 {
			line = j.palette.Cyan(f.place()) + rest
		}
		j.printf("%s\n", strings.TrimRight(lead+line, " "))
		lead = indent
	}
}

// everything prints a step's command, output and every check.
func (j *job) everything(step grader.StepResult) {
	if step.Command != "" {
		j.paragraph(underStep, "$ "+clean(step.Command), j.palette.Cyan)
	}
	for line := range strings.Lines(strings.Trim(term.Transcript(step.Output), "\n")) {
		j.printf("%s%s\n", underStep, j.palette.Dim(strings.TrimRight("│ "+line, " \n")))
	}
	if step.Message != "" {
		j.finding(finding{"", clean(step.Message), term.Line(step.File), step.Line}, false)
	}
	for _, check := range step.Checks {
		j.printf("%s%s %s\n", underStep, j.mark(check.Status), term.Line(cmp.Or(check.Title, check.Type)))
		if check.Message != "" && check.Message != step.Message {
			j.paragraph(underStep+"  ", finding{"", clean(check.Message), term.Line(check.File), check.Line}.String(), plain)
		}
	}
}

func (j *job) paragraph(indent, text string, paint func(string) string) {
	for _, line := range j.wrap(text, len(indent)) {
		j.printf("%s\n", strings.TrimRight(indent+paint(line), " "))
	}
}

// wrap leaves lines whole in a pipe, where someone may search them.
func (j *job) wrap(text string, indent int) []string {
	if j.columns == 0 {
		return term.Wrap(text, 0)
	}
	return term.Wrap(text, max(min(j.columns, 110)-indent-1, 20))
}

func (j *job) mark(status grader.Status) string { return j.colour(status)(symbol(status)) }

// symbol tells the statuses apart without colour.
func symbol(status grader.Status) string {
	switch status {
	case grader.Passed:
		return "✓"
	case grader.Failed:
		return "✗"
	case grader.Blocked:
		return "–"
	}
	return "?"
}

func (j *job) colour(status grader.Status) func(string) string {
	switch status {
	case grader.Passed:
		return j.palette.Green
	case grader.Failed:
		return j.palette.Red
	case grader.Blocked:
		return j.palette.Dim
	}
	return j.palette.Yellow
}

func plain(s string) string { return s }
