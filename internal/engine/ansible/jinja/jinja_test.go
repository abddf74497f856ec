package jinja

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"labctl/internal/protocol/event"
)

// The language itself is held to recordings of ansible-core in internal/engine/ansible/templar.

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a {{- b.c[1:2] | d(e, f=1.5e3) if g is not h 'i' else {'j': (k,)} -}} l",
		"#jinja2: lstrip_blocks: True\n {%+ for a, b in c if d recursive %}{# e #}{% else %}{% endfor +%}\n",
		"{% macro a(b=1) %}{% call(c) d() %}{% endcall %}{% endmacro %}{% raw %}{{{% endraw %}",
		"{% extends a %}{% block b %}{% from c import d as e with context %}{% set f | g %}{% endset %}{% endblock %}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, errTemplate := Parse(source, Syntax{})
		_, errExpression := ParseExpression(source)
		for _, err := range []error{errTemplate, errExpression} {
			if err != nil && !IsKind(err, Unsupported) && !IsKind(err, BadSyntax) {
				t.Errorf("%q: %v is not a syntax error", source, err)
			}
		}
	})
}

func randomValue(r *rand.Rand, depth int) Value {
	text := func() string {
		pieces := []string{"a", "é", "😀", "'", `"`, `\`, "\n", "\x01", " ", "{{", "%}"}
		r.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
		return strings.Join(pieces[:r.IntN(5)], "")
	}
	list, dict := NewList(), NewDict()
	for i := r.IntN(12); i > 0 && depth > 0; i-- {
		list.Append(randomValue(r, depth-1))
		dict.Set(text(), list.Items[0])
	}
	return []Value{nil, true, r.Int() - r.Int(), r.NormFloat64() * 1e18, r.Float64() / 1e3, text(), list, dict}[r.IntN(8)]
}

func TestValuesSurviveJSONAndRepr(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		v := randomValue(r, 2)
		decoded, err := FromJSON([]byte(ToJSON(v, JSONOptions{Indent: " "})))
		if err != nil || Repr(decoded) != Repr(v) {
			t.Fatalf("%s came back from JSON as %s, %v", Repr(v), Repr(decoded), err)
		}
		evaluated, err := NewEvaluator(nil, nil, nil).Expression(Repr(v), event.Position{})
		if err != nil || !Equal(evaluated, v) {
			t.Fatalf("%s evaluates to %s, %v", Repr(v), Repr(evaluated), err)
		}
	}
}

func TestDictKeepsOrderThroughChanges(t *testing.T) {
	r, d := rand.New(rand.NewPCG(5, 6)), NewDict()
	var order []Value
	for range 2000 {
		key := r.IntN(2 * smallDict)
		if i := slices.Index(order, Value(key)); r.IntN(2) == 0 {
			if d.Delete(float64(key)) {
				order = slices.Delete(order, i, i+1)
			}
		} else if d.Set(key, -key); i < 0 {
			order = append(order, key)
		}
		if !slices.Equal(d.Keys(), order) || d.Has(key) && d.Value(key) != -key {
			t.Fatalf("got %s, want the keys %v", Repr(d), order)
		}
	}
}

func TestMergeKeepsPositionsAndItsInputs(t *testing.T) {
	low, high := DictOf("a", DictOf("x", 1), "b", 1), DictOf("a", DictOf("y", 2))
	high.SetEntry(Entry{Key: "b", Value: 2, KeyPos: event.Position{File: "high.yml", Line: 4, Column: 1}})
	merged := Merge(low, high)
	entry, _ := merged.Entry("b")
	if got, _ := json.Marshal(merged); string(got) != `{"a":{"x":1,"y":2},"b":2}` || entry.KeyPos.String() != "high.yml:4:1" {
		t.Errorf("got %s, with b at %s", got, entry.KeyPos)
	}
	if Repr(low) != "{'a': {'x': 1}, 'b': 1}" {
		t.Errorf("the lower dict became %s", Repr(low))
	}
}
