package inventorycmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
)

// maxGraph ends a --graph that explodes, as one does when many groups share their children.
const maxGraph = 256 << 20

func (c *command) dump(value *jinja.Dict) string {
	if c.yaml {
		return yaml.Dump(value, yaml.DumpOptions{})
	}
	return jinja.ToJSON(value, jinja.JSONOptions{Indent: "    ", SortKeys: true, Unicode: true})
}

func (c *command) groups() map[string]inventory.Group {
	groups := map[string]inventory.Group{}
	for _, group := range c.inv.Groups() {
		if group.Name == inventory.All {
			group.Hosts = nil // each is in some other group too
		}
		groups[group.Name] = group
	}
	return groups
}

// listing is the state of one --list.
type listing struct {
	*command
	groups     map[string]inventory.Group
	hostvars   map[string]*jinja.Dict // of the hosts that --limit leaves
	seenGroups map[string]bool
	seenHosts  map[string]bool
}

func (c *command) listAll() (string, error) {
	hosts, err := c.inv.Match(inventory.All)
	if err != nil {
		return "", err
	}
	l := listing{c, c.groups(), make(map[string]*jinja.Dict, len(hosts)), map[string]bool{}, map[string]bool{}}
	for _, host := range hosts {
		if l.hostvars[host.Name], err = c.hostVars(host); err != nil {
			return "", err
		}
	}
	top := jinja.NewDict()
	if c.yaml {
		err = l.addTree(top, inventory.All)
	} else {
		err = l.addFlat(top, hosts)
	}
	return c.dump(top), err
}

// setUnlessEmpty leaves out what Ansible leaves out.
func setUnlessEmpty(in *jinja.Dict, key string, value jinja.Value) {
	if jinja.Truthy(value) {
		in.Set(key, value)
	}
}

func (l listing) start(group inventory.Group) (body *jinja.Dict, hosts []string, err error) {
	body = jinja.NewDict()
	if l.export {
		var variables *jinja.Dict
		variables, err = l.groupVars(group)
		setUnlessEmpty(body, "vars", variables)
	}
	return body, slices.DeleteFunc(slices.Clone(group.Hosts), func(name string) bool { return l.hostvars[name] == nil }), err
}

func (l listing) addFlat(top *jinja.Dict, all []*inventory.Host) error {
	for queue := []string{inventory.All}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if l.seenGroups[name] {
			continue
		}
		l.seenGroups[name], queue = true, append(queue, l.groups[name].Children...)
		body, hosts, err := l.start(l.groups[name])
		if err != nil {
			return err
		}
		setUnlessEmpty(body, "hosts", jinja.ListOf(hosts))
		setUnlessEmpty(body, "children", jinja.ListOf(l.groups[name].Children))
		setUnlessEmpty(top, name, body)
	}
	hostvars := jinja.NewDict()
	for _, host := range all {
		setUnlessEmpty(hostvars, host.Name, l.hostvars[host.Name])
	}
	meta := jinja.DictOf("hostvars", hostvars)
	if l.config.Version.Has(version.NamesJSONProfile) {
		meta.Set("profile", "inventory_legacy")
	}
	top.Set("_meta", meta)
	return nil
}

// addTree writes a group in full, and a host with its variables, only where it first appears.
func (l listing) addTree(parent *jinja.Dict, name string) error {
	if l.seenGroups[name] {
		parent.Set(name, jinja.NewDict())
		return nil
	}
	l.seenGroups[name] = true
	body, names, err := l.start(l.groups[name])
	if err != nil {
		return err
	}
	children, hosts := jinja.NewDict(), jinja.NewDict()
	for _, child := range l.groups[name].Children {
		if err := l.addTree(children, child); err != nil {
			return err
		}
	}
	for _, host := range names {
		hosts.Set(host, l.hostvars[host])
		if l.seenHosts[host] {
			hosts.Set(host, jinja.NewDict())
		}
		l.seenHosts[host] = true
	}
	setUnlessEmpty(body, "children", children)
	setUnlessEmpty(body, "hosts", hosts)
	setUnlessEmpty(parent, name, body)
	return nil
}

// drawing is the state of one --graph.
type drawing struct {
	*command
	groups map[string]inventory.Group
	text   strings.Builder
}

func (c *command) drawGraph() (string, error) {
	d := &drawing{command: c, groups: c.groups()}
	if _, ok := d.groups[c.group]; !ok {
		return "", diag.Errorf(event.Position{}, "Pattern must be valid group name when using --graph, and there is no group %q.%s",
			c.group, suggest.Hint(c.group, slices.Collect(maps.Keys(d.groups)))).WithExit(diag.ExitOptions)
	}
	err := d.branch(d.groups[c.group], 0)
	return d.text.String(), err
}

func (d *drawing) line(depth int, text string) {
	if depth > 0 {
		d.text.WriteString(strings.Repeat("  |", depth) + "--")
	}
	d.text.WriteString(text + "\n")
}

func (d *drawing) branch(group inventory.Group, depth int) error {
	if d.text.Len() > maxGraph {
		return fmt.Errorf("The graph is larger than %d MB. Use --list, which shows each group once.", maxGraph>>20)
	}
	d.line(depth, "@"+group.Name+":")
	for _, child := range group.Children {
		if err := d.branch(d.groups[child], depth+1); err != nil {
			return err
		}
	}
	for _, name := range group.Hosts {
		d.line(depth+1, name)
		if err := d.leaves(depth+2, func() (*jinja.Dict, error) { return d.hostVars(d.inv.Host(name)) }); err != nil {
			return err
		}
	}
	return d.leaves(depth+1, func() (*jinja.Dict, error) { return d.groupVars(group) })
}

// leaves draws variables under --vars. Without it no file of variables is read.
func (d *drawing) leaves(depth int, load func() (*jinja.Dict, error)) error {
	if !d.showVars {
		return nil
	}
	variables, err := load()
	if err != nil {
		return err
	}
	for name, value := range variables.Sorted().All() {
		if secret, ok := value.(*jinja.Vault); ok {
			if value, err = secret.Plaintext(); err != nil {
				return diag.At(secret.Pos, err)
			}
		}
		d.line(depth, "{"+jinja.Str(name)+" = "+jinja.Str(value)+"}")
	}
	return nil
}
