package providers

import (
	"math/big"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/plugin"
)

// Object holds a value for every attribute of a Type.
type Object map[string]cty.Value

// Value returns the object as one value.
func (o Object) Value() cty.Value { return cty.ObjectVal(o) }

func (o Object) has(name string) bool { return o[name].IsKnown() && !o[name].IsNull() }

func (o Object) text(name string) string {
	if !o.has(name) {
		return ""
	}
	return o[name].AsString()
}

func (o Object) number(name string) int64 {
	if !o.has(name) {
		return 0
	}
	number, _ := o[name].AsBigFloat().Int64()
	return number
}

func (o Object) flag(name string) bool { return o.has(name) && o[name].True() }

// texts returns the strings of a wholly known list or set, without the null ones.
func (o Object) texts(name string) (texts []string) {
	if !o.has(name) {
		return nil
	}
	for _, item := range o[name].AsValueSlice() {
		if !item.IsNull() {
			texts = append(texts, item.AsString())
		}
	}
	return texts
}

func (o Object) setText(name, text string) { o[name] = cty.StringVal(text) }

// within checks that each attribute, if it is known, is a whole number in a range.
func (o Object) within(low, high int64, names ...string) plugin.Problems {
	for _, name := range names {
		if !o.has(name) {
			continue
		}
		switch number, accuracy := o[name].AsBigFloat().Int64(); {
		case accuracy != big.Exact:
			return plugin.Fail("Configuration Read Error", "%s must be a whole number that fits 64 bits.", name).About(name)
		case number < low || number > high:
			return plugin.Fail("Invalid Attribute Value", "%s must be from %d to %d, but is %d.", name, low, high, number).About(name)
		}
	}
	return nil
}

// Same reports whether two unmarked values are known to be equal.
func Same(a, b cty.Value) bool {
	equal := a.Equals(b)
	return equal.IsKnown() && equal.True()
}

// exactlyOne complains of each of two arguments unless just one is set.
func (o Object) exactlyOne(a, b string) (problems plugin.Problems) {
	if o[a].IsKnown() && o[b].IsKnown() && o.has(a) == o.has(b) {
		for _, name := range []string{a, b} {
			problems = append(problems, plugin.Fail("Invalid Attribute Combination", "Set exactly one of %s and the other argument (%s, %s).", name, a, b).About(name)...)
		}
	}
	return problems
}

// someOf complains unless at least one of the arguments is set.
func (o Object) someOf(names ...string) plugin.Problems {
	if slices.ContainsFunc(names, func(name string) bool { return !o[name].IsNull() }) {
		return nil
	}
	return plugin.Fail("Missing Attribute Configuration", "Set at least one of %s.", strings.Join(names, ", "))
}
