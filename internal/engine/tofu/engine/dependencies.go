package engine

import (
	"slices"

	"labctl/internal/engine/tofu/states"
)

// dependencies has, for each block, the sorted blocks that its objects needed when they were made.
// The lists are shared and never changed: a chain of n blocks has n²/2 entries, too many to copy or to hash.
type dependencies map[string][]string

func (d dependencies) add(object states.Object) {
	block := object.Addr.Block()
	d[block] = union(d[block], sorted(object.Dependencies))
}

func sorted(names []string) []string {
	if slices.IsSorted(names) {
		return names
	}
	return slices.Sorted(slices.Values(names))
}

func holds(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// union merges two sorted lists. It may return one of them.
func union(a, b []string) []string {
	if len(a) < len(b) {
		a, b = b, a
	}
	missing := without(b, a)
	if len(missing) == 0 {
		return a
	}
	merged := make([]string, 0, len(a)+len(missing))
	for _, name := range missing {
		at, _ := slices.BinarySearch(a, name)
		merged, a = append(append(merged, a[:at]...), name), a[at:]
	}
	return append(merged, a...)
}

// without returns the names of one sorted list that are not in another.
func without(names, others []string) (rest []string) {
	for _, name := range names {
		if len(others) == 0 || others[0] != name {
			at, found := slices.BinarySearch(others, name)
			if others = others[at:]; !found {
				rest = append(rest, name)
				continue
			}
		}
		others = others[1:]
	}
	return rest
}
