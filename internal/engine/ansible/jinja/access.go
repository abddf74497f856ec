package jinja

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
)

// An object is a value with attributes of its own making.
type object interface {
	attr(name string) (Value, bool)
}

// IsMapping reports whether v is a dict, or acts as one.
func IsMapping(v Value) bool {
	switch v.(type) {
	case *Dict, *Evaluator:
		return true
	}
	return false
}

// AsDict returns a new dict with the evaluated values of a mapping.
func AsDict(v Value) (*Dict, bool) {
	switch v := v.(type) {
	case *Evaluator:
		return v.asDict(), true
	case *Dict:
		d := v.Clone()
		for i := range d.entries {
			d.entries[i].Value = force(d.entries[i].Value)
		}
		return d, true
	}
	return nil, false
}

// Len is Python's len; ok is false for a value that has none, and so cannot be iterated.
func Len(v Value) (n int, ok bool) {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v), true
	case *Dict:
		return v.Len(), true
	case *Evaluator:
		return len(v.scope.Names()), true
	case blank:
		return 0, true
	}
	items, ok := sequence(v)
	return len(items), ok
}

func sequence(v Value) ([]Value, bool) {
	if r, ok := v.(*rangeValue); ok {
		return r.items, true
	}
	return Items(v)
}

// Iterate returns, in a new slice, the items of a sequence, the characters of a string or the keys of a dict.
func (e *Evaluator) Iterate(v Value) ([]Value, error) {
	n, ok := Len(v)
	if err := errors.Join(Require(v), e.Spend(n)); err != nil {
		return nil, err
	}
	if !ok {
		return nil, fmt.Errorf("'%s' object is not iterable", TypeName(v))
	}
	switch v := v.(type) {
	case string:
		return ListOf(strings.Split(v, "")).Items, nil
	case *Dict:
		return v.Keys(), nil
	case *Evaluator:
		return ListOf(v.scope.Names()).Items, nil
	}
	items, _ := sequence(v)
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = force(item)
	}
	return items, nil
}

func item(v, key Value) (Value, bool) {
	switch v := v.(type) {
	case *Dict:
		found, ok := v.Get(key)
		return force(found), ok
	case *Evaluator:
		if name, ok := key.(string); ok {
			return v.Variable(name)
		}
		return nil, false
	}
	i, isInt := Int(key)
	if !isInt {
		return nil, false
	}
	n, _ := Len(v)
	if i < 0 {
		i += n
	}
	if i < 0 || i >= n {
		return nil, false
	}
	if s, ok := v.(string); ok {
		return string([]rune(s)[i]), true
	}
	items, _ := sequence(v)
	return force(items[i]), true
}

// Attribute returns a method or an attribute, never a key.
func Attribute(v Value, name string) (Value, bool) {
	if o, ok := v.(object); ok {
		if found, ok := o.attr(name); ok {
			return found, true
		}
	}
	if f, ok := methodsOf(v)[name]; ok {
		return &Callable{name, f, v}, true
	}
	return nil, false
}

// GetItem is v[key]: an item, or failing that an attribute, or an undefined value.
func GetItem(v, key Value) Value {
	if _, undefined := v.(*Undefined); undefined {
		return v
	}
	if found, ok := item(v, key); ok {
		return found
	}
	if name, ok := key.(string); ok {
		if found, ok := Attribute(v, name); ok {
			return found
		}
	}
	if d, ok := v.(*Dict); ok {
		if refused, isLacking := d.Lacking(key); isLacking {
			return refused
		}
	}
	text := fmt.Sprintf("object of type '%s' has no attribute %s", TypeName(v), Repr(key))
	if e, ok := v.(*Evaluator); ok {
		if scope, ok := e.scope.(interface{ Missing(name string) string }); ok {
			text = scope.Missing(Str(key))
		}
	}
	return &Undefined{Name: Str(key), Err: &Error{
		Kind:    UndefinedUse,
		Message: text,
		cure:    func() message.Message { return missingItemCure(v, key) },
	}}
}

func missingItemCure(v, key Value) message.Message {
	var names []string
	switch v := v.(type) {
	case *Dict:
		names = v.Names()
	case *Evaluator:
		names = v.scope.Names()
	case *List:
		return message.New("cure.is-list").WithInt("Length", len(v.Items))
	}
	if hint := suggest.Worded(Str(key), names); !hint.IsZero() || len(names) == 0 || len(names) > 20 {
		return hint
	}
	return message.New("cure.keys").With("Keys", strings.Join(names, ", "))
}

// getAttr is v.name, where a method hides a key.
func getAttr(v Value, name string) Value {
	if found, ok := Attribute(v, name); ok {
		return found
	}
	return GetItem(v, name)
}

// key makes a value fit to be a dict's key.
func (e *Evaluator) key(v Value) (Value, error) {
	switch v.(type) {
	case string, int:
		return v, nil
	case *List, *Dict, *Evaluator:
		return nil, fmt.Errorf("cannot use '%s' as a dict key (unhashable type)", TypeName(v))
	}
	return e.Plain(v)
}

// slice is v[start:stop:step].
func (e *Evaluator) slice(v Value, bounds [3]Value) (Value, error) {
	if _, undefined := v.(*Undefined); undefined {
		return v, nil
	}
	n, ok := Len(v)
	if !ok || IsMapping(v) {
		return nil, fmt.Errorf("'%s' object is not subscriptable", TypeName(v))
	}
	start, stop, step, err := sliceBounds(n, bounds)
	if err != nil {
		return nil, err
	}
	if s, ok := v.(string); ok {
		return string(pick([]rune(s), start, stop, step)), e.SpendText(1, len(s))
	}
	items, _ := sequence(v)
	items = pick(items, start, stop, step)
	if _, ok := v.(Tuple); ok {
		return Tuple(items), e.Spend(len(items))
	}
	return NewList(items...), e.Spend(len(items))
}

func pick[T any](items []T, start, stop, step int) (picked []T) {
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		picked = append(picked, items[i])
	}
	return picked
}

func sliceBounds(n int, bounds [3]Value) (start, stop, step int, err error) {
	given := [3]int{0, 0, 1}
	for i, bound := range bounds {
		var ok bool
		if bound == nil {
			continue
		} else if given[i], ok = Int(bound); !ok {
			return 0, 0, 0, NewError(Failed, "slice indices must be integers or None", "Convert it with | int.")
		}
	}
	step = max(min(given[2], n+1), -n-1)
	if step == 0 {
		return 0, 0, 0, errors.New("slice step cannot be zero")
	}
	low, high := 0, n
	start, stop = low, high
	if step < 0 {
		low, high = -1, n-1
		start, stop = high, low
	}
	for i, end := range []*int{&start, &stop} {
		if given[i] < 0 {
			given[i] += n
		}
		if bounds[i] != nil {
			*end = max(min(given[i], high), low)
		}
	}
	return start, stop, step, nil
}
