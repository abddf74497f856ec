// Package doccmd is the command ansible-doc.
package doccmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/manual"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type command struct {
	out                   io.Writer
	report                *diag.Reporter
	list, snippet, asJSON bool
}

// Main runs ansible-doc.
func Main(_ context.Context, call tool.Call) int {
	report := diag.NewReporter(call.Stderr, call.Emit)
	return cmdline.Finish(report, run(call, report))
}

func run(call tool.Call, report *diag.Reporter) error {
	c, kind := &command{out: call.Stdout, report: report}, "module"
	p := cmdline.NewParser(call, "[-l | -s] [-j] [-t TYPE] [NAME...]", "Shows the options of a module, and an example.")
	new(cmdline.Options).AddBase(p)
	p.Bool(&c.list, "-l --list", "list the modules, or those of the collections that are named")
	p.Bool(&c.snippet, "-s --snippet", "show a task with every option, to paste into a playbook")
	p.Bool(&c.asJSON, "-j --json", "write JSON")
	p.String(&kind, "-t --type", "TYPE", "module, or with -l also filter, test, lookup or keyword")
	p.String(new(string), "--playbook-dir", "DIR", "")
	p.Refuse("-F --list_files", "")
	p.Refuse("--metadata-dump", "")
	p.Refuse("-M --module-path", "DIR")
	p.Refuse("-r --roles-path", "DIR")
	p.Refuse("-e --entry-point", "NAME")
	names, err := p.Parse()
	switch {
	case err != nil:
		return err
	case c.list && c.snippet:
		return p.Errorf("Give -l or -s, not both.")
	case c.list:
		return c.showList(kind, names)
	case len(names) == 0:
		return diag.Errorf(event.Position{}, "Name a module, as in: ansible-doc copy.").WithCure("ansible-doc -l lists them.").WithExit(diag.ExitOptions)
	case kind != "module":
		return diag.Unsupportedf(event.Position{}, "The manual of a %s", kind)
	}
	return c.showPages(names)
}

func (c *command) showPages(names []string) error {
	documents := jinja.NewDict()
	for _, name := range names {
		page, found := manual.Find(name)
		switch {
		case !found && modules.Elsewhere(name):
			return diag.Unsupportedf(event.Position{}, "The module %q", name)
		case !found:
			c.report.Warnf("%s was not found%s", name, near(name))
		case c.asJSON:
			documents.Set(name, document(page))
		case c.snippet:
			writeSnippet(c.out, name, page)
		default:
			writePage(c.out, page)
		}
	}
	if c.asJSON {
		c.writeJSON(documents)
	}
	return nil
}

func near(name string) string {
	var names []string
	for _, page := range manual.Pages() {
		names = append(names, page.Name)
	}
	if hint := suggest.Hint(name[strings.LastIndex(name, ".")+1:], names); hint != "" {
		return "." + hint
	}
	return ""
}

func (c *command) showList(kind string, collections []string) error {
	all, err := summaries(kind)
	if err != nil {
		return err
	}
	listed, width := jinja.NewDict(), 0
	for name, summary := range all.Sorted().All() {
		name := jinja.Str(name)
		if len(collections) == 0 || slices.ContainsFunc(collections, func(prefix string) bool { return strings.HasPrefix(name, prefix+".") }) {
			listed.Set(name, summary)
			width = max(width, len(name))
		}
	}
	if c.asJSON {
		c.writeJSON(listed)
		return nil
	}
	for name, summary := range listed.All() {
		fmt.Fprintln(c.out, strings.TrimSpace(fmt.Sprintf("%-*s %s", width, name, summary)))
	}
	return nil
}

func (c *command) writeJSON(value jinja.Value) {
	fmt.Fprintln(c.out, jinja.ToJSON(value, jinja.JSONOptions{Indent: "    ", SortKeys: true}))
}
