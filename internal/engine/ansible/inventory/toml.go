package inventory

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/BurntSushi/toml"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

// readTOML reads a TOML source, which is shaped like a YAML one except that children is a list of names.
func (g *graph) readTOML(path, text string) error {
	at := event.Position{File: path}
	var document map[string]any
	meta, err := toml.Decode(text, &document)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return diag.Errorf(event.Position{File: path, Line: syntax.Position.Line}, "This is not TOML: %s.", syntax.Message)
	} else if err != nil {
		return diag.At(at, err)
	}
	c := tomlConverter{at, map[string]int{}}
	for i, key := range slices.Backward(meta.Keys()) {
		for end := range key {
			c.order[key[:end+1].String()] = i
		}
	}
	top := c.value(document, nil).(*jinja.Dict)
	for _, value := range top.All() {
		body, _ := value.(*jinja.Dict)
		if names, ok := jinja.Items(body.Value("children")); ok {
			children := jinja.NewDict()
			for _, name := range names {
				children.Set(name, nil)
			}
			body.Set("children", children)
		}
	}
	return g.readYAML(path, top)
}

type tomlConverter struct {
	at    event.Position
	order map[string]int // where each key was first written
}

func (c tomlConverter) value(value any, key toml.Key) jinja.Value {
	list := jinja.NewList()
	switch v := value.(type) {
	case string:
		return jinja.Trust(v, c.at)
	case int64:
		return int(v)
	case time.Time:
		return v.Format(time.RFC3339)
	case []any:
		for _, item := range v {
			list.Append(c.value(item, key))
		}
		return list
	case []map[string]any:
		for _, item := range v {
			list.Append(c.value(item, key))
		}
		return list
	case map[string]any:
		below := func(name string) toml.Key { return append(slices.Clip(key), name) }
		names := slices.Sorted(maps.Keys(v))
		slices.SortStableFunc(names, func(a, b string) int { return c.order[below(a).String()] - c.order[below(b).String()] })
		dict := jinja.NewDict()
		for _, name := range names {
			dict.Set(name, c.value(v[name], below(name)))
		}
		return dict
	}
	return value
}
