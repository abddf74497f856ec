package inventory

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

// readScript runs a dynamic inventory: once with --list, and with --host for each host unless the list has _meta.
func (g *graph) readScript(ctx context.Context, path string) error {
	at := event.Position{File: path}
	list, err := g.runScript(ctx, path, "--list")
	if err != nil {
		return err
	}
	var hosts []*Host
	for key, body := range list.All() {
		if key == "_meta" {
			continue
		}
		added, err := g.scriptGroup(jinja.Str(key), body, at)
		if err != nil {
			return diag.At(at, err)
		}
		hosts = append(hosts, added...)
	}
	meta, _ := list.Value("_meta").(*jinja.Dict)
	hostvars, listed := meta.Value("hostvars").(*jinja.Dict)
	for _, host := range hostpattern.Unique(hosts) {
		vars, ok := hostvars.Value(host.Name).(*jinja.Dict)
		if !ok && hostvars.Has(host.Name) {
			return diag.Errorf(at, "The script's variables for the host %q must be a JSON object.", host.Name)
		}
		if !listed {
			if vars, err = g.runScript(ctx, path, "--host", host.Name); err != nil {
				return err
			}
		}
		if err := g.setHostVars(host, located(vars, path)); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) scriptGroup(name string, body jinja.Value, at event.Position) ([]*Host, error) {
	if name == "" {
		return nil, errors.New("A group's name cannot be empty.")
	}
	current := g.addGroup(name)
	parts, isObject := body.(*jinja.Dict)
	if !isObject {
		parts = jinja.DictOf("hosts", body)
	} else if !parts.Has("hosts") && !parts.Has("vars") && !parts.Has("children") {
		parts = jinja.DictOf("hosts", jinja.NewList(name), "vars", parts)
	}
	names, ok := jinja.Items(parts.Value("hosts"))
	if !ok && parts.Has("hosts") {
		return nil, diag.Errorf(at, "The script's hosts for the group %q must be a JSON list.", name)
	}
	hosts := make([]*Host, len(names))
	for i, each := range names {
		text, ok := jinja.Text(each)
		if !ok {
			return nil, diag.Errorf(at, "The script gives %s as a host of the group %q, but a host's name must be text.", jinja.Repr(each), name)
		}
		var err error
		if hosts[i], err = g.addHost(text, 0, at.File, at); err != nil {
			return nil, err
		}
		g.join(current, hosts[i])
	}
	vars, ok := parts.Value("vars").(*jinja.Dict)
	if !ok && parts.Has("vars") {
		return nil, diag.Errorf(at, "The script's vars for the group %q must be a JSON object.", name)
	}
	for _, e := range located(vars, at.File) {
		if err := g.setGroupVar(current, e); err != nil {
			return nil, err
		}
	}
	children, ok := jinja.Items(parts.Value("children"))
	if !ok && parts.Has("children") {
		return nil, diag.Errorf(at, "The script's children for the group %q must be a JSON list.", name)
	}
	for _, child := range children {
		if err := g.nest(current, g.addGroup(jinja.Str(child))); err != nil {
			return nil, err
		}
	}
	return hosts, nil
}

func (g *graph) runScript(ctx context.Context, path string, args ...string) (*jinja.Dict, error) {
	at := event.Position{File: path}
	script := exec.CommandContext(ctx, path, args...)
	var stderr bytes.Buffer
	script.Stderr = &stderr
	out, err := script.Output()
	said := strings.TrimSpace(stderr.String())
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, diag.Errorf(at, "The inventory script failed when run with %s: %w.", strings.Join(args, " "), err).WithCure("%s", said)
	} else if err != nil {
		return nil, diag.Errorf(at, "The inventory script cannot be run: %w.", err).
			WithCure("Its first line must name an interpreter that is installed, such as #!/bin/bash.")
	}
	if said != "" {
		g.options.Report.Warnf("The inventory script %s says: %s", path, said)
	}
	if args[0] == "--host" && len(bytes.TrimSpace(out)) == 0 {
		return nil, nil
	}
	value, err := jinja.FromJSON(out)
	if err != nil {
		return nil, diag.Errorf(at, "What the inventory script prints for %s is not JSON: %w.", args[0], err)
	}
	object, ok := g.fromScript(value, at).(*jinja.Dict)
	if !ok {
		return nil, diag.Errorf(at, "For %s the inventory script must print a JSON object, not a %s.", args[0], jinja.TypeName(value))
	}
	return object, nil
}

// fromScript lets a script's text be templated, and reads the wrappers that ansible-inventory --list writes.
func (g *graph) fromScript(value jinja.Value, at event.Position) jinja.Value {
	switch v := value.(type) {
	case string:
		return jinja.Trust(v, at)
	case *jinja.List:
		for i, item := range v.Items {
			v.Items[i] = g.fromScript(item, at)
		}
	case *jinja.Dict:
		if text, ok := v.Value("__ansible_unsafe").(string); ok {
			return text
		}
		if text, ok := v.Value("__ansible_vault").(string); ok {
			return &jinja.Vault{Ciphertext: text, Pos: at, Decrypt: g.options.YAML.Decrypt}
		}
		for key, item := range v.All() {
			v.Set(key, g.fromScript(item, at))
		}
	}
	return value
}
