package jinja

import "fmt"

// A frame holds the names that a template, loop pass, macro or block has set.
type frame struct {
	*unit
	parent *frame
	names  Dict
}

func (f *frame) child() *frame { return &frame{unit: f.unit, parent: f} }

func (f *frame) eval(e expr) (v Value, err error) {
	err = f.descend()
	if err == nil {
		v, err = e.eval(f)
	}
	f.depth--
	return v, err
}

// defined evaluates an expression whose value is about to be used.
func (f *frame) defined(e expr) (Value, error) {
	v, err := f.eval(e)
	if err != nil {
		return nil, err
	}
	return v, Require(v)
}

func (f *frame) evalAll(exprs []expr) ([]Value, error) {
	values := make([]Value, len(exprs))
	for i, e := range exprs {
		var err error
		if values[i], err = f.eval(e); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (e literal) eval(*frame) (Value, error) { return e.value, nil }

func (e embeddedExpr) eval(f *frame) (Value, error) {
	if e.always || f.isCondition {
		return f.Lazy(Trusted{e.text, f.pos}), nil
	}
	return e.text, nil
}

func (e nameExpr) eval(f *frame) (Value, error) {
	var key Value = e.name
	top := f
	for at := f; at != nil; at = at.parent {
		if v, ok := at.names.Get(key); ok {
			return v, nil
		}
		top = at
	}
	if v, ok := top.variables.Get(key); ok {
		return v, nil
	}
	if v, ok := f.Variable(e.name); ok {
		switch v.(type) {
		case *List, *Dict:
			// The template may change it, and only the template may see that.
			private, err := f.copy(v, keepLazy, 0)
			top.variables.Set(key, private)
			return private, err
		}
		return v, nil
	}
	if fn, ok := functions()[e.name]; ok {
		return &Callable{Name: e.name, Func: fn}, nil
	}
	if v, ok := f.library.Global(e.name); ok {
		return v, nil
	}
	if e.name == "self" {
		return blocksOf{f.unit}, nil
	}
	return f.Unknown(e.name), nil
}

func (e listExpr) eval(f *frame) (Value, error) {
	items, err := f.evalAll(e.items)
	return NewList(items...), err
}

func (e tupleExpr) eval(f *frame) (Value, error) {
	items, err := f.evalAll(e.items)
	return Tuple(items), err
}

func (e dictExpr) eval(f *frame) (Value, error) {
	pairs, err := f.evalAll(e.pairs)
	for i := 0; i < len(pairs) && err == nil; i += 2 {
		pairs[i], err = f.key(pairs[i])
	}
	if err != nil {
		return nil, err
	}
	return DictOf(pairs...), nil
}

func (e attrExpr) eval(f *frame) (Value, error) {
	v, err := f.eval(e.object)
	if err != nil {
		return nil, err
	}
	return getAttr(v, e.name), nil
}

func (e itemExpr) eval(f *frame) (Value, error) {
	v, err := f.eval(e.object)
	if _, undefined := v.(*Undefined); undefined || err != nil {
		return v, err
	}
	key, err := f.eval(e.key)
	if err == nil {
		key, err = f.Plain(key)
	}
	if err != nil {
		return nil, err
	}
	if s, ok := v.(string); ok {
		f.steps += len(s) / 64
	}
	return GetItem(v, key), nil
}

func (e sliceExpr) eval(f *frame) (Value, error) {
	v, err := f.eval(e.object)
	var bounds [3]Value
	for i, bound := range e.bounds {
		if bound != nil && err == nil {
			bounds[i], err = f.defined(bound)
		}
	}
	if err != nil {
		return nil, err
	}
	part, err := f.slice(v, bounds)
	if text, ok := part.(string); ok {
		part = untagged(text)
	}
	return part, err
}

func (e unaryExpr) eval(f *frame) (Value, error) {
	v, err := f.defined(e.operand)
	switch _, isNumber := Number(v); {
	case err != nil:
		return nil, err
	case e.operator == "not":
		return !Truthy(v), nil
	case !isNumber:
		return nil, fmt.Errorf("bad operand type for unary %s: '%s'", e.operator, TypeName(v))
	case e.operator == "-":
		return f.Arithmetic("*", v, -1)
	}
	return v, nil
}

func (e binaryExpr) eval(f *frame) (Value, error) {
	left, err := f.defined(e.left)
	if err != nil {
		return nil, err
	}
	if e.operator == "and" || e.operator == "or" {
		if Truthy(left) == (e.operator == "or") {
			return left, nil
		}
		return f.eval(e.right)
	}
	right, err := f.eval(e.right)
	if err != nil {
		return nil, err
	}
	v, err := f.Arithmetic(e.operator, left, right)
	if text, ok := v.(string); ok && (v == left || v == right) {
		v = untagged(text)
	}
	return v, err
}

func (e compareExpr) eval(f *frame) (Value, error) {
	left, err := f.eval(e.operands[0])
	if err != nil {
		return nil, err
	}
	for i, operator := range e.operators {
		right, err := f.eval(e.operands[i+1])
		if err != nil {
			return nil, err
		}
		if holds, err := f.Holds(operator, left, right); !holds || err != nil {
			return false, err
		}
		left = right
	}
	return true, nil
}

func (e conditionalExpr) eval(f *frame) (Value, error) {
	test, err := f.defined(e.test)
	switch {
	case err != nil:
		return nil, err
	case Truthy(test):
		return f.eval(e.then)
	}
	return f.eval(e.otherwise)
}

func (a *arguments) eval(f *frame) (args []Value, named *Dict, err error) {
	if args, err = f.evalAll(a.positional); err != nil {
		return nil, nil, err
	}
	if a.spread != nil {
		more, err := f.items(a.spread)
		if err != nil {
			return nil, nil, err
		}
		args = append(args, more...)
	}
	if a.names == nil && a.spreadKw == nil {
		return args, nil, nil
	}
	values, err := f.evalAll(a.keywords)
	named = NewDict()
	for i, v := range values {
		named.Set(a.names[i], v)
	}
	if err != nil || a.spreadKw == nil {
		return args, named, err
	}
	v, err := f.defined(a.spreadKw)
	more, ok := AsDict(v)
	if err == nil && !ok {
		err = fmt.Errorf("argument after ** must be a mapping, not %s", TypeName(v))
	}
	named.Update(more)
	return args, named, err
}

func (f *frame) items(e expr) ([]Value, error) {
	v, err := f.eval(e)
	if err != nil {
		return nil, err
	}
	return f.Iterate(v)
}

func (e *callExpr) eval(f *frame) (Value, error) {
	callee, err := f.eval(e.callee)
	if err != nil {
		return nil, err
	}
	args, named, err := e.args.eval(f)
	if err != nil {
		return nil, err
	}
	switch callee := callee.(type) {
	case *Undefined:
		return callee, nil
	case *Callable:
		v, err := f.Call(callee.Func, callee.subject, args, named)
		if _, explained := err.(*Error); err != nil && !explained { //nolint:errorlint // only an Error itself has been worded in full
			err = fmt.Errorf("%s(): %w", callee.Name, err)
		}
		return v, err
	case *loopState:
		return f.Call(Func{"iterable", callee.recurse, LazyValues}, nil, args, named)
	}
	return nil, fmt.Errorf("'%s' object is not callable", TypeName(callee))
}

func (e *pluginExpr) eval(f *frame) (Value, error) {
	subject, err := f.eval(e.subject)
	if err != nil {
		return nil, err
	}
	args, named, err := e.args.eval(f)
	if err != nil {
		return nil, err
	}
	return f.Apply(e.kind, e.name, subject, args, named)
}
