package filters

import (
	"slices"

	"labctl/internal/engine/ansible/jinja"
)

// A set holds plain values, also those that Python cannot hash.
type set struct{ members jinja.Dict }

func setOf(items []value) *set {
	s := &set{}
	for _, item := range items {
		s.add(item)
	}
	return s
}

func (s *set) has(v value) bool { return s.members.Has(sortedDeep(v)) }

// add reports whether v is new.
func (s *set) add(v value) bool {
	before := s.members.Len()
	s.members.Set(sortedDeep(v), nil)
	return s.members.Len() > before
}

// sortedDeep returns v with the keys of all its dicts in order.
func sortedDeep(v value) value {
	switch v := v.(type) {
	case *jinja.Dict:
		sorted := jinja.NewDict()
		for key, item := range v.Sorted().All() {
			sorted.Set(key, sortedDeep(item))
		}
		return sorted
	case *jinja.List:
		sorted := jinja.NewList()
		for _, item := range v.Items {
			sorted.Append(sortedDeep(item))
		}
		return sorted
	}
	return v
}

func unique(c *call) (value, error) {
	var seen set
	items := c.Each(c.Subject)
	// Jinja cannot compare lists or dicts. Ansible then uses its own filter, which minds case.
	exact := c.Arg("attribute") == nil && slices.ContainsFunc(items, func(item value) bool {
		_, isList := item.(*jinja.List)
		return isList || jinja.IsMapping(item)
	})
	return list(slices.DeleteFunc(items, func(item value) bool {
		if exact {
			return !seen.add(c.Plained(item))
		}
		return !seen.add(sortKey(c, item, c.Arg("attribute")))
	})), nil
}

// setFilter keeps what is only in the subject, in both, or only in the argument.
func setFilter(onlyLeft, both, onlyRight bool) jinja.Func {
	return plain("b", func(c *call) (value, error) {
		a, b := c.Each(c.Subject), c.Each(c.Arg("b"))
		left, right, seen := setOf(a), setOf(b), set{}
		kept := slices.DeleteFunc(slices.Concat(a, b), func(item value) bool {
			inLeft, inRight := left.has(item), right.has(item)
			return !(both && inLeft && inRight || onlyLeft && !inRight || onlyRight && !inLeft) || !seen.add(item)
		})
		if !slices.ContainsFunc(kept, func(item value) bool { _, isInt := item.(int); return !isInt }) {
			kept = hashOrder(kept)
		}
		return list(kept), nil
	})
}

// hashOrder orders distinct ints about as a Python set does. Ansible promises no order for its
// set filters, but for numbers it is the same on every run, and so comes to be relied on.
func hashOrder(numbers []value) []value {
	size := 8
	for len(numbers)*5 >= (size-1)*3 {
		size *= 4
	}
	slots := make([]value, size)
	for _, n := range numbers {
		perturb := uint(n.(int))
		for i := perturb % uint(size); ; i = (i*5 + 1 + perturb) % uint(size) {
			probed := slots[i : i+1]
			if int(i)+10 <= size {
				probed = slots[i : i+10]
			}
			if free := slices.Index(probed, nil); free >= 0 {
				probed[free] = n
				break
			}
			perturb >>= 5
		}
	}
	return slices.DeleteFunc(slots, func(slot value) bool { return slot == nil })
}
