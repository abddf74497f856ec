package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
)

// A finding is one thing to tell about a step that did not pass. Its text is safe to display.
type finding struct {
	title   string // what the check asks; empty for the step's own cause
	message string
	file    string
	line    int
}

// findings returns the step's one cause if it has one, or else its failed checks, without repeats.
func findings(step grader.StepResult) []finding {
	if step.Status == grader.Passed {
		return nil
	}
	if step.Message != "" {
		return []finding{{"", clean(step.Message), term.Line(step.File), step.Line}}
	}
	var found []finding
	for _, check := range step.Checks {
		if check.Status == grader.Passed {
			continue
		}
		f := finding{term.Line(check.Title), clean(check.Message), term.Line(check.File), check.Line}
		f.message = cmp.Or(f.message, fmt.Sprintf("The %s check did not pass.", term.Line(check.Type)))
		if !slices.ContainsFunc(found, f.sameCause) {
			found = append(found, f)
		}
	}
	return found
}

func (f finding) sameCause(other finding) bool {
	return f.message == other.message && f.file == other.file && f.line == other.line
}

// place returns "file:line", "file" or "".
func (f finding) place() string {
	if f.file != "" && f.line > 0 {
		return fmt.Sprintf("%s:%d", f.file, f.line)
	}
	return f.file
}

// String returns the message, after its place unless the message starts with that.
func (f finding) String() string {
	if place := f.place(); place != "" && !strings.HasPrefix(f.message, place) {
		return place + ": " + f.message
	}
	return f.message
}

// explain returns all of a step's findings as text.
func explain(step grader.StepResult) string {
	var lines []string
	for _, f := range findings(step) {
		lines = append(lines, f.String())
	}
	return strings.Join(lines, "\n")
}

// ownCause is the result's message, with the file and line of the step that has the same message.
func ownCause(result grader.Result) finding {
	for _, step := range result.Steps {
		if step.Message != "" && step.Message == result.Message && step.Status != grader.Passed {
			return findings(step)[0]
		}
	}
	return finding{message: clean(result.Message)}
}

// flags says what a score alone does not, in a few words each.
func flags(result grader.Result) (words []string) {
	if result.Late {
		words = append(words, "late")
	}
	if result.StartedAs != "" {
		words = append(words, fmt.Sprintf("started as %q", term.Truncate(term.Line(result.StartedAs), 60)))
	} else if result.Withheld == grader.OtherID {
		words = append(words, "started under another id")
	}
	if result.Withheld != "" && result.Status != grader.Error {
		words = append(words, "held back")
	}
	return words
}

// headline gives a result's flags, and says in a line why it did not pass.
func headline(result grader.Result) string {
	if words := flags(result); len(words) > 0 {
		return strings.TrimSpace("(" + strings.Join(words, ", ") + ") " + firstProblem(result))
	}
	return firstProblem(result)
}

func firstProblem(result grader.Result) string {
	if result.Message != "" {
		return firstLine(ownCause(result).String())
	}
	for _, step := range result.Steps {
		if found := findings(step); step.Status == result.Status && len(found) > 0 {
			return term.Line(step.ID) + ": " + firstLine(found[0].String())
		}
	}
	return ""
}

// unexplained reports whether a submission did not pass, and no step tells why.
func unexplained(result grader.Result) bool {
	return result.Status != grader.Passed &&
		!slices.ContainsFunc(result.Steps, func(step grader.StepResult) bool { return step.Status == result.Status })
}

// summary is the verdict, with the result's message and notes.
func summary(result grader.Result) string {
	lines := []string{message.New("report.verdict-sentence").With("Verdict", verdict(result)).In(result.Lang)}
	if result.Message != "" {
		lines = append(lines, ownCause(result).String())
	}
	return strings.Join(append(lines, notes(result)...), "\n")
}

// notes words a result's notes, and says if the work was late or its score is held back.
func notes(result grader.Result) (lines []string) {
	texts := slices.Clone(result.Notes)
	if result.Late {
		texts = append(texts, message.New("report.late").In(result.Lang))
	}
	if result.Withheld != "" && result.Status != grader.Error {
		texts = append(texts, message.New("report.withheld").In(result.Lang))
	}
	for _, text := range texts {
		lines = append(lines, message.New("report.note").With("Note", clean(text)).In(result.Lang))
	}
	return lines
}

// transcript is a step's command and what it printed, in at most about limit bytes.
func transcript(step grader.StepResult, limit int) string {
	text := strings.Trim(term.Transcript(step.Output), "\n")
	if step.Command != "" {
		text = strings.TrimSuffix("$ "+clean(step.Command)+"\n"+text, "\n")
	}
	return clip(text, limit)
}

// verdict is a result in a few words. One that could not be graded has no points.
func verdict(result grader.Result) string {
	words := message.New("report.ungraded")
	switch {
	case result.Withheld == grader.NotHandedIn:
		words = message.New("report.not-handed-in")
	case result.Status == grader.Passed:
		words = message.New("report.passed")
	case result.Status == grader.Failed:
		words = message.New("report.failed")
	}
	return words.WithInt("Score", result.Score).Count(result.MaxScore).In(result.Lang)
}

// stepPoints returns "2/3", or "" for a step that has no points or could not be graded.
func stepPoints(step grader.StepResult) string {
	score, maximum := step.Points()
	if maximum == 0 || step.Status == grader.Error {
		return ""
	}
	return fmt.Sprintf("%d/%d", score, maximum)
}

func stepTitle(step grader.StepResult) string { return term.Line(cmp.Or(step.Title, step.ID)) }

func labTitle(result grader.Result) string { return term.Line(cmp.Or(result.Title, result.Lab)) }

func clean(text string) string { return term.Safe(strings.TrimRight(text, "\n")) }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.ReplaceAll(line, "\t", " ")
}

// clip cuts the middle out of text longer than limit bytes: a log's start and end tell the most.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := strings.ToValidUTF8(text[:limit/2], ""), strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail)
}
