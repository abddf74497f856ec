// Package manual describes the engine's modules, for ansible-doc and for the workbench's editor.
// Options come from the tables that the engine runs on, so the manual cannot promise what is not there.
package manual

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"labctl/internal/engine/ansible/executor"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/plugin"
)

// Page describes one module.
type Page struct {
	Name       string   `json:"name"`
	Collection string   `json:"collection"`
	Aliases    []string `json:"aliases,omitempty"`
	Summary    string   `json:"summary"`
	SummaryJa  string   `json:"summary_ja"`
	Example    string   `json:"example"`
	CheckMode  string   `json:"check_mode"` // full, partial or none
	Options    []Option `json:"options"`
}

// Option describes one argument of a module.
type Option struct {
	Name     string      `json:"name"`
	Type     string      `json:"type"`
	Aliases  []string    `json:"aliases,omitempty"`
	Choices  []string    `json:"choices,omitempty"`
	Default  jinja.Value `json:"default,omitempty"` // nil, a bool, an int or a string
	Required bool        `json:"required,omitempty"`
	Refused  bool        `json:"refused,omitempty"` // Ansible has it, and the engine does not
}

// FullName is the name with its collection.
func (p Page) FullName() string { return p.Collection + "." + p.Name }

//go:embed modules.toml
var written string

// entry is what modules.toml adds to a row of the engine's tables.
type entry struct {
	Summary   string `toml:"en"`
	SummaryJa string `toml:"ja"`
	Example   string `toml:"example"`
	// Options has what a table's row cannot say, such as a default that the module works out itself.
	Options map[string]struct {
		Type     string
		Default  *string // empty for none
		Required bool
		Aliases  []string
		Choices  []string
	} `toml:"options"`
}

// Pages returns a page for each module and action, by full name.
var Pages = sync.OnceValue(func() []Page {
	var entries map[string]entry
	_, _ = toml.Decode(written, &entries) // a test finds any entry that is missing
	var pages []Page
	for _, m := range modules.Table {
		pages = append(pages, modulePage(m, entries[m.Name]))
	}
	for _, action := range executor.Actions() {
		pages = append(pages, actionPage(action, entries[action.Name]))
	}
	for _, page := range pages {
		slices.SortFunc(page.Options, func(a, b Option) int { return strings.Compare(a.Name, b.Name) })
	}
	slices.SortFunc(pages, func(a, b Page) int { return strings.Compare(a.FullName(), b.FullName()) })
	return pages
})

// Find returns the page of a module, by any of its names.
func Find(name string) (Page, bool) {
	short := plugin.Short(name)
	for _, page := range Pages() {
		if short == page.Name || name == page.FullName() || slices.Contains(page.Aliases, short) {
			return page, true
		}
	}
	return Page{}, false
}

func (e entry) page(name string) Page {
	return Page{
		Name: name, Collection: "ansible.builtin", CheckMode: "full", Options: []Option{},
		Summary: e.Summary, SummaryJa: e.SummaryJa, Example: e.Example,
	}
}

func modulePage(m *modules.Module, e entry) Page {
	page := e.page(m.Name)
	page.Collection, page.Aliases = strings.TrimSuffix(m.FullName(), "."+m.Name), m.Aliases
	page.CheckMode = [...]string{kit.CheckFull: "full", kit.CheckPartial: "partial", kit.CheckNone: "none"}[m.Check]
	for _, o := range m.AllOptions() {
		if strings.HasPrefix(o.Name, "_") {
			continue
		}
		option := Option{
			Name: o.Name, Type: typeName(o.Type), Aliases: o.Aliases, Choices: o.Choices, Required: o.Required, Refused: o.Lacking,
		}
		page.Options = append(page.Options, e.complete(option, o.Default))
	}
	for name := range e.Options {
		// The module hands these on to another.
		if !slices.ContainsFunc(page.Options, func(o Option) bool { return o.Name == name }) {
			page.Options = append(page.Options, e.complete(Option{Name: name}, ""))
		}
	}
	return page
}

func actionPage(action executor.Action, e entry) Page {
	page := e.page(action.Name)
	for _, name := range action.Options {
		page.Options = append(page.Options, e.complete(Option{Name: name, Type: "str"}, ""))
	}
	if action.Name == "meta" {
		page.Options = append(page.Options, Option{Name: "free_form", Type: "str", Required: true, Choices: executor.MetaNames()})
	}
	return page
}

func typeName(t kit.Type) string {
	switch t {
	case kit.Bool:
		return "bool"
	case kit.Int:
		return "int"
	case kit.Float:
		return "float"
	case kit.Path, kit.LoosePath, kit.HomePath:
		return "path"
	case kit.List, kit.Dicts:
		return "list"
	case kit.Dict:
		return "dict"
	case kit.Mode:
		return "raw"
	}
	return "str"
}

// complete adds to an option from a table, whose default is given as a user would write it.
func (e entry) complete(option Option, byDefault string) Option {
	more := e.Options[option.Name]
	option.Type, option.Required = cmp.Or(more.Type, option.Type), option.Required || more.Required
	option.Aliases, option.Choices = slices.Concat(option.Aliases, more.Aliases), slices.Concat(option.Choices, more.Choices)
	if more.Default != nil {
		byDefault = *more.Default
	} else if byDefault == "" && option.Type == "bool" {
		byDefault = "false"
	}
	if byDefault == "" {
		return option
	}
	option.Default = byDefault
	if value, ok := jinja.Boolean(byDefault); ok && option.Type == "bool" {
		option.Default = value
	} else if n, err := strconv.Atoi(byDefault); err == nil && option.Type == "int" {
		option.Default = n
	}
	return option
}
