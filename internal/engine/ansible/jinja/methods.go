package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"
)

func methodsOf(v Value) map[string]Func {
	switch v.(type) {
	case string:
		return stringMethods()
	case *List:
		return methodTables.list()
	case Tuple:
		return map[string]Func{"count": methodTables.list()["count"], "index": methodTables.list()["index"]}
	case *Dict:
		return methodTables.dict()
	case *Evaluator:
		return methodTables.mapping()
	case int:
		return map[string]Func{"bit_length": {Run: func(c *Call) (Value, error) {
			n, _ := Int(c.Subject)
			return big.NewInt(int64(n)).BitLen(), nil
		}}}
	case float64:
		return map[string]Func{"is_integer": {Run: func(c *Call) (Value, error) {
			return c.AsFloat(c.Subject) == math.Trunc(c.AsFloat(c.Subject)), nil
		}}}
	case Time:
		return timeMethods()
	}
	return nil
}

var methodTables = struct{ list, mapping, dict func() map[string]Func }{
	list: sync.OnceValue(func() map[string]Func {
		return map[string]Func{
			"append":  {"object", changeList(func(c *Call, l *List) { l.Append(c.stored(c.Arg("object"))) }), LazyValues},
			"clear":   {"", changeList(func(_ *Call, l *List) { l.Items = nil }), LazyValues},
			"copy":    {"", func(c *Call) (Value, error) { return NewList(c.Each(c.Subject)...), nil }, LazyValues},
			"count":   {"value", listCount, PlainValues},
			"extend":  {"iterable", changeList(func(c *Call, l *List) { l.Append(c.Each(c.stored(c.Arg("iterable")))...) }), LazyValues},
			"index":   {"value", func(c *Call) (Value, error) { return listIndex(c), nil }, LazyValues},
			"insert":  {"index object", changeList(listInsert), LazyValues},
			"pop":     {"index?", listPop, LazyValues},
			"remove":  {"value", changeList(listRemove), LazyValues},
			"reverse": {"", changeList(func(c *Call, l *List) { l.Items = c.Each(l); slices.Reverse(l.Items) }), LazyValues},
			"sort":    {"reverse?", changeList(listSort), LazyValues},
		}
	}),
	mapping: sync.OnceValue(mappingMethods),
	dict: sync.OnceValue(func() map[string]Func {
		methods := mappingMethods()
		methods["clear"] = Func{"", dictClear, LazyValues}
		methods["fromkeys"] = Func{"iterable value?", dictFromKeys, LazyValues}
		methods["pop"] = Func{"key default?", dictPop, LazyValues}
		methods["popitem"] = Func{"", dictPopItem, LazyValues}
		methods["setdefault"] = Func{"key default?", dictSetDefault, LazyValues}
		methods["update"] = Func{"items? **", dictUpdate, LazyValues}
		return methods
	}),
}

func mappingMethods() map[string]Func {
	return map[string]Func{
		"copy":   {"", func(c *Call) (Value, error) { return c.Mapping(c.Subject), nil }, LazyValues},
		"get":    {"key default?", dictGet, LazyValues},
		"items":  {"", func(c *Call) (Value, error) { return Pairs(c.Mapping(c.Subject)), nil }, LazyValues},
		"keys":   {"", func(c *Call) (Value, error) { return NewList(c.Each(c.Subject)...), nil }, LazyValues},
		"values": {"", dictValues, LazyValues},
	}
}

func dictFromKeys(c *Call) (Value, error) {
	d := NewDict()
	for _, key := range c.Each(c.Arg("iterable")) {
		d.Set(c.Key(key), c.stored(c.Arg("value")))
	}
	return d, nil
}

// stored copies what is put into a container, so that none can come to hold itself.
func (c *Call) stored(v Value) Value {
	v, err := c.copy(v, keepLazy, 0)
	c.Fail(err)
	if err != nil {
		return nil
	}
	return v
}

func changeList(change func(*Call, *List)) func(*Call) (Value, error) {
	return func(c *Call) (Value, error) {
		list := c.Subject.(*List)
		list.Positions = nil
		change(c, list)
		return nil, nil
	}
}

func listCount(c *Call) (Value, error) {
	n := 0
	for _, item := range c.Each(c.Subject) {
		if Equal(item, c.Arg("value")) {
			n++
		}
	}
	return n, nil
}

func listIndex(c *Call) int {
	wanted := c.Plained(c.Arg("value"))
	i := slices.IndexFunc(c.Each(c.Subject), func(item Value) bool { return Equal(c.Plained(item), wanted) })
	if i < 0 {
		c.Failf("%s is not in list", Repr(wanted))
	}
	return i
}

func listInsert(c *Call, l *List) {
	i := c.Int("index", 0)
	if i < 0 {
		i += len(l.Items)
	}
	c.steps += len(l.Items) / 16
	l.Items = slices.Insert(l.Items, max(min(i, len(l.Items)), 0), c.stored(c.Arg("object")))
}

func listPop(c *Call) (Value, error) {
	list, i := c.Subject.(*List), c.Int("index", -1)
	v, ok := item(list, i)
	if !ok {
		return nil, errors.New("pop index out of range")
	}
	i = (i + len(list.Items)) % len(list.Items)
	c.steps += (len(list.Items) - i) / 16
	list.Items, list.Positions = slices.Delete(list.Items, i, i+1), nil
	return v, nil
}

func listRemove(c *Call, l *List) {
	if i := listIndex(c); i >= 0 {
		l.Items = slices.Delete(l.Items, i, i+1)
	}
}

func listSort(c *Call, l *List) {
	l.Items = c.SortBy(c.Each(l), c.Bool("reverse", false), c.Plained)
}

// SortBy returns items in the order of their keys, which must be plain. It is stable, also in reverse.
func (c *Call) SortBy(items []Value, reverse bool, key func(Value) Value) []Value {
	type keyed struct{ key, item Value }
	all := make([]keyed, len(items))
	for i, item := range items {
		all[i] = keyed{key(item), item}
	}
	slices.SortStableFunc(all, func(a, b keyed) int {
		if reverse {
			a, b = b, a
		}
		if c.Failed() {
			return 0
		}
		order, err := Compare(a.key, b.key)
		c.Fail(errors.Join(err, c.Spend(1)))
		return order
	})
	sorted := make([]Value, len(all))
	for i := range all {
		sorted[i] = all[i].item
	}
	return sorted
}

// Pairs is a dict's items().
func Pairs(d *Dict) *List {
	pairs := NewList()
	for key, value := range d.All() {
		pairs.Append(Tuple{key, value})
	}
	return pairs
}

func dictValues(c *Call) (Value, error) {
	values := NewList()
	for _, value := range c.Mapping(c.Subject).All() {
		values.Append(value)
	}
	return values, nil
}

func dictGet(c *Call) (Value, error) {
	if d, ok := c.Subject.(*Dict); ok {
		if refused, isLacking := d.Lacking(c.Arg("key")); isLacking {
			return refused, nil
		}
	}
	if v, ok := item(c.Subject, c.Key(c.Arg("key"))); ok {
		return v, nil
	}
	return c.Arg("default"), nil
}

func dictClear(c *Call) (Value, error) {
	*c.Subject.(*Dict) = Dict{}
	return nil, nil
}

func dictPop(c *Call) (Value, error) {
	d, key := c.Subject.(*Dict), c.Key(c.Arg("key"))
	v, err := dictGet(c)
	c.steps += d.Len()
	if !d.Delete(key) && !c.Has("default") {
		return nil, fmt.Errorf("there is no key %s", Repr(key))
	}
	return v, err
}

func dictPopItem(c *Call) (Value, error) {
	d := c.Subject.(*Dict)
	if d.Len() == 0 {
		return nil, errors.New("the dictionary is empty")
	}
	last := d.entries[d.Len()-1]
	d.Delete(last.Key)
	return Tuple{last.Key, last.Value}, c.Spend(d.Len())
}

func dictSetDefault(c *Call) (Value, error) {
	d, key := c.Subject.(*Dict), c.Key(c.Arg("key"))
	if !d.Has(key) {
		d.Set(key, c.stored(c.Arg("default")))
	}
	return d.Value(key), nil
}

func dictUpdate(c *Call) (Value, error) {
	more, _ := c.stored(dictFromArguments(c)).(*Dict)
	c.Subject.(*Dict).Update(more)
	return nil, nil
}
