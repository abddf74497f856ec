package jinja

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// output gathers what a body prints. A single value keeps its type; more become text.
type output struct {
	count int
	first Value
	text  strings.Builder
}

func (o *output) value() Value {
	if o.count > 1 {
		return o.text.String()
	}
	return o.first
}

func (f *frame) print(out *output, v Value) error {
	if v == nil || f.extends != nil && out == f.dropped {
		return nil
	}
	if err := Require(v); err != nil {
		if !f.lenient {
			return err
		}
		v = f.tolerate(At(f.pos, err))
	}
	out.count++
	if out.count == 1 {
		out.first = v
		return nil
	}
	if out.count == 2 {
		if err := f.write(out, out.first); err != nil {
			return err
		}
	}
	return f.write(out, v)
}

func (f *frame) write(out *output, v Value) error {
	text, err := f.Printed(v)
	if err != nil {
		return err
	}
	out.text.WriteString(text)
	return f.SpendText(1, len(text))
}

func (f *frame) exec(statements body, out *output) error {
	defer func() { f.depth-- }()
	if err := f.descend(); err != nil {
		return err
	}
	for _, s := range statements {
		f.steps++
		if err := s.exec(f, out); errors.Is(err, errBreak) || errors.Is(err, errContinue) {
			return err
		} else if err != nil {
			return At(f.at(s.line), err)
		}
	}
	return nil
}

// capture returns what a body prints.
func (f *frame) capture(statements body) (Value, error) {
	var out output
	err := f.exec(statements, &out)
	return out.value(), err
}

func (s textStatement) exec(f *frame, out *output) error { return f.print(out, s.text) }

func (s printStatement) exec(f *frame, out *output) error {
	v, err := f.eval(s.value)
	if err != nil && f.lenient && errors.As(err, &PluginError{}) {
		v = &Undefined{Err: err}
	} else if err != nil {
		return err
	}
	return f.print(out, v)
}

func (s *ifStatement) exec(f *frame, out *output) error {
	test, err := f.defined(s.test)
	switch {
	case err != nil:
		return err
	case Truthy(test):
		return f.exec(s.then, out)
	}
	return f.exec(s.otherwise, out)
}

func (s setStatement) exec(f *frame, _ *output) error {
	v, err := f.eval(s.value)
	if err != nil {
		return err
	}
	return f.assign(s.target, v)
}

func (f *frame) assign(target expr, v Value) error {
	switch target := target.(type) {
	case nameExpr:
		f.names.Set(target.name, v)
	case attrExpr:
		object, err := f.defined(target.object)
		if err != nil {
			return err
		}
		ns, ok := object.(*namespace)
		if !ok {
			return NewError(Failed, "cannot assign attribute on non-namespace object", "Make it with {% set ns = namespace() %}, or change a dict with its update method.")
		}
		ns.names.Set(target.name, v)
	case tupleExpr:
		items, err := f.Iterate(v)
		if err != nil {
			return err
		}
		if len(items) != len(target.items) {
			return NewError(Failed, fmt.Sprintf("wrong number of values to unpack (expected %d, got %d)", len(target.items), len(items)),
				"To loop over a dict's keys and values, use its items method.")
		}
		for i, part := range target.items {
			if err := f.assign(part, items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *withStatement) exec(f *frame, out *output) error {
	inner := f.child()
	for _, set := range s.sets {
		v, err := f.eval(set.value)
		if err == nil {
			err = inner.assign(set.target, v)
		}
		if err != nil {
			return err
		}
	}
	return inner.exec(s.body, out)
}

func (e *captureExpr) eval(f *frame) (Value, error) { return f.child().capture(e.body) }

func (s *forStatement) exec(f *frame, out *output) error {
	items, err := f.items(s.items)
	if err != nil {
		return err
	}
	return s.run(f, items, 0, out)
}

func (s *forStatement) run(f *frame, items []Value, depth int, out *output) error {
	items, err := s.filtered(f, items)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return f.child().exec(s.otherwise, out)
	}
	loop := &loopState{statement: s, outer: f, items: items, depth: depth}
	for loop.index = range items {
		pass := f.child()
		pass.names.entries = append(make([]Entry, 0, 2), Entry{Key: "loop", Value: loop})
		f.steps += 4 // a pass costs more than an operation
		if err := pass.assign(s.target, items[loop.index]); err != nil {
			return err
		}
		if err := pass.exec(s.body, out); errors.Is(err, errBreak) {
			break
		} else if err != nil && !errors.Is(err, errContinue) {
			return err
		}
	}
	return nil
}

func (s *forStatement) filtered(f *frame, items []Value) ([]Value, error) {
	if s.filter == nil {
		return items, nil
	}
	kept, trial := items[:0], f.child()
	for _, item := range items {
		if err := trial.assign(s.target, item); err != nil {
			return nil, err
		}
		if keep, err := trial.defined(s.filter); err != nil {
			return nil, err
		} else if Truthy(keep) {
			kept = append(kept, item)
		}
	}
	return kept, nil
}

// loopState is the variable loop.
type loopState struct {
	statement    *forStatement
	outer        *frame
	items        []Value
	index, depth int
	lastSeen     Value
}

func (*loopState) typeName() string { return "LoopContext" }

func (l *loopState) attr(name string) (Value, bool) {
	n := len(l.items)
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return n - l.index, true
	case "revindex0":
		return n - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return l.index == n-1, true
	case "length":
		return n, true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		if l.index == 0 {
			return Missing("there is no previous item"), true
		}
		return l.items[l.index-1], true
	case "nextitem":
		if l.index == n-1 {
			return Missing("there is no next item"), true
		}
		return l.items[l.index+1], true
	case "cycle":
		return &Callable{Name: name, Func: Func{"*", l.cycle, LazyValues}}, true
	case "changed":
		return &Callable{Name: name, Func: Func{Params: "*", Run: l.changed}}, true
	}
	return nil, false
}

func (l *loopState) cycle(c *Call) (Value, error) {
	if len(c.Rest) == 0 {
		return nil, errors.New("no items for cycling given")
	}
	return c.Rest[l.index%len(c.Rest)], nil
}

func (l *loopState) changed(c *Call) (Value, error) {
	before := l.lastSeen
	l.lastSeen = Tuple(c.Rest)
	return !Equal(before, l.lastSeen), nil
}

func (l *loopState) recurse(c *Call) (Value, error) {
	if !l.statement.recursive {
		return nil, errors.New("The loop must be marked as 'recursive' to call it.")
	}
	var out output
	err := l.statement.run(l.outer, c.Each(c.Arg("iterable")), l.depth+1, &out)
	return out.value(), err
}

func (m *macroExpr) eval(f *frame) (Value, error) {
	return &Callable{Name: m.name, Func: Func{"* **", func(c *Call) (Value, error) { return m.call(f.child(), c) }, AnyValues}}, nil
}

func (m *macroExpr) call(f *frame, c *Call) (Value, error) {
	f.steps += 8 // a call costs more than an operation
	named := c.Named.Clone()
	if caller, ok := named.Get("caller"); ok && !slices.Contains(m.params, "caller") {
		f.names.Set("caller", caller)
		named.Delete("caller")
	}
	for i, param := range m.params {
		v, given := named.Get(param)
		switch {
		case i < len(c.Rest):
			v = c.Rest[i]
		case given:
			named.Delete(param)
		case m.defaults[i] == nil:
			v = Missing("parameter '%s' was not provided", param)
		default:
			var err error
			if v, err = f.eval(m.defaults[i]); err != nil {
				return nil, err
			}
		}
		f.names.Set(param, v)
	}
	extra := c.Rest[min(len(m.params), len(c.Rest)):]
	if m.varargs {
		f.names.Set("varargs", Tuple(extra))
	} else if len(extra) > 0 {
		return nil, fmt.Errorf("the macro takes not more than %d argument(s)", len(m.params))
	}
	if m.kwargs {
		f.names.Set("kwargs", named)
	} else if named.Len() > 0 {
		return nil, fmt.Errorf("the macro takes no keyword argument '%s'", named.Names()[0])
	}
	return f.capture(m.body)
}
