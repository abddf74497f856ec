package filters

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/jinja"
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
	if jinja.TypeName(c.Subject) == "LoopContext" {
		return jinja.GetItem(c.Subject, "length"), nil
	}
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
	key := c.Plained(follow(item, attribute, nil))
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

// groupBy takes a default, but as in Ansible an item that lacks the attribute is still an error.
func groupBy(c *call) (value, error) {
	key := func(item value) value { return sortKey(c, item, c.Arg("attribute")) }
	groups := jinja.NewList()
	var members *jinja.List
	for _, item := range c.SortBy(c.Each(c.Subject), false, key) {
		if members == nil || !jinja.Equal(key(item), key(members.Items[0])) {
			members = jinja.NewList()
			groups.Append(jinja.Group(follow(item, c.Arg("attribute"), nil), members))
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
	return strings.Clone(strings.Join(parts, separator)), nil // new text, even from one part
}

func sum(c *call) (total value, err error) {
	total = c.Or("start", 0)
	lost := 0.0 // to rounding; Python adds it back
	for _, item := range c.Each(c.Subject) {
		item = follow(item, c.Arg("attribute"), nil)
		a, _ := jinja.Number(total)
		b, _ := jinja.Number(item)
		if total, err = c.Arithmetic("+", total, item); err != nil {
			return nil, err
		}
		if math.Abs(a) < math.Abs(b) {
			a, b = b, a
		}
		lost += a - (a + b) + b
	}
	if f, ok := total.(float64); ok && !math.IsNaN(lost) {
		return f + lost, nil
	}
	return total, nil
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
			c.Fail(err)
			if err == nil {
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
