package jinja

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// functions is the table of Jinja's own global functions.
var functions = sync.OnceValue(func() map[string]Func {
	return map[string]Func{
		"cycler":    {"*", newCycler, LazyValues},
		"dict":      {"items? **", func(c *Call) (Value, error) { return dictFromArguments(c), nil }, LazyValues},
		"joiner":    {"sep?", newJoiner, PlainValues},
		"lipsum":    {"* **", func(*Call) (Value, error) { return nil, Refuse("The function lipsum") }, PlainValues},
		"namespace": {"items? **", func(c *Call) (Value, error) { return &namespace{dictFromArguments(c)}, nil }, LazyValues},
		"range":     {"start stop? step?", newRange, PlainValues},
	}
})

const maxRange = 100_000

// rangeValue is Python's range, which Ansible does not take for a list.
type rangeValue struct {
	items             []Value
	start, stop, step int
}

func (*rangeValue) typeName() string { return "range" }

func (r *rangeValue) repr() string {
	if r.step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.start, r.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.start, r.stop, r.step)
}

func newRange(c *Call) (Value, error) {
	r := &rangeValue{start: c.Int("start", 0), stop: c.Int("stop", 0), step: c.Int("step", 1)}
	if !c.Has("stop") {
		r.start, r.stop = 0, r.start
	}
	if r.step == 0 {
		return nil, errors.New("the step must not be zero")
	}
	for i := r.start; r.step > 0 && i < r.stop || r.step < 0 && i > r.stop; i += r.step {
		r.items = append(r.items, i)
		if len(r.items) > maxRange {
			return nil, fmt.Errorf("Range too big: it may have at most %d items", maxRange)
		}
	}
	return r, c.Spend(len(r.items))
}

// dictFromArguments reads arguments as Python's dict() does.
func dictFromArguments(c *Call) *Dict {
	d := NewDict()
	switch source := c.Or("items", d); {
	case IsMapping(source):
		d = c.Mapping(source)
	default:
		for _, pair := range c.Each(source) {
			parts := c.Each(pair)
			if len(parts) != 2 {
				c.Failf("each item must be a key and a value, but one has length %d", len(parts))
				break
			}
			d.Set(c.Key(parts[0]), parts[1])
		}
	}
	d.Update(c.Named)
	return d
}

// Key returns a value that must be fit to be a dict's key.
func (c *Call) Key(v Value) Value {
	key, err := c.key(v)
	c.Fail(err)
	if err != nil {
		return nil
	}
	return key
}

type namespace struct{ names *Dict }

func (*namespace) typeName() string { return "Namespace" }

func (n *namespace) attr(name string) (Value, bool) { return n.names.Get(name) }

type cycler struct {
	items []Value
	at    int
}

func newCycler(c *Call) (Value, error) {
	if len(c.Rest) == 0 {
		return nil, errors.New("at least one item has to be provided")
	}
	return &cycler{items: c.Rest}, nil
}

func (*cycler) typeName() string { return "Cycler" }

func (y *cycler) attr(name string) (Value, bool) {
	switch name {
	case "current":
		return y.items[y.at], true
	case "next":
		return &Callable{Name: name, Func: Func{Run: func(*Call) (Value, error) {
			current := y.items[y.at]
			y.at = (y.at + 1) % len(y.items)
			return current, nil
		}}}, true
	case "reset":
		return &Callable{Name: name, Func: Func{Run: func(*Call) (Value, error) {
			y.at = 0
			return nil, nil
		}}}, true
	}
	return nil, false
}

func newJoiner(c *Call) (Value, error) {
	var next Value = ""
	separator := c.Or("sep", ", ")
	return &Callable{Name: "joiner", Func: Func{Run: func(*Call) (Value, error) {
		current := next
		next = separator
		return current, nil
	}}}, nil
}

// Group is one result of the groupby filter: a pair whose parts are also called grouper and list.
func Group(grouper Value, members *List) Value {
	return &List{Items: []Value{grouper, members}, fields: []string{"grouper", "list"}}
}

func (l *List) attr(name string) (Value, bool) {
	if i := slices.Index(l.fields, name); i >= 0 {
		return item(l, i)
	}
	return nil, false
}
