// Package glob matches slash-separated paths against the patterns of a lab.
package glob

import (
	"path"
	"slices"
	"strings"
)

// Valid reports whether a pattern is well formed.
func Valid(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil && strings.Trim(pattern, "/") != ""
}

// Any reports whether a path, or a folder above it, matches one of the patterns.
//
// As in .gitignore, a pattern with no slash before its end matches a name at any depth, any other is
// anchored at the top, and ** stands for any number of folders.
func Any(patterns []string, name string) bool {
	names := strings.Split(strings.Trim(name, "/"), "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimRight(pattern, "/")
		if !strings.Contains(pattern, "/") {
			return slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) })
		}
		return matchStart(strings.Split(strings.TrimPrefix(pattern, "/"), "/"), names)
	})
}

func matchStart(parts, names []string) bool {
	switch {
	case len(parts) == 0:
		return true
	case len(names) == 0:
		return false
	case parts[0] == "**":
		return matchStart(parts[1:], names) || matchStart(parts, names[1:])
	}
	return matches(parts[0], names[0]) && matchStart(parts[1:], names[1:])
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}
