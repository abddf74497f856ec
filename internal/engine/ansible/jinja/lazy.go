package jinja

import (
	"fmt"
	"math/big"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
)

// A thunk is a template or vaulted text inside a variable, evaluated when first used. So one bad
// key does not spoil a dict, and a key may refer to its neighbours. Thunks are found only inside
// containers: whatever takes an item out forces it.
type thunk struct {
	owner   *Evaluator
	source  Value // nil once evaluated
	result  Value
	running bool
}

func force(v Value) Value {
	t, ok := v.(*thunk)
	switch {
	case !ok:
		return v
	case t.source == nil:
		return t.result
	}
	var err error
	switch source := t.source.(type) {
	case *Vault:
		t.result, err = source.Plaintext()
		if err != nil {
			err = At(source.Pos, Undecryptable{err})
		}
	case Trusted:
		if t.running {
			return &Undefined{Err: At(source.Pos, NewError(Failed, "Recursive loop detected in template: "+source.Text,
				"A variable cannot be defined in terms of itself. Give one of the two another name."))}
		}
		lenient := t.owner.lenient
		t.running, t.owner.lenient = true, lenient && t.owner.depth == 0
		t.result, err = t.owner.inline(source)
		t.running, t.owner.lenient = false, lenient
	}
	t.source = nil
	if err != nil {
		t.result = &Undefined{Err: err}
	}
	return t.result
}

func (e *Evaluator) wrap(v Value) Value {
	return MapLeaves(v, func(leaf Value) Value {
		e.steps++
		switch leaf := leaf.(type) {
		case Trusted, *Vault:
			return &thunk{owner: e, source: leaf}
		case Scope:
			return e.With(leaf)
		}
		return leaf
	})
}

// Lazy returns v as a template sees it: the templates in its containers are evaluated on use.
func (e *Evaluator) Lazy(v Value) Value { return force(e.wrap(v)) }

// Variable returns a variable as Lazy would. Its containers must not be changed.
func (e *Evaluator) Variable(name string) (Value, bool) {
	v, ok := e.known[name]
	if !ok {
		v, ok = e.scope.Lookup(name)
		if !ok {
			return nil, false
		}
		if e.known == nil {
			e.known = map[string]Value{}
		}
		e.library.Used(e.scope, name)
		v = e.wrap(v)
		e.known[name] = v
	}
	return force(v), true
}

// Unknown returns the undefined value of a variable that is not set.
func (e *Evaluator) Unknown(name string) *Undefined {
	return &Undefined{Name: name, Err: &Error{Kind: UndefinedUse, Message: "'" + name + "' is undefined", cure: func() message.Message {
		switch name {
		case "len", "str", "int", "float", "sorted":
			return message.New("cure.python-function")
		case "null", "nil", "yes", "no":
			return message.New("cure.constants")
		case "item":
			return message.New("cure.item")
		}
		if hint := suggest.Worded(name, e.scope.Names()); !hint.IsZero() {
			return hint
		}
		return message.New("cure.undefined").With("Name", name)
	}}}
}

// A copier makes deep copies within the budget. Its modes go from the least changed copy to the most.
type copyMode int

const (
	keepLazy  copyMode = iota // a private copy of a variable
	forPlugin                 // everything evaluated and defined
	forText                   // also tuples as lists, and no omit
	forResult                 // also only what a variable can hold
)

// Plain returns a copy of v that holds only plain values, or the error of the first undefined one.
func (e *Evaluator) Plain(v Value) (Value, error) { return e.copy(v, forPlugin, 0) }

// Final is Plain for a template's result: tuples become lists, and omit is dropped from containers.
func (e *Evaluator) Final(v Value) (Value, error) { return e.copy(v, forResult, 0) }

// Printed returns v as a template prints it.
func (e *Evaluator) Printed(v Value) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case nil, OmitType:
		return "", nil
	}
	v, err := e.copy(v, forText, 0)
	return Str(v), err
}

func (e *Evaluator) copy(v Value, mode copyMode, depth int) (Value, error) {
	if depth > maxValueDepth {
		return nil, fmt.Errorf("Recursive loop detected in template: a value is nested more than %d deep", maxValueDepth)
	}
	if err := e.Spend(1); err != nil {
		return nil, err
	}
	if mode != keepLazy {
		v = force(v)
	}
	switch v := v.(type) {
	case nil, bool, int, float64, *big.Int, Time, OmitType:
		return v, nil
	case *List:
		items, err := e.copyItems(v.Items, mode, depth)
		if len(items) != len(v.Items) {
			return NewList(items...), err
		}
		return &List{Items: items, Positions: v.Positions, fields: v.fields}, err
	case Tuple:
		items, err := e.copyItems(v, mode, depth)
		if mode >= forText {
			return NewList(items...), err
		}
		return Tuple(items), err
	case *Dict:
		return e.copyDict(v, mode, depth)
	}
	if mode == keepLazy {
		return v, nil
	}
	return e.copyOther(v, mode, depth)
}

func (e *Evaluator) copyOther(v Value, mode copyMode, depth int) (Value, error) {
	switch other := v.(type) {
	case string:
		return v, e.SpendText(1, len(other))
	case *Evaluator:
		return e.copyDict(other.asDict(), mode, depth)
	case *Undefined:
		if e.lenient && mode >= forText {
			return e.tolerate(other.Use()), nil
		}
		return nil, other.Use()
	case blank:
		if mode == forResult {
			return nil, NewError(Failed, "Type 'Undefined' is unsupported for variable storage.", "Give the inline if an else.")
		}
		return "", nil
	case *rangeValue:
		if mode == forResult {
			return nil, NewError(Failed, "Type 'range' is unsupported for variable storage.", "Add | list.")
		}
		return v, e.Spend(len(other.items))
	case *Callable:
		if mode == forResult {
			return nil, NewError(Failed, "Type 'method' is unsupported for variable storage.",
				fmt.Sprintf("%s is a function: call it with (). For a key of that name, write ['%[1]s'].", other.Name))
		}
	}
	if mode == forResult {
		return nil, fmt.Errorf("Type '%s' is unsupported for variable storage.", TypeName(v))
	}
	return v, nil
}

func (e *Evaluator) copyItems(items []Value, mode copyMode, depth int) ([]Value, error) {
	copied := make([]Value, 0, len(items))
	for _, item := range items {
		item, err := e.copy(item, mode, depth+1)
		if err != nil {
			return nil, err
		}
		if _, omitted := item.(OmitType); !omitted || mode < forText {
			copied = append(copied, item)
		}
	}
	return copied, nil
}

func (e *Evaluator) copyDict(d *Dict, mode copyMode, depth int) (Value, error) {
	copied := &Dict{Pos: d.Pos, lacking: d.lacking, entries: make([]Entry, 0, d.Len())}
	for _, entry := range d.entries {
		var err error
		if entry.Value, err = e.copy(entry.Value, mode, depth+1); err != nil {
			return nil, err
		}
		if key, ok := entry.Key.(string); ok {
			e.steps += len(key) / bytesPerStep
		}
		if _, omitted := entry.Value.(OmitType); !omitted || mode < forText {
			copied.entries = append(copied.entries, entry)
		}
	}
	copied.reindex()
	return copied, nil
}

// asDict evaluates every variable. Those that hold all variables are left out, or there would be no end.
func (e *Evaluator) asDict() *Dict {
	d := NewDict()
	for _, name := range e.scope.Names() {
		if name == "vars" || name == "hostvars" {
			continue
		}
		if v, ok := e.Variable(name); ok {
			d.Set(name, v)
		}
	}
	return d
}
