// Package inventorycmd is the command ansible-inventory.
package inventorycmd

import (
	"cmp"
	"context"
	"io"
	"slices"

	"labctl/internal/base/atomicfile"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
	"labctl/internal/protocol/tool"
)

type command struct {
	options                             cmdline.Options
	list, graph, showVars, yaml, export bool
	host, output, group                 string

	config *config.Config
	inv    *inventory.Inventory
	extra  []inventory.Layer
	cache  *vars.FactCache
}

// Main runs ansible-inventory.
func Main(ctx context.Context, call tool.Call) int {
	report := diag.NewReporter(call.Stderr, call.Emit)
	return cmdline.Finish(report, new(command).run(ctx, call, report))
}

func (c *command) parse(call tool.Call) error {
	p := cmdline.NewParser(call, "[-i SOURCE]... --list | --graph [GROUP] | --host HOST", "Show the inventory as Ansible sees it.")
	p.Bool(&c.list, "--list", "show all groups, and each host's variables, as JSON")
	p.Bool(&c.graph, "--graph", "show the groups and hosts as a tree")
	p.String(&c.host, "--host", "HOST", "show one host's variables")
	p.Bool(&c.showVars, "--vars", "add variables to --graph")
	p.Bool(&c.yaml, "-y --yaml", "write YAML instead of JSON")
	p.Bool(&c.export, "--export", "leave variables on the group or host that sets them")
	p.String(&c.output, "--output", "FILE", "write to a file")
	p.Refuse("--toml", "")
	c.options.AddInventory(p)
	c.options.AddPlaybookDir(p)
	args, err := p.Parse()
	if err != nil {
		return err
	}
	if len(args) > 1 {
		return p.Errorf("Unrecognized argument: %s", args[1])
	}
	c.group = append(args, inventory.All)[0]
	if actions := slices.DeleteFunc([]bool{c.list, c.graph, c.host != ""}, func(on bool) bool { return !on }); len(actions) != 1 {
		return p.Errorf("Give exactly one of --list, --graph and --host.").WithExit(diag.ExitOptions)
	}
	return nil
}

func (c *command) run(ctx context.Context, call tool.Call, report *diag.Reporter) error {
	if err := c.parse(call); err != nil {
		return err
	}
	setup, err := c.options.Start(ctx, call, report)
	if err != nil {
		return err
	}
	c.config, c.export = setup.Config, c.export || setup.Config.InventoryExport
	if c.inv, err = setup.LoadInventory(); err != nil {
		return err
	}
	if c.cache, err = vars.OpenFactCache(c.config, report); err != nil {
		return err
	}
	extra, err := vars.LoadExtra(c.options.Extra, setup.YAML())
	if err != nil {
		return err
	}
	for _, layer := range extra {
		c.extra = append(c.extra, inventory.Layer{Place: layer.Place, File: layer.At.File, Vars: layer.Vars})
	}
	if call.Lab != nil {
		c.emitWatched(call)
	}
	text, err := c.render()
	if err != nil {
		return err
	}
	if c.output != "" {
		return atomicfile.Write(c.output, []byte(text), 0o644)
	}
	if text[len(text)-1] != '\n' {
		text += "\n"
	}
	_, err = io.WriteString(call.Stdout, text)
	return err
}

func (c *command) render() (string, error) {
	switch {
	case c.graph:
		return c.drawGraph()
	case c.list:
		return c.listAll()
	}
	hosts, err := c.inv.MatchAll(c.host)
	if err != nil {
		return "", err
	}
	if len(hosts) != 1 {
		return "", diag.Errorf(event.Position{}, "You must pass a single valid host to --host, but %q matches %d.%s",
			c.host, len(hosts), suggest.Hint(c.host, inventory.Names(c.inv.Hosts()))).WithExit(diag.ExitOptions)
	}
	variables, err := c.hostVars(hosts[0])
	return c.dump(variables), err
}

// layers gives all that the command shows for a host. With no --playbook-dir the working folder stands in.
func (c *command) layers(host *inventory.Host) ([]inventory.Layer, error) {
	layers, err := c.inv.Layers(host, cmp.Or(c.config.PlaybookDir, "."))
	facts, cacheErr := c.cache.Load(host.Name)
	if facts != nil && c.config.InjectFactsAsVars {
		layers = append(layers, inventory.Layer{Place: place.Facts, Scope: host.Name, Vars: facts})
	}
	return append(layers, c.extra...), cmp.Or(err, cacheErr)
}

// emitWatched leaves a faulty file for the output to report, if that needs it.
func (c *command) emitWatched(call tool.Call) {
	for _, name := range call.Lab.Watched() {
		for _, host := range c.inv.Hosts() {
			layers, err := c.layers(host)
			if err != nil {
				continue
			}
			variable := &event.Variable{Name: name, Host: host.Name, Settings: inventory.Settings(layers, name)}
			if entry, ok := inventory.Flatten(layers, c.config.HashMerge()).Entry(name); ok {
				variable.Value = inventory.EventValue(entry.Value)
				if len(entry.Secrets()) > 0 {
					variable.Conceal()
				}
			}
			call.Emit(event.Event{Variable: variable})
		}
	}
}

func (c *command) hostVars(host *inventory.Host) (*jinja.Dict, error) {
	if c.export {
		return c.shown(c.inv.HostLayers(host, c.config.PlaybookDir))
	}
	return c.shown(c.layers(host))
}

func (c *command) groupVars(group inventory.Group) (*jinja.Dict, error) {
	variables, err := c.shown(c.inv.GroupLayers(group.Name, c.config.PlaybookDir))
	if group.Priority != 1 {
		variables.Set("ansible_group_priority", group.Priority)
	}
	return variables, err
}

// reserved is the names that Ansible sets itself, and so never shows as the user's.
var reserved = []string{
	"ansible_config_file", "ansible_diff_mode", "ansible_facts", "ansible_forks", "ansible_inventory_sources", "ansible_limit",
	"ansible_playbook_python", "ansible_run_tags", "ansible_skip_tags", "ansible_verbosity", "ansible_version", "group_names",
	"groups", "inventory_dir", "inventory_file", "inventory_hostname", "inventory_hostname_short", "playbook_dir",
}

func (c *command) shown(layers []inventory.Layer, err error) (*jinja.Dict, error) {
	variables := inventory.Flatten(layers, c.config.HashMerge())
	for _, e := range variables.Entries() {
		if name, ok := e.Key.(string); ok && slices.Contains(reserved, name) {
			variables.Delete(name)
		}
	}
	return variables, err
}
