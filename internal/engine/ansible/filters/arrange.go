package filters

import (
	"errors"
	"slices"

	"labctl/internal/engine/ansible/jinja"
)

// itemCost is the size, as jinja.Call.Afford counts it, of one item of a list.
const itemCost = 16

func batch(c *call) (value, error) {
	size, batches := c.Int("linecount", 1), jinja.NewList()
	if size < 1 {
		return nil, errors.New("the size must be at least 1")
	}
	for chunk := range slices.Chunk(c.Each(c.Subject), size) {
		if fill := c.Arg("fill_with"); fill != nil && c.Afford(size, itemCost) {
			chunk = append(chunk, slices.Repeat([]value{fill}, size-len(chunk))...)
		}
		batches.Append(list(chunk))
	}
	return batches, nil
}

func slice(c *call) (value, error) {
	items, count, columns := c.Each(c.Subject), c.Int("slices", 1), jinja.NewList()
	if count < 1 || !c.Afford(count, 4*itemCost) {
		return nil, errors.New("the number of slices must be at least 1")
	}
	size, longer := len(items)/count, len(items)%count
	for i := range count {
		column := list(slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)]))
		if fill := c.Arg("fill_with"); fill != nil && i >= longer {
			column.Append(fill)
		}
		columns.Append(column)
	}
	return columns, nil
}

func allLists(c *call) [][]value {
	lists := [][]value{c.Each(c.Subject)}
	for _, other := range c.Rest {
		lists = append(lists, c.Each(other))
	}
	return lists
}

func zip(longest bool) run {
	return func(c *call) (value, error) {
		lists := allLists(c)
		rows := Zip(c, lists, c.Named.Value("fillvalue"))
		shortest := len(slices.MinFunc(lists, func(a, b []value) int { return len(a) - len(b) }))
		if longest || c.Failed() {
			return list(rows), nil
		}
		if jinja.Truthy(c.Named.Value("strict")) && shortest < len(rows) {
			return nil, errors.New("the lists differ in length")
		}
		return list(rows[:shortest]), nil
	}
}

// Zip returns a tuple of the first items, one of the second items and so on, filling in for lists that have ended.
func Zip(c *jinja.Call, lists [][]jinja.Value, fill jinja.Value) (rows []jinja.Value) {
	for i := 0; slices.ContainsFunc(lists, func(items []value) bool { return i < len(items) }) && c.Afford(len(lists), itemCost); i++ {
		row := make(jinja.Tuple, len(lists))
		for j, items := range lists {
			row[j] = fill
			if i < len(items) {
				row[j] = items[i]
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func product(c *call) (value, error) {
	lists := allLists(c)
	if repeat, ok := jinja.Int(c.Named.Value("repeat")); ok && c.Afford(repeat, len(lists)*4*itemCost) {
		lists = slices.Repeat(lists, max(repeat, 0))
	}
	return list(Product(c, lists)), nil
}

// Product returns a tuple for each way to take one item from each list.
func Product(c *jinja.Call, lists [][]jinja.Value) []jinja.Value {
	rows := []value{jinja.Tuple{}}
	for width, items := range lists {
		if !c.Afford(len(rows)*len(items), (width+4)*itemCost) {
			return nil
		}
		var longer []value
		for _, row := range rows {
			for _, item := range items {
				longer = append(longer, append(slices.Clip(row.(jinja.Tuple)), item))
			}
		}
		rows = longer
	}
	return rows
}

// arrangements makes permutations, or where order does not count, combinations.
func arrangements(ordered bool) run {
	return func(c *call) (value, error) {
		items, rows := c.Each(c.Subject), jinja.NewList()
		size := c.Int("r", len(items))
		if size < 0 {
			return nil, errors.New("r must be non-negative")
		}
		var extend func(row jinja.Tuple, rest []value)
		extend = func(row jinja.Tuple, rest []value) {
			if len(row) == size {
				rows.Append(row)
				return
			}
			for i := 0; i < len(rest) && len(row)+len(rest) >= size && c.Afford(len(items)+4, itemCost); i++ {
				others := rest[i+1:]
				if ordered {
					others = slices.Concat(rest[:i], others)
				}
				extend(append(slices.Clip(row), rest[i]), others)
			}
		}
		extend(nil, items)
		return rows, nil
	}
}
