package templar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/filters"
	"labctl/internal/engine/ansible/jinja"
)

// flattenOnce replaces each list by its items.
func flattenOnce(terms []jinja.Value) (flat []jinja.Value) {
	for _, term := range terms {
		flat = append(flat, jinja.AsList(term)...)
	}
	return flat
}

func lookupDict(l *lookup) (results []jinja.Value) {
	for _, term := range l.terms {
		for key, value := range l.Mapping(term).All() {
			results = append(results, jinja.DictOf("key", key, "value", value))
		}
	}
	return results
}

func lookupIndexedItems(l *lookup) (results []jinja.Value) {
	for i, item := range flattenOnce(l.terms) {
		results = append(results, jinja.Tuple{i, item})
	}
	return results
}

func (l *lookup) lists() (lists [][]jinja.Value) {
	if len(l.terms) == 0 {
		l.Failf("it needs at least one list")
	}
	for _, term := range l.terms {
		lists = append(lists, l.Each(term))
	}
	return lists
}

func flattenRows(rows []jinja.Value) []jinja.Value {
	for i, row := range rows {
		rows[i] = jinja.NewList(flattenOnce(jinja.AsList(row))...)
	}
	return rows
}

func lookupNested(l *lookup) []jinja.Value { return flattenRows(filters.Product(l.Call, l.lists())) }

func lookupTogether(l *lookup) []jinja.Value { return flattenRows(filters.Zip(l.Call, l.lists(), nil)) }

func lookupRandomChoice(l *lookup) []jinja.Value {
	if len(l.terms) == 0 {
		return nil
	}
	return []jinja.Value{l.terms[filters.NewRandom(nil).Below(len(l.terms))]}
}

func lookupSubelements(l *lookup) []jinja.Value {
	if len(l.terms) < 2 || len(l.terms) > 3 {
		l.Failf("it needs a list of dictionaries, the name of a key, and optionally {skip_missing: true}")
		return nil
	}
	if len(l.terms) == 3 {
		l.Named = l.Mapping(l.terms[2])
	}
	if d, ok := l.terms[0].(*jinja.Dict); ok && jinja.Truthy(d.Value("skipped")) {
		return nil
	}
	if list, ok := l.terms[0].(*jinja.List); ok {
		list.Items = slices.DeleteFunc(list.Items, func(item jinja.Value) bool { return jinja.Truthy(jinja.GetItem(item, "skipped")) })
	}
	path := jinja.ListOf(strings.Split(l.AsString(l.terms[1]), ".")).Items
	pairs := filters.Subelements(l.Call, l.terms[0], path, l.flag("skip_missing", false))
	// Unlike the filter, the lookup takes the list out of its parent.
	for _, pair := range pairs {
		parent := jinja.AsList(pair)[0]
		for _, key := range path[:len(path)-1] {
			parent = jinja.GetItem(parent, key)
		}
		if d, ok := parent.(*jinja.Dict); ok {
			d.Delete(path[len(path)-1])
		}
	}
	return pairs
}

func lookupSequence(l *lookup) []jinja.Value {
	if len(l.terms) == 0 {
		l.terms = []jinja.Value{""}
	}
	return l.eachTerm("start end count stride format", func(shortForm string) []jinja.Value {
		l.readShortSequence(shortForm)
		return l.sequence()
	})
}

// readShortSequence reads [start-]end[/stride][:format].
func (l *lookup) readShortSequence(text string) {
	text, format, _ := strings.Cut(text, ":")
	text, stride, _ := strings.Cut(text, "/")
	start, end, hasStart := strings.Cut(text, "-")
	if strings.HasPrefix(stride, "-") {
		l.Failf("the short form cannot count backwards; write start=3 end=1 stride=-1")
	}
	if !hasStart {
		start, end = "", start
	}
	for name, given := range map[string]string{"start": start, "end": end, "stride": stride, "format": format} {
		if n, err := strconv.ParseInt(given, 0, 0); err == nil && name != "format" {
			l.Named.Set(name, int(n))
		} else if given != "" {
			l.Named.Set(name, given)
		}
	}
}

func (l *lookup) sequence() (results []jinja.Value) {
	start, end, stride, count := l.number("start", 1), l.number("end", 0), l.number("stride", 1), l.number("count", 0)
	switch {
	case l.Named.Has("count") == l.Named.Has("end"):
		l.Failf("give either count or end")
	case l.Named.Has("count") || stride == 0:
	case cmp.Compare(end, start)*cmp.Compare(stride, 0) < 0:
		l.Failf("to count backwards make stride negative, and to count forwards positive")
	default:
		count = (end-start)/stride + 1
	}
	format := l.text("format", "%d")
	for i := 0; i < count && stride != 0 && l.Afford(1, 256); i++ {
		text, err := l.Percent(format, start+i*stride)
		l.Fail(err)
		results = append(results, text)
	}
	return results
}
