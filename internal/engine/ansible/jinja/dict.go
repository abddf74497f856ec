package jinja

import (
	"iter"
	"maps"
	"math"
	"slices"

	"labctl/internal/protocol/event"
)

// Entry is one key of a Dict, with where the key and its value were written, if they were.
type Entry struct {
	Key, Value       Value
	KeyPos, ValuePos event.Position
	// Secret is set for an entry of a vaulted file, and for a variable that a task made from a secret or under no_log.
	Secret bool
	// Unsafe is set for a registered result and an !unsafe value. It matters only before 2.19.
	Unsafe bool
}

// Dict is Python's dict: it keeps the order of insertion, and keys need not be strings.
// The zero Dict is empty, and a nil *Dict may be read. Many goroutines may read one that nobody changes.
// A *Dict is also a Scope.
type Dict struct {
	// Pos is where the mapping starts, if it was loaded from a file.
	Pos event.Position

	entries []Entry
	index   map[any]int // nil while a linear search is quicker
	lacking []string
}

const smallDict = 8

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// DictOf returns a dict of keys and values given in turn.
func DictOf(pairs ...Value) *Dict {
	d := &Dict{entries: make([]Entry, 0, len(pairs)/2)}
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

type compoundKey string

// hashKey gives equal values the same comparable form: 1, 1.0 and True are one key.
func hashKey(key Value) any {
	switch k := key.(type) {
	case string, int, nil:
		return key
	case Trusted:
		return k.Text
	case bool:
		n, _ := Int(k)
		return n
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < 1<<62 {
			return int(k)
		}
		return key
	}
	return compoundKey(Repr(key))
}

func (d *Dict) find(key Value) int {
	if d == nil {
		return -1
	}
	hash := hashKey(key)
	if d.index != nil {
		if i, ok := d.index[hash]; ok {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if hashKey(d.entries[i].Key) == hash {
			return i
		}
	}
	return -1
}

// Grow makes room for n more keys.
func (d *Dict) Grow(n int) { d.entries = slices.Grow(d.entries, n) }

// Len returns the number of keys.
func (d *Dict) Len() int { return len(d.Entries()) }

// Entries returns the entries in order. The caller must not change them.
func (d *Dict) Entries() []Entry {
	if d == nil {
		return nil
	}
	return d.entries
}

// All ranges over keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for _, e := range d.Entries() {
			if !yield(e.Key, e.Value) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (d *Dict) Keys() []Value {
	keys := make([]Value, d.Len())
	for i, e := range d.Entries() {
		keys[i] = e.Key
	}
	return keys
}

// Names returns the keys in order, each as Str gives it.
func (d *Dict) Names() []string {
	names := make([]string, d.Len())
	for i, e := range d.Entries() {
		names[i] = Str(e.Key)
	}
	return names
}

// Entry returns a key's entry.
func (d *Dict) Entry(key Value) (Entry, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i], true
	}
	return Entry{}, false
}

// Get returns a key's value.
func (d *Dict) Get(key Value) (Value, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].Value, true
	}
	return nil, false
}

// Lookup is Get for a string key.
func (d *Dict) Lookup(name string) (Value, bool) { return d.Get(name) }

// Value returns a key's value, or nil.
func (d *Dict) Value(key Value) Value {
	v, _ := d.Get(key)
	return v
}

// Has reports whether the key is there.
func (d *Dict) Has(key Value) bool { return d.find(key) >= 0 }

// Set sets a key to a value that was written nowhere. A key that is there keeps its place in the order.
func (d *Dict) Set(key, value Value) { d.SetEntry(Entry{Key: key, Value: value}) }

// SetEntry is Set with positions.
func (d *Dict) SetEntry(e Entry) {
	if i := d.find(e.Key); i >= 0 {
		e.Key = d.entries[i].Key
		d.entries[i] = e
		return
	}
	d.entries = append(d.entries, e)
	if d.index != nil {
		d.index[hashKey(e.Key)] = len(d.entries) - 1
	} else {
		d.reindex()
	}
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.entries) > smallDict {
		d.index = make(map[any]int, 2*len(d.entries))
		for i, e := range d.entries {
			d.index[hashKey(e.Key)] = i
		}
	}
}

// Delete removes a key, and reports whether it was there.
func (d *Dict) Delete(key Value) bool {
	i := d.find(key)
	if i < 0 {
		return false
	}
	d.entries = slices.Concat(d.entries[:i], d.entries[i+1:])
	d.reindex()
	return true
}

// Update sets every entry of other, with its positions.
func (d *Dict) Update(other *Dict) {
	for _, e := range other.Entries() {
		d.SetEntry(e)
	}
}

// Clone returns a shallow copy; that of a nil dict is empty.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return &Dict{}
	}
	return &Dict{Pos: d.Pos, entries: slices.Clone(d.entries), index: maps.Clone(d.index), lacking: d.lacking}
}

// Sorted returns a shallow copy in the order of its keys.
func (d *Dict) Sorted() *Dict {
	sorted := d.Clone()
	slices.SortStableFunc(sorted.entries, func(a, b Entry) int {
		order, err := Compare(a.Key, b.Key)
		if err != nil {
			order, _ = Compare(Str(a.Key), Str(b.Key))
		}
		return order
	})
	sorted.reindex()
	return sorted
}

// Merge returns low with high laid over it, merging dicts that both have under one key, as
// hash_behaviour = merge does. Neither is changed, though the result shares values with them.
func Merge(low, high *Dict) *Dict {
	merged := low.Clone()
	for _, e := range high.Entries() {
		under, wasDict := merged.Value(e.Key).(*Dict)
		if over, isDict := e.Value.(*Dict); wasDict && isDict {
			e.Value = Merge(under, over)
		}
		merged.SetEntry(e)
	}
	return merged
}

// SetLacking names facts that Ansible would have put in the dict. Reading one that is not there is refused.
func (d *Dict) SetLacking(keys []string) { d.lacking = keys }

// Lacking gives the value of such a fact.
func (d *Dict) Lacking(key Value) (Value, bool) {
	name, _ := key.(string)
	if d == nil || !slices.Contains(d.lacking, name) || d.Has(name) {
		return nil, false
	}
	return &Undefined{Name: name, Err: Refuse("Gathering the fact '%s' on this node", name)}, true
}
