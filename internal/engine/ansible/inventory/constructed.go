package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
)

// constructor is the plugin ansible.builtin.constructed: it derives variables and groups from what earlier sources set.
type constructor struct {
	*graph
	options *jinja.Dict
	file    string
}

func (g *graph) construct(path string, options *jinja.Dict) error {
	c := constructor{g, options, path}
	for _, name := range []string{"use_vars_plugins", "use_extra_vars"} {
		if e, _ := options.Entry(name); c.flag(options, name, false) {
			return diag.Unsupportedf(e.KeyPos, "The option %s of the constructed plugin", name)
		}
	}
	g.measure()
	for _, host := range g.hostOrder {
		for _, stage := range []func(*Host, templar.Templar) error{c.compose, c.conditionalGroups, c.keyedGroups} {
			if err := stage(host, templar.Templar{Vars: c.visible(host)}); err != nil {
				return diag.At(event.Position{File: path}, fmt.Errorf("For the host %s: %w", host.Name, err))
			}
		}
	}
	return nil
}

func (constructor) flag(options *jinja.Dict, name string, byDefault bool) bool {
	if value, ok := jinja.Boolean(options.Value(name)); ok {
		return value
	}
	return byDefault
}

// visible gives the variables that sources have set so far. group_vars and host_vars are not among them.
func (c constructor) visible(host *Host) *jinja.Dict {
	var layers []Layer
	if slices.Contains(withAncestors(host.groups), c.groups[All]) {
		layers = slices.Clone(c.groups[All].layers)
	}
	var names []string
	for _, g := range c.groupsOf(host) {
		layers, names = append(layers, g.layers...), append(names, g.name)
	}
	slices.Sort(names)
	vars := Flatten(append(layers, host.layers...), c.graph.options.Config.HashMerge())
	short, _, _ := strings.Cut(host.Name, ".")
	vars.Update(jinja.DictOf("inventory_hostname", host.Name, "inventory_hostname_short", short, "group_names", jinja.ListOf(names)))
	return vars
}

// tolerate drops the error of an expression unless strict is set.
func (c constructor) tolerate(err error) error {
	if diag.IsUnsupported(err) || c.flag(c.options, "strict", false) {
		return err
	}
	return nil
}

func (c constructor) entries(name string) []jinja.Entry {
	section, _ := c.options.Value(name).(*jinja.Dict)
	return located(section, c.file)
}

func (c constructor) compose(host *Host, t templar.Templar) error {
	for _, e := range c.entries("compose") {
		var err error
		e.Value, err = t.Expression(jinja.Str(e.Value), e.ValuePos)
		if err == nil {
			err = c.setHostVars(host, []jinja.Entry{e})
		}
		if err := c.tolerate(err); err != nil {
			return err
		}
	}
	return nil
}

func (c constructor) conditionalGroups(host *Host, t templar.Templar) error {
	for _, e := range c.entries("groups") {
		value, err := t.Expression(jinja.Str(e.Value), e.ValuePos)
		if err == nil && jinja.Truthy(value) {
			c.join(c.addGroup(identifier(jinja.Str(e.Key))), host)
		}
		if err := c.tolerate(err); err != nil {
			return err
		}
	}
	return nil
}

func (c constructor) keyedGroups(host *Host, t templar.Templar) error {
	rules, _ := jinja.Items(c.options.Value("keyed_groups"))
	for _, each := range rules {
		rule, ok := each.(*jinja.Dict)
		if !ok || !rule.Has("key") {
			return diag.Errorf(event.Position{}, "Each item of keyed_groups must be a mapping with a key:, not %s.", jinja.Repr(each))
		}
		if err := c.tolerate(c.keyed(host, t, rule)); err != nil {
			return err
		}
	}
	return nil
}

func (c constructor) keyed(host *Host, t templar.Templar, rule *jinja.Dict) error {
	key, err := t.Expression(jinja.Str(rule.Value("key")), rule.Pos)
	if err != nil {
		return err
	}
	text := func(name, byDefault string) string {
		if value := rule.Value(name); value != nil {
			return jinja.Str(value)
		}
		return byDefault
	}
	prefix, separator, fallback := text("prefix", ""), text("separator", "_"), text("default_value", "")
	var names []string
	switch key := key.(type) {
	case nil:
		names = strings.Fields(fallback)
	case string:
		if name := cmp.Or(key, fallback); name != "" {
			names = []string{name}
		}
	case *jinja.List:
		for _, item := range key.Items {
			names = append(names, cmp.Or(jinja.Str(item), fallback))
		}
	case *jinja.Dict:
		for name, value := range key.All() {
			suffix := separator + cmp.Or(jinja.Str(value), fallback)
			if suffix == separator && !c.flag(rule, "trailing_separator", true) {
				suffix = ""
			}
			names = append(names, jinja.Str(name)+suffix)
		}
	default:
		return diag.Errorf(rule.Pos, "A key must give text, a list or a dict, not a %s.", jinja.TypeName(key))
	}
	if prefix != "" || c.flag(c.options, "leading_separator", true) {
		prefix += separator
	}
	for _, name := range names {
		child := c.addGroup(identifier(prefix + name))
		c.join(child, host)
		if !jinja.Truthy(rule.Value("parent_group")) {
			continue
		}
		parent, err := t.Text(rule.Value("parent_group"))
		if err == nil {
			err = c.nest(c.addGroup(identifier(parent)), child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
