package filters

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
)

func dictToItems(c *call) (value, error) {
	if !jinja.IsMapping(c.Subject) {
		return nil, fmt.Errorf("dict2items requires a dictionary, got %s instead.", jinja.TypeName(c.Subject))
	}
	items := jinja.NewList()
	for key, item := range c.Mapping(c.Subject).All() {
		if _, isScope := c.Subject.(*jinja.Evaluator); !isScope { // a host's variables stay lazy
			c.Fail(jinja.Require(item))
		}
		items.Append(jinja.DictOf(c.Key(c.Or("key_name", "key")), key, c.Key(c.Or("value_name", "value")), item))
	}
	return items, nil
}

func itemsToDict(c *call) (value, error) {
	if _, ok := jinja.Items(c.Subject); !ok {
		return nil, fmt.Errorf("items2dict requires a list, got %s instead.", jinja.TypeName(c.Subject))
	}
	keyName, valueName, d := c.Key(c.Or("key_name", "key")), c.Key(c.Or("value_name", "value")), jinja.NewDict()
	for _, item := range c.Each(c.Subject) {
		entry := c.Mapping(item)
		if !entry.Has(keyName) || !entry.Has(valueName) {
			return nil, fmt.Errorf("items2dict requires each dictionary in the list to contain the keys %s and %s.", jinja.Repr(keyName), jinja.Repr(valueName))
		}
		d.Set(c.Key(entry.Value(keyName)), entry.Value(valueName))
	}
	return d, nil
}

func dictSort(c *call) (value, error) {
	by := slices.Index([]string{"key", "value"}, c.String("by", "key"))
	if by < 0 {
		return nil, errors.New(`You can only sort by either "key" or "value"`)
	}
	pairs := jinja.Pairs(c.Mapping(c.Subject)).Items
	return list(c.SortBy(pairs, c.Bool("reverse", false), func(pair value) value { return sortKey(c, pair, by) })), nil
}

func combine(c *call) (value, error) {
	m := merger{c, false, "replace"}
	for name, option := range c.Named.All() {
		switch name {
		case "recursive":
			m.recursive = jinja.Truthy(option)
		case "list_merge":
			m.lists = c.AsString(option)
		default:
			return nil, errors.New("'recursive' and 'list_merge' are the only valid keyword arguments")
		}
	}
	if !slices.Contains(strings.Fields("replace keep append prepend append_rp prepend_rp"), m.lists) {
		return nil, errors.New("'list_merge' must be replace, keep, append, prepend, append_rp or prepend_rp")
	}
	var layers []value
	for _, term := range append([]value{c.Subject}, c.Rest...) {
		layers = append(layers, c.Each(jinja.Tuple(jinja.AsList(term)))...)
	}
	layers = slices.DeleteFunc(layers, func(layer value) bool { return layer == nil })
	merged := jinja.NewDict()
	for _, layer := range layers {
		if kind := jinja.TypeName(layer); len(layers) > 1 && jinja.IsMapping(layer) && kind != "dict" {
			return nil, fmt.Errorf("it needs dictionaries, and a %s is none; make one of it with dict(...)", kind)
		}
		merged = m.dicts(merged, c.Mapping(layer), 0)
	}
	return merged, nil
}

type merger struct {
	*call
	recursive bool
	lists     string
}

func (m merger) dicts(low, high *jinja.Dict, depth int) *jinja.Dict {
	if depth > 200 {
		m.Failf("the dictionaries are nested too deeply")
	}
	if m.Failed() {
		return high
	}
	if low.Len() == high.Len() {
		if same, err := m.Holds("==", low, high); same && err == nil {
			return high
		}
	}
	merged := low.Clone()
	for _, entry := range high.Entries() {
		m.Fail(jinja.Require(entry.Value))
		switch under, over := low.Value(entry.Key), entry.Value; {
		case m.recursive && jinja.IsMapping(under) && jinja.IsMapping(over):
			entry.Value = m.dicts(m.Mapping(under), m.Mapping(over), depth+1)
		case m.lists != "replace" && jinja.TypeName(under) == "list" && jinja.TypeName(over) == "list":
			entry.Value = list(m.items(m.Each(m.Plained(under)), m.Each(m.Plained(over))))
		}
		merged.SetEntry(entry)
	}
	return merged
}

func (m merger) items(low, high []value) []value {
	how, removePresent := strings.CutSuffix(m.lists, "_rp")
	if removePresent {
		low = slices.DeleteFunc(slices.Clone(low), setOf(high).has)
	}
	switch how {
	case "keep":
		return low
	case "append":
		return slices.Concat(low, high)
	}
	return slices.Concat(high, low)
}

func extract(c *call) (value, error) {
	keys := []value{c.Key(c.Subject)}
	if more := c.Plained(c.Arg("morekeys")); jinja.TypeName(more) == "list" {
		keys = append(keys, c.Each(more)...)
	} else if more != nil {
		keys = append(keys, more)
	}
	v := c.Arg("container")
	for _, key := range keys {
		v = jinja.GetItem(v, key)
	}
	return v, nil
}

func subelements(c *call) (value, error) {
	path := c.Plained(c.Arg("subelements"))
	if dotted, ok := path.(string); ok {
		path = jinja.ListOf(strings.Split(dotted, "."))
	}
	return list(Subelements(c, c.Subject, c.Each(path), c.Bool("skip_missing", false))), nil
}

// Subelements pairs each dict of a list, or each value of a dict, with each item of the list that a path leads to in it.
func Subelements(c *jinja.Call, parents jinja.Value, path []jinja.Value, skipMissing bool) (pairs []jinja.Value) {
	elements := c.Each(parents)
	for i, key := range elements {
		if jinja.IsMapping(parents) {
			elements[i] = jinja.GetItem(parents, key)
		}
	}
	for _, element := range elements {
		children := element
		for i, key := range path {
			if skipMissing && !jinja.IsMapping(children) && i > 0 {
				children = list(nil)
				break
			}
			var found bool
			children, found = c.Mapping(children).Get(key)
			if !found {
				children = list(nil)
				if !skipMissing {
					c.Failf("could not find the key %s in an item; skip_missing passes over such items", jinja.Repr(key))
				}
				break
			}
		}
		c.Fail(jinja.Require(children))
		if jinja.TypeName(children) != "list" {
			c.Failf("the key %s should point to a list, got %s", jinja.Repr(list(path)), jinja.TypeName(children))
		}
		for _, child := range c.Each(children) {
			pairs = append(pairs, jinja.Tuple{element, child})
		}
	}
	return pairs
}

func rekeyOnMember(c *call) (value, error) {
	duplicates, rekeyed := c.String("duplicates", "error"), jinja.NewDict()
	if duplicates != "error" && duplicates != "overwrite" {
		return nil, errors.New("duplicates must be error or overwrite")
	}
	for _, item := range c.Each(c.Subject) {
		if jinja.IsMapping(c.Subject) {
			item = jinja.GetItem(c.Subject, item)
		}
		key, ok := c.Mapping(item).Get(c.Arg("key"))
		if !ok {
			return nil, fmt.Errorf("Key %s was not found", jinja.Repr(c.Arg("key")))
		}
		if rekeyed.Has(key) && duplicates == "error" {
			return nil, fmt.Errorf("Key %s is not unique, cannot convert to dict", jinja.Repr(key))
		}
		rekeyed.Set(c.Key(key), item)
	}
	return rekeyed, nil
}
