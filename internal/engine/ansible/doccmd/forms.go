package doccmd

import (
	"fmt"
	"io"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/manual"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
)

// summaries gives what the engine has of a kind, by full name. Only modules have a line to themselves.
func summaries(kind string) (*jinja.Dict, error) {
	all := jinja.NewDict()
	plugins := map[string]func() []string{"filter": templar.FilterNames, "test": templar.TestNames, "lookup": templar.LookupNames}
	switch {
	case kind == "module":
		for _, page := range manual.Pages() {
			for _, name := range append([]string{page.Name}, page.Aliases...) {
				all.Set(page.Collection+"."+name, page.Summary)
			}
		}
	case kind == "keyword":
		for _, keyword := range playbook.Keywords {
			all.Set(keyword.Name, keyword.Note)
		}
	case plugins[kind] != nil:
		for _, name := range plugins[kind]() {
			all.Set(plugin.Full(name), "")
		}
	default:
		return nil, diag.Unsupportedf(event.Position{}, "ansible-doc --type %s", kind)
	}
	return all, nil
}

// facts gives what is known of an option, under the names that ansible-doc uses.
func facts(option manual.Option) *jinja.Dict {
	d := jinja.NewDict()
	if option.Aliases != nil {
		d.Set("aliases", jinja.ListOf(option.Aliases))
	}
	if option.Choices != nil {
		d.Set("choices", jinja.ListOf(option.Choices))
	}
	if option.Default != nil {
		d.Set("default", option.Default)
	}
	d.Set("type", option.Type)
	return d
}

const refusedNote = "Only --engine real has this option."

func document(page manual.Page) *jinja.Dict {
	options := jinja.NewDict()
	for _, option := range page.Options {
		d := facts(option)
		if option.Required {
			d.Set("required", true)
		}
		if option.Refused {
			d.Set("description", jinja.NewList(refusedNote))
		}
		options.Set(option.Name, d)
	}
	return jinja.DictOf("examples", page.Example, "metadata", nil, "return", nil, "doc", jinja.DictOf(
		"module", page.Name, "collection", page.Collection, "plugin_name", page.FullName(), "options", options,
		"short_description", page.Summary, "description", jinja.NewList(page.Summary+"."),
		"attributes", jinja.DictOf("check_mode", jinja.DictOf("support", page.CheckMode)),
	))
}

// factLines words an option's facts, each as "name: value".
func factLines(option manual.Option) []string {
	var lines []string
	for name, value := range facts(option).All() {
		text := jinja.Str(value)
		switch value := value.(type) {
		case bool:
			text = fmt.Sprint(value)
		case *jinja.List:
			words := make([]string, len(value.Items))
			for i, item := range value.Items {
				words[i] = jinja.Str(item)
			}
			text = "[" + strings.Join(words, ", ") + "]"
		}
		lines = append(lines, fmt.Sprintf("%s: %s", name, text))
	}
	if option.Refused {
		lines = append(lines, refusedNote)
	}
	return lines
}

func writePage(out io.Writer, page manual.Page) {
	fmt.Fprintf(out, "> MODULE %s (labctl's built-in engine)\n\n  %s.\n\n", page.FullName(), page.Summary)
	if len(page.Options) > 0 {
		fmt.Fprint(out, "OPTIONS (= indicates it is required):\n\n")
	}
	for _, option := range page.Options {
		mark := "-"
		if option.Required {
			mark = "="
		}
		fmt.Fprintf(out, "%s %s\n        %s\n\n", mark, option.Name, strings.Join(factLines(option), "\n        "))
	}
	fmt.Fprintf(out, "ATTRIBUTES:\n\n        check_mode:\n        support: %s\n\nEXAMPLES:\n%s\n", page.CheckMode, page.Example)
}

func writeSnippet(out io.Writer, name string, page manual.Page) {
	fmt.Fprintf(out, "- name: %s\n  %s:\n", page.Summary, name)
	for _, option := range page.Options {
		note := strings.Join(factLines(option), "; ")
		if option.Required {
			note = "(required) " + note
		}
		fmt.Fprintf(out, "      %-22s # %s\n", option.Name+":", note)
	}
}
