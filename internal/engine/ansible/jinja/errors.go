package jinja

import (
	"errors"
	"fmt"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// ErrorKind tells errors apart that callers treat differently.
type ErrorKind int

const (
	// Failed is any error in evaluation that has no other kind.
	Failed ErrorKind = iota
	// UndefinedUse is the use of a variable, key or attribute that is not there.
	UndefinedUse
	// BadSyntax is a template that does not parse, or names an unknown filter or test.
	BadSyntax
	// Unsupported is something that Python offers and this evaluator lacks.
	Unsupported
)

// Error is a template's failure.
type Error struct {
	Kind    ErrorKind
	Message string
	Pos     event.Position

	cure  func() message.Message // worked out only if the error is shown
	cause error
}

// NewError returns an error of a kind; the cure may be empty.
func NewError(kind ErrorKind, text, cure string) *Error {
	return (&Error{Kind: kind, Message: text}).Advise(message.Verbatim(cure))
}

// Advise sets a cure from the catalogue and returns e.
func (e *Error) Advise(cure message.Message) *Error {
	e.cure = func() message.Message { return cure }
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Position says where the template is.
func (e *Error) Position() event.Position { return e.Pos }

// Cure says what is likely to help, if anything is known.
func (e *Error) Cure() message.Message {
	if e.cure == nil {
		return message.Message{}
	}
	return e.cure()
}

// Unsupported reports whether the fault is this evaluator's.
func (e *Error) Unsupported() bool { return e.Kind == Unsupported }

// IsKind reports whether err is an Error of that kind.
func IsKind(err error, kind ErrorKind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

// PluginError is the failure of a filter, test or lookup.
type PluginError struct {
	Kind PluginKind
	Name string
	Err  error
}

func (e PluginError) Error() string {
	return fmt.Sprintf("The %s plugin '%s' failed: %v", e.Kind, e.Name, e.Err)
}

func (e PluginError) Unwrap() error { return e.Err }

// Undecryptable is the error of a !vault value that no password fits.
type Undecryptable struct{ error }

func (e Undecryptable) Unwrap() error { return e.error }

// Refuse returns the error for something that Ansible has and this engine lacks.
func Refuse(format string, args ...any) *Error {
	return NewError(Unsupported, fmt.Sprintf(format, args...)+" works in Ansible, but labctl's built-in engine does not support it.", "").Advise(message.New("cure.use-real"))
}

// At returns err as an Error that has a position: its own, or else pos.
func At(pos event.Position, err error) error {
	if err == nil {
		return nil
	}
	located := Error{cause: err}
	if inner, ok := errors.AsType[*Error](err); ok {
		located = *inner
	}
	located.Message = err.Error()
	if located.Pos.File == "" {
		located.Pos = pos
	}
	return &located
}

// Missing returns an undefined value whose use reports the message.
func Missing(format string, args ...any) *Undefined {
	return &Undefined{Err: &Error{Kind: UndefinedUse, Message: fmt.Sprintf(format, args...)}}
}

// Use returns the error that using the value causes.
func (u *Undefined) Use() error {
	if u.Err != nil {
		return u.Err
	}
	return Missing("'%s' is undefined", u.Name).Err
}

// IsDefined reports whether a value is there. A variable whose template fails for another reason gives that error.
func IsDefined(v Value) (bool, error) {
	switch v := v.(type) {
	case blank:
		return false, nil
	case *Undefined:
		if err := v.Use(); !IsKind(err, UndefinedUse) {
			return false, err
		}
		return false, nil
	}
	return true, nil
}

// Require returns the error of an undefined value, and nil for any other.
func Require(v Value) error {
	if u, ok := v.(*Undefined); ok {
		return u.Use()
	}
	return nil
}

// blank is the value of `x if false`: it prints as nothing, but cannot be stored.
type blank struct{}

func (blank) typeName() string { return "Undefined" }
