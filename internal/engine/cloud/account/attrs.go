package account

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Attrs are an object's attributes, named as in a state. Once stored, their values are those of decoded JSON.
// An absent attribute reads as empty.
type Attrs map[string]any

// Text returns a string, number or boolean as text.
func (a Attrs) Text(name string) string { return TextOf(a[name]) }

// Int returns a number.
func (a Attrs) Int(name string) int {
	n, _ := Plain(a[name]).(float64)
	return int(n)
}

// Bool returns a boolean.
func (a Attrs) Bool(name string) bool { return a[name] == true }

// Has reports whether an attribute is there, even if it is empty.
func (a Attrs) Has(name string) bool { return a[name] != nil }

// Map returns a map, such as the tags.
func (a Attrs) Map(name string) Attrs { return asAttrs(a[name]) }

// Blocks returns the nested blocks of a name.
func (a Attrs) Blocks(name string) []Attrs {
	var blocks []Attrs
	switch list := a[name].(type) {
	case []Attrs:
		return list
	case []any:
		for _, block := range list {
			blocks = append(blocks, asAttrs(block))
		}
	}
	return blocks
}

// Block returns the first nested block of a name, or nil.
func (a Attrs) Block(name string) Attrs {
	if blocks := a.Blocks(name); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

// Texts returns every value that is not empty at a path such as "route.gateway_id", through all lists on the way.
func (a Attrs) Texts(path string) []string {
	name, rest, nested := strings.Cut(path, ".")
	var texts []string
	if nested {
		for _, block := range a.Blocks(name) {
			texts = append(texts, block.Texts(rest)...)
		}
		return texts
	}
	list, isList := Plain(a[name]).([]any)
	if !isList {
		list = []any{a[name]}
	}
	for _, value := range list {
		if text := TextOf(value); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Keys returns the names, sorted.
func (a Attrs) Keys() []string { return slices.Sorted(maps.Keys(a)) }

// With returns a deep copy with some attributes changed. A nil value removes one.
func (a Attrs) With(changes Attrs) Attrs {
	merged := Attrs{}
	for _, from := range []Attrs{a, changes} {
		for name, value := range from {
			if value == nil {
				delete(merged, name)
			} else {
				merged[name] = Plain(value)
			}
		}
	}
	return merged
}

// Pick returns only the named attributes.
func (a Attrs) Pick(names ...string) Attrs {
	picked := Attrs{}
	for _, name := range names {
		if a.Has(name) {
			picked[name] = a[name]
		}
	}
	return picked
}

func asAttrs(value any) Attrs {
	if attrs, ok := value.(Attrs); ok {
		return attrs
	}
	attrs, _ := value.(map[string]any)
	return attrs
}

// TextOf spells a string, number or boolean. Anything else is "".
func TextOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case int:
		return strconv.Itoa(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

// Plain returns a deep copy of a value, in the types of decoded JSON.
func Plain(value any) any {
	switch value := value.(type) {
	case int:
		return float64(value)
	case []string:
		return plainList(value)
	case []Attrs:
		return plainList(value)
	case []any:
		return plainList(value)
	case Attrs, map[string]any:
		return map[string]any(asAttrs(value).With(nil))
	}
	return value
}

func plainList[T any](list []T) []any {
	plain := make([]any, len(list))
	for i, value := range list {
		plain[i] = Plain(value)
	}
	return plain
}
