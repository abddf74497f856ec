package labs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
)

// Guide is a lab's guide, in Markdown, split at its `## <step id>` headings.
type Guide struct {
	File     string // guide.md, or the translation that was read
	Intro    string
	Sections map[string]string // by step id, without the heading
	// Closing is all from the first other heading after the last step, such as a glossary.
	Closing string
}

// Guide reads the guide in the lab's language, or else guide.md.
func (l *Lab) Guide() (Guide, error) {
	guide, err := l.readGuide("guide." + l.options.Lang + ".md")
	if errors.Is(err, fs.ErrNotExist) {
		return l.readGuide("guide.md")
	}
	return guide, err
}

func (l *Lab) readGuide(name string) (Guide, error) {
	data, err := fs.ReadFile(l.FS, name)
	if err != nil {
		return Guide{}, err
	}
	const intro, closing = " intro", " closing" // no step id has a space
	parts, current, fenced := map[string]string{}, intro, false
	last := l.Steps[len(l.Steps)-1].ID
	for line := range strings.Lines(l.expand(plaintext.Decode(data))) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			fenced = !fenced
		}
		if heading, found := strings.CutPrefix(line, "## "); found && !fenced {
			if id := strings.TrimSpace(heading); l.Step(id) != nil {
				current, parts[id] = id, "\n"
				continue
			} else if current == last {
				current = closing
			}
		}
		parts[current] += line
	}
	guide := Guide{File: name, Intro: strings.TrimSpace(parts[intro]), Closing: strings.TrimSpace(parts[closing]), Sections: map[string]string{}}
	for _, step := range l.Steps {
		if section, found := parts[step.ID]; found {
			guide.Sections[step.ID] = strings.TrimSpace(section)
		}
	}
	return guide, nil
}

// Questions lists what the step's answer checks ask.
func (s *Step) Questions() []check.Question {
	var questions []check.Question
	for _, c := range s.Checks {
		if question, asks := check.QuestionOf(c.Spec); asks {
			questions = append(questions, question)
		}
	}
	return questions
}

// Text is a step's section with its questions written in: each at its marker, or else at the end.
func (g Guide) Text(step *Step) string {
	text := g.Sections[step.ID]
	for _, question := range step.Questions() {
		written := fmt.Sprintf("> **`%s`** (%s): %s", question.ID, answers.FileName, question.Text)
		if len(question.Choices) > 0 {
			written += "\n"
		}
		for i, choice := range question.Choices {
			written += fmt.Sprintf("\n- %s) %s", check.Letter(i), choice)
		}
		written = strings.ReplaceAll(written, "\n", "\n> ")
		if marker := answers.Marker(question.ID); strings.Contains(text, marker) {
			text = strings.Replace(text, marker, written, 1)
		} else {
			text += "\n\n" + written
		}
	}
	return strings.TrimSpace(text)
}
