// Package configcmd is the command ansible-config.
package configcmd

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type command struct {
	out                   io.Writer
	config                *config.Config
	report                *diag.Reporter
	onlyChanged, disabled bool
	withPlugins           bool
	format                string
}

// actions gives each action its formats, of which the first is the default.
var actions = map[string]struct {
	run     func(*command) error
	formats string
}{
	"dump":     {(*command).dump, "display json yaml"},
	"init":     {(*command).starter, "ini env"},
	"list":     {(*command).list, "yaml json"},
	"validate": {(*command).validate, "ini env"},
	"view":     {(*command).view, "ini"},
}

// Main runs ansible-config.
func Main(_ context.Context, call tool.Call) int {
	report := diag.NewReporter(call.Stderr, call.Emit)
	return cmdline.Finish(report, run(call, report))
}

func run(call tool.Call, report *diag.Reporter) error {
	c := &command{out: call.Stdout, report: report}
	file, kind := "", "base"
	p := cmdline.NewParser(call, "dump | view | list | init | validate [OPTIONS]",
		"dump shows each setting and its source, view the configuration file, list every setting's spellings,\ninit a file to start from, and validate the keys that name no setting.")
	new(cmdline.Options).AddBase(p)
	p.String(&file, "-c --config", "FILE", "read this file instead of the one that is found")
	p.String(&kind, "-t --type", "TYPE", "base, or all to add the settings of plugins")
	p.String(&c.format, "-f --format", "FORMAT", "display, json or yaml; for init and validate, ini or env")
	p.Bool(&c.onlyChanged, "--only-changed --changed-only", "dump only what is not at its default")
	p.Bool(&c.disabled, "--disabled", "make init comment out every line")
	args, err := p.Parse()
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return p.Errorf("An action is needed.")
	}
	action, known := actions[args[0]]
	formats := strings.Fields(action.formats)
	switch {
	case !known:
		return p.Errorf("There is no action %q.%s", args[0], suggest.Hint(args[0], slices.Collect(maps.Keys(actions))))
	case kind != "base" && kind != "all":
		return diag.Unsupportedf(event.Position{}, "ansible-config --type %s", kind)
	case c.format == "vars" && args[0] == "init":
		return diag.Unsupportedf(event.Position{}, "ansible-config init --format vars")
	case c.format == "":
		c.format = formats[0]
	case !slices.Contains(formats, c.format):
		return p.Errorf("The format of %s must be one of: %s.", args[0], strings.Join(formats, ", "))
	}
	err = p.CheckAction(args[0], map[string][]string{"--only-changed": {"dump"}, "--disabled": {"init"}, "--format": {"dump", "init", "list", "validate"}})
	if err != nil {
		return err
	}
	if args[0] == "validate" && file != "" {
		report.Warnf("validate passes over -c, as Ansible's does. To check that file: ANSIBLE_CONFIG=%s ansible-config validate", file)
		file = ""
	}
	c.withPlugins = kind == "all"
	if file == "" {
		file = config.Find(report)
	} else {
		file = config.ExpandPath(file, "")
	}
	if c.config, err = config.Read(file, report); err != nil {
		return err
	}
	if kind == "base" {
		c.config.Values = slices.DeleteFunc(c.config.Values, func(v config.Value) bool { return v.OfPlugin() })
	}
	return action.run(c)
}

func plain(value any) jinja.Value {
	if items, ok := value.([]string); ok {
		return jinja.ListOf(items)
	}
	return value
}

func (c *command) write(value jinja.Value) error {
	text := jinja.ToJSON(value, jinja.JSONOptions{Indent: "    ", SortKeys: true}) + "\n"
	if c.format == "yaml" {
		text = yaml.Dump(value, yaml.DumpOptions{})
	}
	_, err := io.WriteString(c.out, text)
	return err
}

func (c *command) dump() error {
	file := config.Value{Setting: &config.Setting{Name: "CONFIG_FILE"}}
	if c.config.File != "" {
		file.Value = c.config.File
	}
	values := append(c.config.Values, file)
	slices.SortFunc(values, func(a, b config.Value) int { return strings.Compare(a.Name, b.Name) })
	rows := jinja.NewList()
	for _, v := range values {
		switch {
		case c.onlyChanged && !v.Changed():
		case c.format == "display" && v.Name == "INVENTORY_IGNORE_EXTS" && !v.Changed() && c.config.Version.Has(version.DumpsEndingsAsTuple):
			fmt.Fprintf(c.out, "%s(%s) = %s\n", v.Name, v.Origin, jinja.Str(jinja.Tuple(jinja.ListOf(c.config.IgnoreExtensions).Items)))
		case c.format == "display":
			fmt.Fprintf(c.out, "%s(%s) = %s\n", v.Name, v.Origin, jinja.Str(plain(v.Value)))
		default:
			rows.Append(jinja.DictOf("name", v.Name, "origin", v.Origin, "value", plain(v.Value)))
		}
	}
	galaxy := c.config.Version.Has(version.DumpsGalaxyServers)
	if c.format == "display" {
		if galaxy {
			fmt.Fprint(c.out, "\nGALAXY_SERVERS:\n")
		}
		return nil
	}
	if galaxy {
		rows.Append(jinja.DictOf("GALAXY_SERVERS", jinja.NewDict()))
	}
	return c.write(rows)
}

func (c *command) view() error {
	if c.config.File == "" {
		return diag.Errorf(event.Position{}, "There is no configuration file to show.").WithCure("Create ansible.cfg in this folder, or name one with -c.")
	}
	data, err := os.ReadFile(c.config.File)
	if err == nil {
		_, err = fmt.Fprintln(c.out, strings.TrimSuffix(string(data), "\n"))
	}
	return err
}

// defaults gives the settings that the command shows, each at its default.
func (c *command) defaults() []config.Value {
	return slices.DeleteFunc(config.Default(c.config.Version).Values, func(v config.Value) bool {
		return !slices.ContainsFunc(c.config.Values, func(shown config.Value) bool { return shown.Name == v.Name })
	})
}

func (c *command) list() error {
	all := jinja.NewDict()
	for _, v := range c.defaults() {
		keys, variables := jinja.NewList(), jinja.NewList()
		for _, key := range v.Keys() {
			section, name, _ := strings.Cut(key, ".")
			keys.Append(jinja.DictOf("key", name, "section", section))
		}
		for _, name := range v.Variables() {
			variables.Append(jinja.DictOf("name", name))
		}
		all.Set(v.Name, jinja.DictOf("default", plain(v.Value), "description", "In labctl's engine: "+v.Support()+".", "env", variables, "ini", keys, "type", v.Type()))
	}
	return c.write(all)
}

// starter writes a file of defaults. A setting with no default is always commented out, since an empty value is a value.
func (c *command) starter() error {
	sections := map[string]string{}
	for _, v := range c.defaults() {
		names, off := v.Keys(), ";"
		if c.format == "env" {
			names, off = v.Variables(), "#"
		}
		if len(names) == 0 {
			continue
		}
		if !c.disabled && v.Default != "" {
			off = ""
		}
		section, line := "", fmt.Sprintf("%s='%s'", names[0], v.Default)
		if c.format == "ini" {
			name, key, _ := strings.Cut(names[0], ".")
			section, line = "["+name+"]\n", key+"="+v.Default
		}
		sections[section] += fmt.Sprintf("# (%s) %s: %s.\n%s%s\n\n", v.Type(), v.Name, v.Support(), off, line)
	}
	if _, ok := sections["[defaults]\n"]; ok {
		fmt.Fprint(c.out, "[defaults]\n", sections["[defaults]\n"])
		delete(sections, "[defaults]\n")
	}
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		fmt.Fprint(c.out, section, sections[section])
	}
	return nil
}
