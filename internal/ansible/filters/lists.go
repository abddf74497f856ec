package filters

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/jinja"
)

func list(items []value) *jinja.List { return jinja.NewList(items...) }

func orDefault(c *call) (value, error) {
	defined, err := jinja.IsDefined(c.Subject)
	if jinja.TypeName(c.Subject) == "Undefined" {
		defined = true // Ansible's default does not know the value of an inline if without else
	}
	if !defined || c.Bool("boolean", false) && !jinja.Truthy(c.Subject) {
		return c.Or("default_value", ""), err
	}
	return c.Subject, nil
}

func mandatory(c *call) (value, error) {
	defined, err := jinja.IsDefined(c.Subject)
	if defined || err != nil {
		return c.Subject, err
	}
	if c.Arg("msg") != nil {
		return nil, errors.New(jinja.Str(c.Plained(c.Arg("msg"))))
	}
	if u, ok := c.Subject.(*jinja.Undefined); ok && u.Name != "" {
		return nil, fmt.Errorf("Mandatory variable '%s' not defined.", u.Name)
	}
	return nil, errors.New("Mandatory variable not defined.")
}

func ternary(c *call) (value, error) {
	switch {
	case c.Subject == nil && c.Arg("none_val") != nil:
		return c.Arg("none_val"), nil
	case jinja.Truthy(c.Subject):
		return c.Arg("true_val"), nil
	}
	return c.Arg("false_val"), jinja.Require(c.Subject)
}

func typeDebug(c *call) (value, error) { return jinja.TypeName(c.Subject), nil }

func length(c *call) (value, error) {
	n, ok := jinja.Len(c.Subject)
	if !ok {
		return nil, fmt.Errorf("object of type '%s' has no len()", jinja.TypeName(c.Subject))
	}
	return n, nil
}

func end(index int, which string) run {
	return func(c *call) (value, error) {
		items, ok := jinja.Items(c.Subject)
		if !ok {
			items = c.Each(c.Subject)
		}
		if len(items) == 0 {
			return jinja.Missing("No %s item, sequence was empty.", which), nil
		}
		return items[(index+len(items))%len(items)], nil
	}
}

func reverse(c *call) (value, error) {
	if s, ok := c.Subject.(string); ok {
		return jinja.Reverse(s), c.SpendText(1, len(s))
	}
	items := c.Each(c.Subject)
	slices.Reverse(items)
	return list(items), nil
}

func attr(c *call) (value, error) {
	if v, ok := jinja.Attribute(c.Subject, c.String("name", "")); ok {
		return v, nil
	}
	return jinja.Missing("object of type '%s' has no attribute '%s'", jinja.TypeName(c.Subject), c.String("name", "")), nil
}

// follow returns the part of v that an attribute such as "home.dir" or "0" names; nil names v itself.
// A fallback that is not nil stands in for a part that is undefined.
func follow(v, attribute, fallback value) value {
	var steps []value
	if path, ok := attribute.(string); ok {
		for step := range strings.SplitSeq(path, ".") {
			if n, err := strconv.Atoi(step); err == nil && step[0] >= '0' {
				steps = append(steps, n)
			} else {
				steps = append(steps, step)
			}
		}
	} else if n, ok := jinja.Int(attribute); ok {
		steps = []value{n}
	}
	for _, step := range steps {
		v = jinja.GetItem(v, step)
		if defined, err := jinja.IsDefined(v); !defined && err == nil && fallback != nil {
			v = fallback
		}
	}
	return v
}

// sortKey is what an item is compared by: an attribute, in lower case unless case_sensitive is set.
func sortKey(c *call, item, attribute value) value {
	key := c.Plained(follow(item, attribute, c.Arg("default")))
	if s, ok := key.(string); ok && !c.Bool("case_sensitive", false) {
		return strings.ToLower(s)
	}
	return key
}

func sortItems(c *call) (value, error) {
	attributes := []value{c.Arg("attribute")}
	if s, ok := attributes[0].(string); ok {
		attributes = jinja.ListOf(strings.Split(s, ",")).Items
	}
	return list(c.SortBy(c.Each(c.Subject), c.Bool("reverse", false), func(item value) value {
		var key jinja.Tuple
		for _, attribute := range attributes {
			key = append(key, sortKey(c, item, attribute))
		}
		return key
	})), nil
}

func extreme(largest bool) run {
	return func(c *call) (value, error) {
		sorted := c.SortBy(c.Each(c.Subject), largest, func(item value) value { return sortKey(c, item, c.Arg("attribute")) })
		if len(sorted) == 0 {
			return jinja.Missing("No aggregated item, sequence was empty."), nil
		}
		return sorted[0], nil
	}
}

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
	return list(slices.DeleteFunc(c.Each(c.Subject), func(item value) bool { return !seen.add(sortKey(c, item, c.Arg("attribute"))) })), nil
}

// setFilter keeps what is only in the subject, in both, or only in the argument.
// Ansible promises no order; but it gives small integers in rising order, and people come to rely on that.
func setFilter(onlyLeft, both, onlyRight bool) jinja.Func {
	return plain("b", func(c *call) (value, error) {
		a, b := c.Each(c.Subject), c.Each(c.Arg("b"))
		left, right, seen := setOf(a), setOf(b), set{}
		kept := slices.DeleteFunc(slices.Concat(a, b), func(item value) bool {
			inLeft, inRight := left.has(item), right.has(item)
			return !(both && inLeft && inRight || onlyLeft && !inRight || onlyRight && !inLeft) || !seen.add(item)
		})
		if !slices.ContainsFunc(kept, func(item value) bool { return jinja.TypeName(item) != "int" }) {
			kept = c.SortBy(kept, false, c.Plained)
		}
		return list(kept), nil
	})
}

func groupBy(c *call) (value, error) {
	key := func(item value) value { return sortKey(c, item, c.Arg("attribute")) }
	groups := jinja.NewList()
	var members *jinja.List
	for _, item := range c.SortBy(c.Each(c.Subject), false, key) {
		if members == nil || !jinja.Equal(key(item), key(members.Items[0])) {
			members = jinja.NewList()
			groups.Append(jinja.Group(follow(item, c.Arg("attribute"), c.Arg("default")), members))
		}
		members.Append(item)
	}
	return groups, nil
}

func join(c *call) (value, error) {
	separator := jinja.Str(c.Plained(c.Or("d", "")))
	var parts []string
	for _, item := range c.Each(c.Subject) {
		parts = append(parts, jinja.Str(c.Plained(follow(item, c.Arg("attribute"), nil))))
	}
	if !c.Afford(len(parts), len(separator)) {
		return nil, nil
	}
	return strings.Join(parts, separator), nil
}

func sum(c *call) (total value, err error) {
	total = c.Or("start", 0)
	for _, item := range c.Each(c.Subject) {
		if total, err = c.Arithmetic("+", total, follow(item, c.Arg("attribute"), nil)); err != nil {
			break
		}
	}
	return total, err
}

func mapEach(c *call) (value, error) {
	if err := jinja.Require(c.Subject); err != nil || !jinja.Truthy(c.Subject) {
		return list(nil), err
	}
	if len(c.Rest) == 0 && !c.Named.Has("attribute") {
		return nil, errors.New("map needs the name of a filter, or attribute='name'")
	}
	items := c.Each(c.Subject)
	for i, item := range items {
		var err error
		if len(c.Rest) == 0 {
			items[i] = follow(item, c.Named.Value("attribute"), c.Named.Value("default"))
		} else if items[i], err = c.Apply(jinja.Filter, c.AsString(c.Plained(c.Rest[0])), item, c.Rest[1:], c.Named); err != nil {
			return nil, err
		}
	}
	return list(items), nil
}

// choose makes select, reject, selectattr and rejectattr.
func choose(keep, byAttribute bool) run {
	return func(c *call) (value, error) {
		kept := jinja.NewList()
		if !jinja.Truthy(c.Subject) {
			return kept, nil
		}
		for _, item := range c.Each(c.Subject) {
			verdict := item
			if byAttribute {
				verdict = follow(item, c.Arg("attribute"), nil)
			}
			var err error
			if len(c.Rest) > 0 {
				verdict, err = c.Apply(jinja.Test, c.AsString(c.Rest[0]), verdict, c.Rest[1:], c.Named)
			}
			if c.Fail(err); err == nil {
				c.Fail(jinja.Require(verdict))
			}
			if c.Failed() {
				break
			}
			if jinja.Truthy(verdict) == keep {
				kept.Append(item)
			}
		}
		return kept, nil
	}
}

func flatten(c *call) (value, error) {
	flat := jinja.NewList()
	var add func(v value, levels, depth int)
	add = func(v value, levels, depth int) {
		if depth > 200 {
			c.Failf("the list is nested too deeply")
		}
		for _, item := range c.Each(v) {
			c.Fail(jinja.Require(item))
			switch kind := jinja.TypeName(item); {
			case c.Failed():
				return
			case c.Bool("skip_nulls", true) && (item == nil || item == "None" || item == "null"):
			case levels != 0 && (kind == "list" || kind == "tuple" || kind == "range"):
				add(item, levels-1, depth+1)
			default:
				flat.Append(item)
			}
		}
	}
	add(c.Subject, c.Int("levels", -1), 0)
	return flat, nil
}
