package jinja

import (
	"errors"
	"fmt"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// Library is what templates can name besides variables.
type Library interface {
	// Plugin returns a filter or a test.
	Plugin(kind PluginKind, name string) (Func, error)
	// Global returns a function or constant that a variable of the same name would hide.
	Global(name string) (Value, bool)
	// Deprecated hears of a use that Ansible warns against.
	Deprecated(message string)
	// Used hears of each variable that is read.
	Used(scope Scope, name string)
	Extensions() Extensions
}

// Source is the text of a template file.
type Source struct{ Path, Text string }

// Loader finds the file that an include, import or extends names. A missing one is fs.ErrNotExist.
type Loader func(name string) (Source, error)

// Evaluator templates values against one Scope, within one budget. It remembers the variables that it
// has worked out, so make one for each job. It is not for concurrent use.
//
// Inside a template an Evaluator is also the value of its Scope.
type Evaluator struct {
	*job
	scope Scope
	known map[string]Value
}

// job is what the Evaluators of one request share.
type job struct {
	library      Library
	load         Loader
	steps, depth int
	exhausted    error
	lenient      bool
	tolerated    []error
}

// The budgets. A step is about one operation, one item or 16 bytes of text.
const (
	maxSteps      = 10_000_000
	bytesPerStep  = 16
	maxCallDepth  = 2000
	maxValueDepth = 300
)

// NewEvaluator returns an Evaluator. Inline templates include files through load, which may be nil.
func NewEvaluator(library Library, scope Scope, load Loader) *Evaluator {
	return (&Evaluator{job: &job{library: library, load: load}}).With(scope)
}

// With returns an Evaluator for other variables, on the same budget.
func (e *Evaluator) With(scope Scope) *Evaluator {
	if scope == nil {
		scope = NewDict()
	}
	return &Evaluator{job: e.job, scope: scope}
}

// Scope returns the variables.
func (e *Evaluator) Scope() Scope { return e.scope }

// Library returns the library.
func (e *Evaluator) Library() Library { return e.library }

// Tolerate makes undefined values show as "<< error 1 - 'x' is undefined >>" and not fail.
func (e *Evaluator) Tolerate() { e.lenient = true }

// Tolerated returns the errors that Tolerate let pass.
func (e *Evaluator) Tolerated() []error { return e.tolerated }

func (j *job) tolerate(err error) string {
	j.tolerated = append(j.tolerated, err)
	return marker(len(j.tolerated), err.Error())
}

func marker(n int, message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return fmt.Sprintf("<< error %d - %s >>", n, line)
}

// Spend takes steps from the budget. Call it before making anything whose size the template chooses.
func (j *job) Spend(steps int) error {
	if j.exhausted == nil && (steps < 0 || steps > maxSteps-j.steps) {
		j.exhausted = NewError(Failed, "The template does too much work, or makes too large a value.", "Look for a loop, a range or a repeat that has run away.")
	}
	j.steps += steps
	return j.exhausted
}

// SpendText is Spend for count pieces of text of size bytes each.
func (j *job) SpendText(count, size int) error {
	return j.Spend(int(min(max(float64(count), 0)*max(float64(size), 0)/bytesPerStep, maxSteps+1)))
}

// descend counts one more level of evaluation; the caller takes it off again.
func (j *job) descend() error {
	j.depth++
	if j.depth > maxCallDepth && j.exhausted == nil {
		j.exhausted = NewError(Failed, "Recursive loop detected in template: it nests too deeply.", "").Advise(message.New("cure.recursion"))
	}
	return j.Spend(1)
}

// Template returns a copy of v with every template in it evaluated.
func (e *Evaluator) Template(v Value) (Value, error) {
	text, _ := v.(Trusted)
	v, err := e.Final(e.Lazy(v))
	return v, At(text.Pos, err)
}

// Expression evaluates an expression that has no braces round it. The result may need Final.
func (e *Evaluator) Expression(text string, pos event.Position) (Value, error) {
	return e.expression(text, pos, false)
}

// Condition is Expression, but also evaluates templates inside strings, as in '{{ env }}' == 'prod'.
func (e *Evaluator) Condition(text string, pos event.Position) (Value, error) {
	return e.expression(text, pos, true)
}

func (e *Evaluator) expression(text string, pos event.Position, isCondition bool) (Value, error) {
	t, err := ParseExpression(text)
	if err != nil {
		return nil, At(pos, err)
	}
	u := e.newUnit(t, pos, e.load)
	u.isCondition = isCondition
	if err := u.checkUses(t); err != nil {
		return nil, At(pos, err)
	}
	v, err := u.root.eval(t.body[0].statement.(printStatement).value)
	if undefined, ok := v.(*Undefined); ok {
		v = &Undefined{Name: undefined.Name, Err: At(pos, undefined.Use())}
	}
	return v, At(pos, err)
}

// Render evaluates a template file. One that prints a single value gives that value, which may need Final.
func (e *Evaluator) Render(source Source, syntax Syntax, load Loader) (Value, error) {
	if source.Text == "" {
		return "", nil
	}
	syntax.Extensions = e.library.Extensions()
	t, err := parseFile(source, syntax)
	if err != nil {
		return nil, err
	}
	u := e.newUnit(t, event.Position{File: source.Path}, load)
	u.isFile = true
	return u.run(t)
}

func parseFile(source Source, syntax Syntax) (*Template, error) {
	t, err := Parse(source.Text, syntax)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Pos.File = source.Path
	}
	return t, err
}

// ParseInline parses text from a playbook or a variable.
func ParseInline(text Trusted, extensions Extensions) (*Template, error) {
	t, err := Parse(text.Text, Syntax{Extensions: extensions, rawStrings: true})
	return t, At(text.Pos, err)
}

func (e *Evaluator) inline(text Trusted) (Value, error) {
	t, err := ParseInline(text, e.library.Extensions())
	if err != nil {
		return nil, err
	}
	v, err := e.newUnit(t, text.Pos, e.load).run(t)
	return v, At(text.Pos, err)
}

// run renders a whole template, and gives text the final newlines that its source has.
func (u *unit) run(t *Template) (Value, error) {
	var out output
	err := u.render(t, &out)
	if err != nil && u.lenient && u.exhausted == nil && !IsKind(err, BadSyntax) {
		err = u.truncate(&out, err)
	}
	if err != nil {
		return nil, err
	}
	v := out.value()
	if text, ok := v.(string); ok && t.newlines > 0 {
		return text + strings.Repeat(t.syntax.Newline, max(t.newlines-trailing(text, t.syntax.Newline), 0)), nil
	}
	return v, nil
}

// truncate ends lenient output at an error that rendering cannot get past.
func (u *unit) truncate(out *output, err error) error {
	if !IsKind(err, UndefinedUse) {
		err = fmt.Errorf("Error rendering template: %w", err)
	}
	mark := u.tolerate(err)
	return u.root.print(out, mark+marker(len(u.tolerated)+1, "template potentially truncated"))
}
