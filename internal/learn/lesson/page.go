// Package lesson shows a learner their lab on a terminal: the guide, a grade, hints and a solution.
package lesson

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/markdown"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// Page is where a lesson is shown.
type Page struct {
	Out     io.Writer
	Colour  term.Palette
	Columns int // 0 leaves messages unbroken, for whoever searches them
	Folder  *workspace.Folder
}

// On returns a page that suits a writer.
func On(out io.Writer, folder *workspace.Folder) Page {
	return Page{out, term.For(out), term.Columns(out), folder}
}

// width is that of prose, which is hard to read in very long lines.
func (p Page) width() int { return min(cmp.Or(p.Columns, 100), 101) - 1 }

// Line prints text as it is: what is untrusted in it must have been made safe.
func (p Page) Line(format string, args ...any) { fmt.Fprintf(p.Out, format+"\n", args...) }

// Say prints untrusted text after a lead of the given width, and lines the rest up under its start.
func (p Page) Say(lead string, hang int, text string, paint func(string) string) {
	width := 0
	if p.Columns > 0 {
		width = max(p.width()-hang, 20)
	}
	for _, line := range term.Wrap(term.Safe(strings.TrimRight(text, "\n")), width) {
		if paint != nil {
			line = paint(line)
		}
		p.Line("%s", strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", hang)
	}
}

// Text words a message in the folder's language.
func (p Page) Text(m message.Message) string { return m.In(p.Folder.Lang) }

// Tell prints a message, in a colour if paint is set.
func (p Page) Tell(m message.Message, paint func(string) string) { p.Say("", 0, p.Text(m), paint) }

// Note prints a remark of labctl's own.
func (p Page) Note(m message.Message) { p.Tell(m, p.Colour.Dim) }

// Heading starts a part of the page.
func (p Page) Heading(text string) {
	text = term.Truncate("━━ "+term.Line(text)+" ", p.width())
	p.Line("\n%s%s", p.Colour.Bold(text), p.Colour.Dim(strings.Repeat("━", p.width()-term.Width(text))))
}

// Markdown prints a part of the guide, after a blank line.
func (p Page) Markdown(text string) {
	if lines := markdown.Render(text, p.width(), p.Colour); len(lines) > 0 {
		p.Line("\n%s", strings.Join(lines, "\n"))
	}
}

// Intro prints the lab's title and the start of its guide.
func (p Page) Intro() {
	guide, _ := p.Folder.Guide()
	intro := cmp.Or(guide.Intro, p.Folder.Lab.Summary)
	if strings.HasPrefix(intro, "# ") {
		_, intro, _ = strings.Cut(intro, "\n")
	}
	p.Heading(p.Folder.Lab.Title)
	p.Markdown(intro)
}

func (p Page) stepHeading(step *labs.Step) {
	p.Heading(strings.TrimSuffix(fmt.Sprintf("%d/%d  %s: %s", p.Folder.Index(step)+1, len(p.Folder.Lab.Steps), step.ID, step.Title), ": "))
}

// Guide prints a step's section, with its questions.
func (p Page) Guide(step *labs.Step) {
	guide, _ := p.Folder.Guide()
	p.stepHeading(step)
	p.Markdown(guide.Text(step))
}

// Closing prints what the guide has after its last step.
func (p Page) Closing() {
	guide, _ := p.Folder.Guide()
	p.Markdown(guide.Closing)
}

// NextHint prints the hints so far, and one more. more is how to ask again.
func (p Page) NextHint(step *labs.Step, more string) error {
	var lastResort message.Message
	if p.Folder.HasSolution() {
		lastResort = message.New("lesson.solution-shows")
	}
	if len(step.Hints) == 0 {
		p.Note(message.Sentences(message.New("lesson.no-hints").With("Step", step.ID).With("Guide", workspace.GuideName), lastResort))
		return nil
	}
	shown, err := p.Folder.NextHint(step)
	if err != nil {
		return err
	}
	p.Hints(step)
	if len(shown) < len(step.Hints) {
		p.Note(message.New("lesson.more-hints").With("Command", more))
	} else {
		p.Note(message.Sentences(message.New("lesson.last-hint").With("Step", step.ID), lastResort))
	}
	return nil
}

// Hints prints the hints that have been asked for.
func (p Page) Hints(step *labs.Step) {
	for i, hint := range p.Folder.Hints(step) {
		lead := p.Text(message.New("lesson.hint").WithInt("Number", i+1).WithInt("Total", len(step.Hints))) + term.Gap
		p.Say(p.Colour.Yellow(lead), term.Width(lead), hint, nil)
	}
}

// Solution prints how the learner's files differ from a step's solution.
func (p Page) Solution(step *labs.Step) error {
	differences, err := p.Folder.Solution(step)
	if err != nil {
		return err
	}
	if len(differences) == 0 {
		p.Note(message.New("lesson.same-as-solution").With("Step", step.ID))
		return nil
	}
	p.Note(message.New("lesson.solution").With("Step", step.ID))
	for _, difference := range differences {
		p.Diff(difference.Diff)
	}
	return nil
}

// Diff prints a unified diff, after a blank line.
func (p Page) Diff(diff string) {
	header, hunks := p.Colour.Diff(diff, true)
	p.Line("\n%s", strings.Join(append(header, hunks...), "\n"))
}

// Restore puts what the lab gave into a file, and says where the learner's own version went.
func (p Page) Restore(name string, given []byte) error {
	kept, err := p.Folder.Replace(name, given)
	switch {
	case err != nil:
		return err
	case kept != "":
		p.Note(message.New("lesson.restored-over").With("Name", name).With("Copy", kept))
	default:
		p.Note(message.New("lesson.restored").With("Name", name))
	}
	return nil
}
