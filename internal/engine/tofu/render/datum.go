package render

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

type shape int

const (
	null shape = iota
	unknown
	scalar // a number or a bool
	text
	sequence
	object
)

// datum is a value as a diff sees it: lists, sets and tuples are alike, and so are maps and objects.
// A nil datum is one that is not there at all.
type datum struct {
	shape     shape
	sensitive bool
	literal   string // of a scalar or text
	elements  []*datum
	entries   map[string]*datum
	untyped   bool // an attribute of any type, whose known values carry no "# forces replacement"
	typedMap  bool // a map attribute of a schema, whose keys are quoted
	set       bool // a set attribute of a schema, whose elements have no order
	writeOnly bool // an attribute that is never stored
	blank     bool // an empty string that Terraform shows as null
}

func datumOf(value cty.Value) *datum {
	d := &datum{sensitive: value.IsMarked()}
	value, _ = value.Unmark()
	switch t := value.Type(); {
	case !value.IsKnown():
		d.shape = unknown
	case value.IsNull():
	case t == cty.String:
		d.shape, d.literal = text, value.AsString()
	case t == cty.Number:
		d.shape, d.literal = scalar, value.AsBigFloat().Text('f', -1)
	case t == cty.Bool:
		d.shape, d.literal = scalar, strconv.FormatBool(value.True())
	case t.IsMapType() || t.IsObjectType():
		d.shape, d.entries = object, map[string]*datum{}
		for key, entry := range value.Elements() {
			d.entries[key.AsString()] = datumOf(entry)
		}
	default:
		d.shape = sequence
		for _, element := range value.Elements() {
			d.elements = append(d.elements, datumOf(element))
		}
	}
	return d
}

// typed adds what the type of its unmarked value tells: maps are maps, and an object's null attributes are not shown.
func (d *datum) typed(value cty.Value) *datum {
	switch d.shape {
	case sequence:
		for i, element := range value.AsValueSlice() {
			d.elements[i].typed(element)
		}
	case object:
		d.typedMap = value.Type().IsMapType()
		for key, entry := range value.AsValueMap() {
			d.entries[key].typed(entry)
			if entry.IsNull() && !d.typedMap {
				delete(d.entries, key)
			}
		}
	}
	return d
}

// ofSchema adds what an attribute's declared type tells.
func (d *datum) ofSchema(t cty.Type, terraform bool) *datum {
	switch {
	case t == cty.DynamicPseudoType:
		d.untyped = true
	case t.IsCollectionType():
		d.set, d.typedMap = t.IsSetType(), t.IsMapType()
		for _, part := range slices.AppendSeq(slices.Clone(d.elements), maps.Values(d.entries)) {
			part.ofSchema(t.ElementType(), terraform)
		}
	case t.IsObjectType():
		for name, entry := range d.entries {
			switch {
			case entry.is(null):
				delete(d.entries, name)
			case terraform && entry.is(text) && entry.literal == "":
				d.entries[name] = &datum{blank: true}
			default:
				entry.ofSchema(t.AttributeType(name), terraform)
			}
		}
	}
	return d
}

func (d *datum) is(s shape) bool { return d != nil && d.shape == s }

func (d *datum) void() bool { return d == nil || d.shape == null }

func (d *datum) hidden() bool { return d != nil && d.sensitive }

// same compares two data. Exact also compares what is sensitive, and takes nothing unknown for equal.
func same(a, b *datum, exact bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	equal := func(x, y *datum) bool { return same(x, y, exact) }
	return a.shape == b.shape && a.literal == b.literal && (!exact || a.sensitive == b.sensitive && a.shape != unknown) &&
		slices.EqualFunc(a.elements, b.elements, equal) && maps.EqualFunc(a.entries, b.entries, equal)
}

// document returns the JSON object or array that a text spells, or nil.
func (d *datum) document() *datum {
	if !d.is(text) || !strings.HasPrefix(d.literal, "{") && !strings.HasPrefix(d.literal, "[") || !json.Valid([]byte(d.literal)) {
		return nil
	}
	var value ctyjson.SimpleJSONValue
	if value.UnmarshalJSON([]byte(d.literal)) != nil {
		return nil
	}
	return datumOf(value.Value)
}

// pair is an element before and after.
type pair struct{ before, after *datum }

// align matches two sequences along a longest common subsequence. Objects that take each other's place are paired.
func align(before, after []*datum) (pairs []pair) {
	i, j := 0, 0
	for _, shared := range append(common(before, after), nil) {
		// Each shared element is matched at its first chance; the nil after them stands for the ends.
		match := [2]int{len(before), len(after)}
		if shared != nil {
			equal := func(d *datum) bool { return same(d, shared, false) }
			match = [2]int{i + slices.IndexFunc(before[i:], equal), j + slices.IndexFunc(after[j:], equal)}
		}
		for ; i < match[0]; i++ {
			if before[i].is(object) && j < match[1] && after[j].is(object) {
				pairs = append(pairs, pair{before[i], after[j]})
				j++
			} else {
				pairs = append(pairs, pair{before[i], nil})
			}
		}
		for ; j < match[1]; j++ {
			pairs = append(pairs, pair{nil, after[j]})
		}
		if i < len(before) {
			pairs = append(pairs, pair{before[i], after[j]})
			i, j = i+1, j+1
		}
	}
	return pairs
}

// alignSets pairs the equal elements of two sets. Those that are new come last.
func alignSets(before, after []*datum) (pairs []pair) {
	after = slices.Clone(after)
	for _, old := range before {
		if i := slices.IndexFunc(after, func(d *datum) bool { return same(old, d, true) }); i >= 0 {
			pairs, after = append(pairs, pair{old, after[i]}), slices.Delete(after, i, i+1)
		} else {
			pairs = append(pairs, pair{old, nil})
		}
	}
	for _, added := range after {
		pairs = append(pairs, pair{nil, added})
	}
	return pairs
}

// common returns a longest common subsequence, or just the common end if finding it would take too long.
func common(a, b []*datum) (matches []*datum) {
	for len(a) > 0 && len(b) > 0 && same(a[len(a)-1], b[len(b)-1], false) {
		matches = append(matches, a[len(a)-1])
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if width := len(b) + 1; len(a)*len(b) <= 25_000_000 {
		lengths := make([]int32, (len(a)+1)*width)
		for i := 1; i <= len(a); i++ {
			for j := 1; j <= len(b); j++ {
				lengths[i*width+j] = max(lengths[(i-1)*width+j], lengths[i*width+j-1])
				if same(a[i-1], b[j-1], false) {
					lengths[i*width+j] = lengths[(i-1)*width+j-1] + 1
				}
			}
		}
		for i, j := len(a), len(b); i > 0 && j > 0; {
			switch {
			case same(a[i-1], b[j-1], false):
				i, j = i-1, j-1
				matches = append(matches, a[i])
			case lengths[(i-1)*width+j] > lengths[i*width+j-1]:
				i--
			default:
				j--
			}
		}
	}
	slices.Reverse(matches)
	return matches
}

// datumOrNil takes a null value for one that is not there.
func datumOrNil(value cty.Value) *datum {
	if value.IsNull() {
		return nil
	}
	return datumOf(value)
}
