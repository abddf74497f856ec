// Package diag is the Ansible engine's one error type, and the way errors and warnings are shown.
package diag

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// InEvent gives a position as events carry it, with an absolute path and no column.
// A name in angle brackets, such as "<command line>", is no path and stays as it is.
func InEvent(p event.Position) event.Position {
	file := p.File
	if file != "" && !strings.HasPrefix(file, "<") {
		if abs, err := filepath.Abs(file); err == nil {
			file = abs
		}
	}
	return event.Position{File: file, Line: p.Line}
}

// Kind says whose fault an error is.
type Kind int

const (
	// Mistake is an error that ansible-core would report too.
	Mistake Kind = iota
	// Unsupported is something that ansible-core has and this engine lacks.
	Unsupported
)

// The exit statuses of the Ansible commands.
const (
	ExitError       = 1
	ExitFailed      = 2 // a host failed; also a command line that does not parse
	ExitUnreachable = 4
	ExitParse       = 4
	ExitOptions     = 5 // options that parse, but make no sense
	ExitInterrupted = 99
)

// Error is an error worded for a learner.
type Error struct {
	Pos     event.Position
	Message string // what is wrong, as a sentence
	Cure    string // what to do about it; may be empty
	// Advice is the cure as data, if it can be translated. From fills in Cure from it.
	Advice message.Message
	Kind   Kind
	Exit   int   // 0 means ExitError
	Cause  error // for errors.Is and errors.As; its text is already in Message
}

// Errorf makes a learner's mistake that exits with 1. The format may use %w.
func Errorf(at event.Position, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Pos: at, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// Parsef makes a mistake in the syntax or structure of a file, which exits with 4.
func Parsef(at event.Position, format string, args ...any) *Error {
	return Errorf(at, format, args...).WithExit(ExitParse)
}

// Unsupportedf refuses something by name. The arguments are the subject of the sentence:
// Unsupportedf(at, "The module %q", name).
func Unsupportedf(at event.Position, format string, args ...any) *Error {
	return &Error{
		Pos:     at,
		Message: fmt.Sprintf(format, args...) + " is part of Ansible, but labctl's built-in engine does not support it.",
		Advice:  message.New("cure.use-real"),
		Kind:    Unsupported,
	}
}

// WithCure sets the cure and returns e.
func (e *Error) WithCure(format string, args ...any) *Error {
	e.Cure, e.Advice = strings.TrimSpace(fmt.Sprintf(format, args...)), message.Message{}
	return e
}

// Advise sets a cure from the catalogue and returns e. It is worded only if the error is shown.
func (e *Error) Advise(cure message.Message) *Error {
	e.Cure, e.Advice = "", cure
	return e
}

// WordedCure is the cure, in a form that can be translated where it has one.
func (e *Error) WordedCure() message.Message {
	if e.Advice.IsZero() {
		return message.Verbatim(strings.TrimSpace(e.Cure))
	}
	return e.Advice
}

// WithExit sets the exit status and returns e.
func (e *Error) WithExit(status int) *Error {
	e.Exit = status
	return e
}

// Error gives the message alone, so that wrapping does not repeat the position.
func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// An error of a package that cannot import this one may have any of these methods.
type (
	positioned interface {
		Position() event.Position
	}
	refusal interface{ Unsupported() bool }
	curable interface{ Cure() message.Message }
)

// From gives any error as a fresh *Error, with the whole text of err and the position, cure, kind and
// exit status of the first *Error in its chain. A foreign error supplies them through the optional methods
// Position() event.Position, Cure() message.Message and Unsupported() bool. err must not be nil.
func From(err error) *Error {
	out := &Error{}
	if inner, ok := errors.AsType[*Error](err); ok {
		*out = *inner
	}
	out.Message, out.Cause = err.Error(), err
	var p positioned
	if out.Pos.File == "" && errors.As(err, &p) {
		out.Pos = p.Position()
	}
	var c curable
	if out.WordedCure().IsZero() && errors.As(err, &c) {
		out.Advice = c.Cure()
	}
	out.Cure = out.WordedCure().String()
	var r refusal
	if errors.As(err, &r) && r.Unsupported() {
		out.Kind = Unsupported
	}
	return out
}

// At gives err a position unless it has one. It returns nil for nil.
func At(at event.Position, err error) error {
	if err == nil {
		return nil
	}
	out := From(err)
	if out.Pos.File == "" {
		out.Pos = at
	}
	return out
}

// IsUnsupported reports whether err refuses something that the real tool has.
func IsUnsupported(err error) bool { return err != nil && From(err).Kind == Unsupported }

// ExitStatus is the status with which err ends a command; 0 for nil.
func ExitStatus(err error) int {
	if err == nil {
		return 0
	}
	return max(From(err).Exit, ExitError)
}

// Event gives the error as an event.Mistake or an event.Unsupported.
func (e *Error) Event() event.Event {
	problem := event.NewProblem(message.Sentences(message.Verbatim(e.Message), e.WordedCure()), InEvent(e.Pos))
	if e.Kind == Unsupported {
		return event.Event{Unsupported: problem}
	}
	return event.Event{Mistake: problem}
}
