package kit

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Args holds a module's checked arguments under their main names, with defaults filled in.
type Args map[string]Arg

// Arg is one checked argument. A scalar is kept as text in a form that its option's type can read.
type Arg struct {
	Text  string              `json:"t,omitempty"`
	List  []string            `json:"l,omitempty"`
	Dict  map[string]string   `json:"d,omitempty"`
	Dicts []map[string]string `json:"s,omitempty"`
	// Encoded is set when Text is the JSON of a list or dictionary.
	Encoded bool `json:"e,omitempty"`
}

// Has reports whether an option was given or has a default.
func (a Args) Has(name string) bool {
	_, ok := a[name]
	return ok
}

// Str returns an option's text, or "".
func (a Args) Str(name string) string { return a[name].Text }

// Bool returns an option's truth, or false.
func (a Args) Bool(name string) bool { return a[name].Text == "true" }

// Int returns an option's number, or 0.
func (a Args) Int(name string) int {
	n, _ := strconv.Atoi(a[name].Text)
	return n
}

// Float returns an option's number, or 0.
func (a Args) Float(name string) float64 {
	n, _ := strconv.ParseFloat(a[name].Text, 64)
	return n
}

// List returns an option's items.
func (a Args) List(name string) []string { return a[name].List }

// Dict returns an option's entries.
func (a Args) Dict(name string) map[string]string { return a[name].Dict }

// Dicts returns the entries of each of an option's items.
func (a Args) Dicts(name string) []map[string]string { return a[name].Dicts }

// With returns a copy in which an option has that text.
func (a Args) With(name, text string) Args {
	changed := maps.Clone(a)
	changed[name] = Arg{Text: text}
	return changed
}

// Without returns a copy that lacks those options.
func (a Args) Without(names ...string) Args {
	changed := maps.Clone(a)
	for _, name := range names {
		delete(changed, name)
	}
	return changed
}

// Needs fails as Ansible does if one option is given without another.
func (a Args) Needs(option, other string) error {
	if a.Has(option) && !a.Has(other) {
		return Fail("missing parameter(s) required by '%s': %s", option, other)
	}
	return nil
}

// NeedsOneOf fails as Ansible does if none of the options is given.
func (a Args) NeedsOneOf(options ...string) error {
	if slices.ContainsFunc(options, a.Has) {
		return nil
	}
	return Fail("one of the following is required: %s", strings.Join(options, ", "))
}
