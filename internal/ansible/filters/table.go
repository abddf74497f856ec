// Package filters holds the filters and tests of Jinja and ansible.builtin.
package filters

import (
	"os"
	"os/user"
	"strings"

	"labctl/internal/jinja"
)

// Filters returns the table of filters.
func Filters() map[string]jinja.Func {
	return map[string]jinja.Func{"lower": jinja.OnText(strings.ToLower), "upper": jinja.OnText(strings.ToUpper)}
}

// Tests returns the table of tests.
func Tests() map[string]jinja.Func {
	return map[string]jinja.Func{"lower": jinja.OnText(jinja.IsLower), "upper": jinja.OnText(jinja.IsUpper)}
}

// ExpandUser replaces a leading ~ or ~name by that user's home folder.
func ExpandUser(path string) string {
	first, _, _ := strings.Cut(path, "/")
	if home, err := os.UserHomeDir(); first == "~" && err == nil {
		return home + path[1:]
	}
	if strings.HasPrefix(first, "~") {
		if account, err := user.Lookup(first[1:]); err == nil {
			return account.HomeDir + path[len(first):]
		}
	}
	return path
}
