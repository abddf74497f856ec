package jinja

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Equal is Python's ==.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case string, Trusted:
		x, _ := Text(a)
		y, ok := Text(b)
		return ok && x == y
	case bool, int, float64, *big.Int:
		if x, y, ok := bothInts(a, b); ok {
			return x == y
		}
		if x, y, ok := bothBig(a, b); ok {
			return x.Cmp(y) == 0
		}
		x, _ := Number(a)
		y, ok := Number(b)
		return ok && x == y
	case *List:
		other, ok := b.(*List)
		return ok && (a == other || slices.EqualFunc(a.Items, other.Items, Equal))
	case Tuple:
		other, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, other, Equal)
	case *Dict:
		other, ok := b.(*Dict)
		return ok && (a == other || equalDicts(a, other))
	case Time:
		other, ok := b.(Time)
		return ok && a.DateOnly == other.DateOnly && a.Equal(other.Time)
	case Scope:
		return false
	}
	return a == b
}

func equalDicts(a, b *Dict) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, value := range a.All() {
		if other, ok := b.Get(key); !ok || !Equal(value, other) {
			return false
		}
	}
	return true
}

func bothInts(a, b Value) (x, y int, ok bool) {
	x, okA := Int(a)
	y, okB := Int(b)
	return x, y, okA && okB
}

// Compare orders two values as Python's < does, and fails where that does.
func Compare(a, b Value) (int, error) { return compare("<", a, b) }

func compare(operator string, a, b Value) (int, error) {
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			return strings.Compare(x, y), nil
		}
	case bool, int, float64, *big.Int:
		if i, j, ok := bothInts(a, b); ok {
			return cmp.Compare(i, j), nil
		}
		if i, j, ok := bothBig(a, b); ok {
			return i.Cmp(j), nil
		}
		if g, ok := Number(b); ok {
			f, _ := Number(a)
			return cmp.Compare(f, g), nil
		}
	case *List:
		if y, ok := b.(*List); ok {
			return compareItems(operator, x.Items, y.Items)
		}
	case Tuple:
		if y, ok := b.(Tuple); ok {
			return compareItems(operator, x, y)
		}
	case Time:
		if y, ok := b.(Time); ok {
			return x.Compare(y.Time), nil
		}
	case Duration:
		if y, ok := b.(Duration); ok {
			return cmp.Compare(x, y), nil
		}
	}
	return 0, fmt.Errorf("'%s' not supported between instances of '%s' and '%s'", operator, TypeName(a), TypeName(b))
}

func compareItems(operator string, a, b []Value) (int, error) {
	for i := range min(len(a), len(b)) {
		if !Equal(a[i], b[i]) {
			return compare(operator, a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}
