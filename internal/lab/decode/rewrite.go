package decode

import (
	"strconv"
	"strings"
)

// Rewrite replaces every string value, before the document is read. One that is marked as a number is
// read as a string where a string is wanted, and as a whole number anywhere else.
func (d *Document) Rewrite(replace func(at At, text string) (rewritten string, isNumber bool)) {
	d.rewritten = map[string]string{}
	var walk func(at At, raw any) any
	walk = func(at At, raw any) any {
		switch value := raw.(type) {
		case string:
			text, isNumber := replace(at, value)
			if text != value {
				d.rewritten[at.path] = text
			}
			if number, err := strconv.ParseInt(text, 10, 64); isNumber && err == nil {
				return number
			}
			return text
		case map[string]any:
			for key, item := range value {
				value[key] = walk(at.Key(key), item)
			}
		case []map[string]any:
			for i, item := range value {
				walk(at.Index(i), item)
			}
		case []any:
			for i, item := range value {
				value[i] = walk(at.Index(i), item)
			}
		}
		return raw
	}
	walk(d.Top(), d.Root)
}

// Rewritten reports whether Rewrite changed the value here, or one within it.
func (at At) Rewritten() bool {
	for path := range at.document.rewritten {
		if at.holds(path) {
			return true
		}
	}
	return false
}

func (at At) holds(path string) bool {
	return strings.HasPrefix(path+pathSeparator, at.path+pathSeparator)
}
