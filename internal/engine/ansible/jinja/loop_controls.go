package jinja

import (
	"errors"

	"labctl/internal/base/message"
)

// Extensions are the optional tags that the setting jinja2_extensions turns on.
type Extensions struct {
	LoopControls bool // break and continue
	Do           bool
}

// These unwind to the nearest for loop, which the parser has made sure of.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

type jumpStatement struct{ signal error }

func (s jumpStatement) exec(*frame, *output) error { return s.signal }

type doStatement struct{ value expr }

func (s doStatement) exec(f *frame, _ *output) error {
	_, err := f.eval(s.value)
	return err
}

// extensionStatement is statement for the tags of Extensions.
func (p *parser) extensionStatement(word string) statement {
	switch enabled := p.template.syntax.Extensions; {
	case word == "do" && enabled.Do:
		return doStatement{p.tuple(p.expression)}
	case word != "break" && word != "continue" || !enabled.LoopControls:
		return nil
	case !p.inLoop:
		p.fail(message.Message{}, "'%s' outside loop", word)
	}
	if word == "break" {
		return jumpStatement{errBreak}
	}
	return jumpStatement{errContinue}
}
