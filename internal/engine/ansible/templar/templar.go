// Package templar evaluates templates, expressions and conditionals as ansible-core does, with its filters, tests and lookups.
package templar

import (
	"fmt"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/protocol/event"
)

// Env is what one run offers to all its templates. Any field may be nil; the functions are called concurrently.
type Env struct {
	Decrypt   func(ciphertext string) (string, error)
	Warn      func(error)
	Deprecate func(Deprecation)
	// Use hears of each variable that a template reads.
	Use func(scope jinja.Scope, name string)
	// Plugins are the project's own, which are refused where they are used.
	Plugins    *plugin.Local
	Extensions jinja.Extensions
	// TracksTrust lets only text that the user wrote be an expression, as from 2.19 on.
	TracksTrust bool
	// Hosts lists the inventory's hosts that match a pattern.
	Hosts func(pattern string) ([]string, error)
	// Config returns a setting by a name such as DEFAULT_FORKS.
	Config func(name string) (jinja.Value, bool)
	// Origin tells where such a setting comes from.
	Origin func(name string) string
	// TruthyConditions judges conditionals as before 2.19: braces in them are templated first, and any result counts by its truth.
	TruthyConditions bool
	// Managed replaces the default text of ansible_managed.
	Managed string

	lookedUp func()
}

// Templar templates with one set of variables. It keeps no state, so goroutines may share it.
type Templar struct {
	Vars jinja.Scope
	// SearchPath lists the folders in which relative files are sought: the roles', the task file's, the playbook's.
	SearchPath []string
	Env        *Env
}

// IsUndefined reports whether err comes from a variable, key or attribute that is not there.
func IsUndefined(err error) bool { return jinja.IsKind(err, jinja.UndefinedUse) }

func (t Templar) evaluator() *jinja.Evaluator {
	return jinja.NewEvaluator(library{t}, t.Vars, t.loader(""))
}

func (t Templar) env() Env {
	if t.Env == nil {
		return Env{}
	}
	return *t.Env
}

// Template returns a copy of v with every template in it evaluated, and omit dropped from its lists and dicts.
func (t Templar) Template(v jinja.Value) (jinja.Value, error) {
	switch v.(type) {
	case nil, string, bool, int:
		return v, nil
	}
	return t.evaluator().Template(v)
}

// TemplateLenient is Template, but what fails shows as "<< error 1 - 'x' is undefined >>".
func (t Templar) TemplateLenient(v jinja.Value) (jinja.Value, []error) {
	e := t.evaluator()
	e.Tolerate()
	return finishLenient(e, e.Lazy(v))
}

func finishLenient(e *jinja.Evaluator, v jinja.Value) (jinja.Value, []error) {
	v, err := e.Final(v)
	if err != nil {
		return fmt.Sprintf("<< error 1 - %v >>", err), []error{err}
	}
	return v, e.Tolerated()
}

// Text is Template for a value that is wanted as text. None and omit give "".
func (t Templar) Text(v jinja.Value) (string, error) {
	e := t.evaluator()
	return e.Printed(e.Lazy(v))
}

// Variable returns a variable's templated value.
func (t Templar) Variable(name string) (v jinja.Value, found bool, err error) {
	e := t.evaluator()
	v, found = e.Variable(name)
	if found {
		v, err = e.Final(v)
	}
	return v, found, err
}

// RequireTrust returns an error unless text may be evaluated as an expression.
func (t Templar) RequireTrust(text string, at event.Position, cure message.Message) error {
	if !t.env().TracksTrust || jinja.IsWritten(text) {
		return nil
	}
	return jinja.At(at, jinja.NewError(jinja.Failed,
		"Encountered untrusted template or expression: only text that is written in a playbook or a variable can be an expression, and this was computed.", "").Advise(cure))
}

// Expression evaluates an expression that has no braces round it.
func (t Templar) Expression(text string, at event.Position) (jinja.Value, error) {
	e := t.evaluator()
	v, err := e.Expression(text, at)
	if err != nil {
		return nil, err
	}
	v, err = e.Final(v)
	return v, jinja.At(at, err)
}

// ExpressionLenient is to Expression what TemplateLenient is to Template.
func (t Templar) ExpressionLenient(text string, at event.Position) (jinja.Value, []error) {
	e := t.evaluator()
	v, err := e.Expression(text, at)
	if err != nil {
		v = &jinja.Undefined{Err: err}
	}
	e.Tolerate()
	return finishLenient(e, v)
}

// Condition evaluates one item of when, until, that and the like. Its result must be a boolean.
func (t Templar) Condition(v jinja.Value, at event.Position) (bool, error) {
	var err error
	truthy := t.env().TruthyConditions
	if source, isTemplate := v.(jinja.Trusted); isTemplate {
		source.Text = strings.TrimSpace(source.Text)
		v = jinja.Written(source.Text)
		if isAllTemplate(source.Text) || truthy {
			if v, err = t.templateCondition(source); err != nil {
				return false, jinja.At(at, err)
			}
		}
		if _, isText := v.(string); !isText {
			t.deprecate("Conditionals should not be surrounded by templating delimiters such as {{ }} or {% %}.")
		}
	}
	text, isText := v.(string)
	if strings.TrimSpace(text) != "" && !truthy {
		if err := t.RequireTrust(text, at, message.New("cure.braces-in-condition")); err != nil {
			return false, err
		}
	}
	if v == nil || isText && strings.TrimSpace(text) == "" {
		if truthy {
			return true, nil
		}
		return false, jinja.At(at, jinja.NewError(jinja.Failed, "Empty conditional expressions are not allowed.", "").Advise(message.New("cure.empty-condition")))
	}
	if isText {
		e := t.evaluator()
		v, err = e.Condition(strings.TrimSpace(text), at)
		if err == nil {
			v, err = e.Final(v)
		}
		if err != nil {
			return false, fmt.Errorf("Error while evaluating conditional: %w", jinja.At(at, err))
		}
	}
	if _, ok := v.(bool); ok || truthy {
		return jinja.Truthy(v), nil
	}
	return false, jinja.At(at, notBoolean(v, isText, at))
}

// templateCondition evaluates the braces in a condition. Before trust was tracked, the text that they gave
// was refused if it had been made from a module's result, a lookup or an !unsafe value.
func (t Templar) templateCondition(source jinja.Trusted) (jinja.Value, error) {
	if t.Env == nil || t.Env.TracksTrust || !t.Env.TruthyConditions {
		return t.Template(source)
	}
	env, use, unsafe := *t.Env, t.Env.Use, false
	env.lookedUp = func() { unsafe = true }
	env.Use = func(scope jinja.Scope, name string) {
		if use != nil {
			use(scope, name)
		}
		if known, ok := scope.(interface{ IsUnsafe(name string) bool }); ok {
			unsafe = unsafe || known.IsUnsafe(name)
		}
	}
	t.Env = &env
	v, err := t.Template(source)
	if text, isText := v.(string); isText && unsafe && text != "True" && text != "False" {
		return nil, jinja.NewError(jinja.Failed, "Conditional is marked as unsafe, and cannot be evaluated.", "Remove the {{ }}: a condition is an expression already.")
	}
	return v, err
}

func isAllTemplate(text string) bool {
	return (strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "{%")) && (strings.HasSuffix(text, "}}") || strings.HasSuffix(text, "%}"))
}

func notBoolean(v jinja.Value, fromExpression bool, at event.Position) error {
	cure := message.New("cure.not-boolean")
	if jinja.IsMapping(v) && !fromExpression {
		cure = message.New("cure.colon-in-condition")
	}
	return jinja.NewError(jinja.Failed, fmt.Sprintf("Conditional result (%s) was derived from value of type '%s' at '%s'. Conditionals must have a boolean result.",
		jinja.Str(jinja.Truthy(v)), jinja.TypeName(v), at), "").Advise(cure)
}
