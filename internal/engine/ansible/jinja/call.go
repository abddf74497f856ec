package jinja

import (
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
)

// Func is a filter, test, method or function.
type Func struct {
	// Params names the parameters, with spaces between. Those that end in ? may be left out.
	// A * takes further positional arguments, and ** further named ones.
	Params string
	Run    func(c *Call) (Value, error)
	Takes  Takes
}

// Takes says how far a Func's subject and arguments are evaluated before it runs.
type Takes int

const (
	// PlainValues are evaluated and defined throughout.
	PlainValues Takes = iota
	// LazyValues are defined, but their items are not yet evaluated: take them out with Iterate, AsDict or GetItem.
	LazyValues
	// AnyValues may be undefined too.
	AnyValues
)

// Callable is a function as a value.
type Callable struct {
	Name string
	Func
	subject Value
}

func (*Callable) typeName() string { return "method" }

func (c *Callable) repr() string { return "<bound method " + c.Name + ">" }

// Call is one call of a Func. Its accessors keep the first wrong argument as the call's error, and
// give a harmless value in its place, so a Func need not check each.
type Call struct {
	*Evaluator
	// Subject is what is filtered or tested, or whose method is called.
	Subject Value
	// Rest and Named hold what * and ** take.
	Rest  []Value
	Named *Dict

	params []string
	args   []Value
	err    error
}

type absent struct{}

// Apply runs a filter or test by name. As with any call, using an undefined value gives an undefined result.
func (e *Evaluator) Apply(kind PluginKind, name string, subject Value, args []Value, named *Dict) (Value, error) {
	f, err := e.library.Plugin(kind, name)
	if err != nil {
		return nil, err
	}
	v, err := e.Call(f, subject, args, named)
	if _, explained := err.(*Error); err != nil && !explained { //nolint:errorlint // only an Error itself has been worded in full
		err = PluginError{kind, name, err}
	}
	return v, err
}

// Call runs a Func.
func (e *Evaluator) Call(f Func, subject Value, args []Value, named *Dict) (Value, error) {
	c := &Call{Evaluator: e, params: strings.Fields(f.Params)}
	c.Subject = c.prepare(subject, f.Takes)
	c.bind(args, named, f.Takes)
	var v Value
	if c.err == nil {
		var err error
		v, err = f.Run(c)
		c.Fail(err)
	}
	if IsKind(c.err, UndefinedUse) {
		return &Undefined{Err: c.err}, nil
	}
	if c.err != nil {
		return nil, c.err
	}
	v = force(v)
	if f.Takes == PlainValues {
		if _, onText := c.Subject.(string); onText {
			v = untagged(v)
		}
		return v, e.Spend(1 + cost(v))
	}
	return v, e.Spend(1)
}

// cost is what a value just made takes from the budget.
func cost(v Value) int {
	if s, ok := v.(string); ok {
		return len(s) / bytesPerStep
	}
	items, _ := Items(v)
	return len(items)
}

func (c *Call) prepare(v Value, takes Takes) Value {
	switch {
	case c.err != nil:
	case takes == PlainValues:
		return c.Plained(v)
	case takes == LazyValues:
		c.Fail(Require(v))
	}
	return v
}

func (c *Call) bind(args []Value, named *Dict, takes Takes) {
	c.args = make([]Value, len(c.params))
	fixed := slices.IndexFunc(c.params, func(p string) bool { return p[0] == '*' })
	if fixed < 0 {
		fixed = len(c.params)
	}
	for i := range c.args {
		c.args[i] = absent{}
	}
	for i, arg := range args {
		arg = c.prepare(arg, takes)
		if i < fixed {
			c.args[i] = arg
			continue
		}
		c.Rest = append(c.Rest, arg)
		if !slices.Contains(c.params, "*") {
			c.Failf("takes at most %d arguments, but %d were given", fixed, len(args))
		}
	}
	for key, arg := range named.All() {
		arg = c.prepare(arg, takes)
		switch i := c.index(Str(key)); {
		case i >= 0 && c.args[i] != absent{}:
			c.Failf("got multiple values for argument '%s'", key)
		case i >= 0:
			c.args[i] = arg
		case slices.Contains(c.params, "**"):
			if c.Named == nil {
				c.Named = NewDict()
			}
			c.Named.Set(key, arg)
		default:
			c.Failf("got an unexpected keyword argument '%s'.%s", key, suggest.Hint(Str(key), strings.Fields(strings.ReplaceAll(strings.Join(c.params, " "), "?", ""))))
		}
	}
	for i, p := range c.params {
		if p[0] != '*' && !strings.HasSuffix(p, "?") && c.args[i] == (absent{}) {
			c.Failf("missing the required argument '%s'", p)
		}
	}
}

func (c *Call) index(name string) int {
	return slices.IndexFunc(c.params, func(p string) bool { return strings.TrimSuffix(p, "?") == name })
}

// Fail keeps err as the call's error, unless it is nil or there is one already.
func (c *Call) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Failf is Fail with a message.
func (c *Call) Failf(format string, args ...any) { c.Fail(fmt.Errorf(format, args...)) }

// Failed reports whether the call has an error.
func (c *Call) Failed() bool { return c.err != nil }

// Afford spends for count pieces of text of size bytes each, and reports whether the call may go on.
func (c *Call) Afford(count, size int) bool {
	c.Fail(c.SpendText(count, size))
	return c.err == nil
}

// Plained is Plain.
func (c *Call) Plained(v Value) Value {
	v, err := c.Plain(v)
	c.Fail(err)
	if err != nil {
		return nil
	}
	return v
}

// Or returns an argument, or fallback if it was left out.
func (c *Call) Or(name string, fallback Value) Value {
	if i := c.index(name); i >= 0 && c.args[i] != (absent{}) {
		return c.args[i]
	}
	return fallback
}

// Arg returns an argument, or nil.
func (c *Call) Arg(name string) Value { return c.Or(name, nil) }

// Has reports whether an argument was given, even as None.
func (c *Call) Has(name string) bool { return c.Or(name, absent{}) != absent{} }

// Bool returns an argument's truth.
func (c *Call) Bool(name string, fallback bool) bool { return Truthy(c.Or(name, fallback)) }

// Int returns an argument that must be an int; None gives the fallback too.
func (c *Call) Int(name string, fallback int) int {
	v := c.Arg(name)
	n, ok := Int(v)
	if ok {
		return n
	}
	if v != nil {
		c.Failf("%s must be an integer, not '%s'", name, TypeName(v))
	}
	return fallback
}

// String returns an argument that must be a string; None gives the fallback too, unless the argument is required.
func (c *Call) String(name, fallback string) string {
	if v := c.Arg(name); v != nil || slices.Contains(c.params, name) {
		return c.AsString(v)
	}
	return fallback
}

// AsString returns a value that must be a string.
func (c *Call) AsString(v Value) string {
	s, ok := v.(string)
	if !ok {
		c.Failf("expected a string, not '%s'", TypeName(v))
	}
	return s
}

// AsFloat returns a value that must be a number.
func (c *Call) AsFloat(v Value) float64 {
	f, ok := Number(v)
	if !ok {
		c.Fail(NewError(Failed, "must be a real number, not "+TypeName(v), "Convert it first, with | int or | float."))
	}
	return f
}

// Text returns the subject as Str gives it.
func (c *Call) Text() string { return Str(c.Subject) }

// Each is Iterate.
func (c *Call) Each(v Value) []Value {
	items, err := c.Iterate(v)
	c.Fail(err)
	return items
}

// Mapping is AsDict for a value that must be a dict.
func (c *Call) Mapping(v Value) *Dict {
	c.Fail(Require(v))
	d, ok := AsDict(v)
	if !ok {
		c.Failf("expected a dictionary, not '%s'", TypeName(v))
		return NewDict()
	}
	c.Fail(c.Spend(d.Len()))
	return d
}
