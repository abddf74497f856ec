package inventory

import (
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

func (g *graph) readYAML(path string, document jinja.Value) error {
	at := event.Position{File: path}
	if !jinja.Truthy(document) {
		return diag.Errorf(at, "The YAML file is empty.")
	}
	top, ok := document.(*jinja.Dict)
	if !ok {
		return diag.Errorf(at, "A YAML inventory must be a mapping of groups, not a %s.", jinja.TypeName(document)).
			WithCure("Start it with a group's name and a colon, such as all: or web:")
	}
	if e, _ := top.Entry("plugin"); jinja.Truthy(e.Value) {
		name := strings.TrimPrefix(jinja.Str(e.Value), "ansible.builtin.")
		if name == "constructed" && (g.enabled("auto") || g.enabled(name)) {
			return g.construct(path, top)
		}
		if strings.Count(name, ".") >= 2 || slices.Contains([]string{"generator", "aws_ec2", "azure_rm", "gcp_compute"}, name) {
			return diag.Unsupportedf(e.KeyPos, "The inventory plugin %q", jinja.Str(e.Value))
		}
		return diag.Errorf(e.KeyPos, "There is no inventory plugin %q that a YAML file can configure.", name)
	}
	for _, e := range located(top, path) {
		if _, err := g.yamlGroup(e); err != nil {
			return err
		}
	}
	return nil
}

// located gives a dict's entries, each knowing at least its file.
func located(d *jinja.Dict, file string) []jinja.Entry {
	entries := slices.Clone(d.Entries())
	for i := range entries {
		entries[i].KeyPos.File = file
	}
	return entries
}

func nameOf(e jinja.Entry, what string) (string, error) {
	name, ok := jinja.Text(e.Key)
	if !ok || name == "" {
		return "", diag.Errorf(e.KeyPos, "A %s's name must be text, not %s.", what, jinja.Repr(e.Key)).WithCure("Put it in quotes.")
	}
	return name, nil
}

// yamlGroup reads one group and all below it. It gives nil for an entry that is no group.
func (g *graph) yamlGroup(e jinja.Entry) (*group, error) {
	body, ok := e.Value.(*jinja.Dict)
	if !ok && e.Value != nil {
		g.options.Report.Warn(diag.Errorf(e.KeyPos, "Skipping %s as this is not a valid group definition.", jinja.Repr(e.Key)).
			WithCure("A group holds hosts:, vars: and children:."))
		return nil, nil
	}
	name, err := nameOf(e, "group")
	if err != nil {
		return nil, err
	}
	current := g.addGroup(name)
	keys := []string{"hosts", "vars", "children"}
	sections := located(body, e.KeyPos.File)
	for i, section := range sections {
		if !slices.Contains(keys, jinja.Str(section.Key)) {
			continue
		}
		if only, isText := jinja.Text(section.Value); isText {
			dict := jinja.NewDict()
			dict.SetEntry(jinja.Entry{Key: only, KeyPos: section.ValuePos})
			sections[i].Value = dict
		} else if _, isDict := section.Value.(*jinja.Dict); !isDict && section.Value != nil {
			return nil, diag.Errorf(section.KeyPos, "Invalid %q entry for the group %q: it must be a mapping, not a %s.", section.Key, name, jinja.TypeName(section.Value)).
				WithCure("Write each name followed by a colon, with no dash before it.")
		}
	}
	for _, section := range sections {
		key := jinja.Str(section.Key)
		if !slices.Contains(keys, key) {
			g.options.Report.Warn(diag.Errorf(section.KeyPos, "Skipping unexpected key %q in the group %q.%s", key, name, suggest.Hint(key, keys)).
				WithCure("A group holds only hosts:, vars: and children:."))
			continue
		}
		items, _ := section.Value.(*jinja.Dict)
		for _, item := range located(items, e.KeyPos.File) {
			if err := g.yamlItem(current, key, item); err != nil {
				return nil, diag.At(item.KeyPos, err)
			}
		}
	}
	return current, nil
}

func (g *graph) yamlItem(current *group, section string, item jinja.Entry) error {
	at := item.KeyPos
	switch section {
	case "vars":
		return g.setGroupVar(current, item)
	case "children":
		child, err := g.yamlGroup(item)
		if err != nil {
			return err
		}
		if child == nil {
			child = g.groups[jinja.Str(item.Key)]
			if child == nil {
				return diag.Errorf(at, "%s is not a known group.", jinja.Repr(item.Key))
			}
		}
		return g.nest(current, child)
	}
	pattern, err := nameOf(item, "host")
	if err != nil {
		return err
	}
	vars, ok := item.Value.(*jinja.Dict)
	if !ok && jinja.Truthy(item.Value) {
		return diag.Errorf(at, "The variables of the host %q must be a mapping, not a %s.", pattern, jinja.TypeName(item.Value)).
			WithCure("Write each as name: value, indented below the host.")
	}
	return g.populate(current, pattern, located(vars, at.File), at)
}
