package vars

import (
	"cmp"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// magicNames are the variables that magic and ofHost compute when they are asked for.
var magicNames = []string{
	"inventory_hostname", "inventory_hostname_short", "group_names", "inventory_file", "inventory_dir", "ansible_facts",
	"playbook_dir", "groups", "hostvars", "ansible_role_names", "ansible_play_role_names", "ansible_dependent_role_names", "role_names",
	"ansible_play_name", "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts",
}

// magic gives the variables that describe the run, which nothing overrides.
func (s *Scope) magic(name string) (jinja.Value, bool) {
	m := s.manager
	switch name {
	case "playbook_dir":
		return m.Dir, true
	case "groups":
		return m.groups(), true
	}
	if v, ok := m.Run.Lookup(name); ok || s.play == nil {
		return v, ok
	}
	switch name {
	case "hostvars":
		return hostVars{m}, true
	case "vars":
		return s, true
	case "ansible_play_name":
		return s.play.Name, true
	case "ansible_play_hosts_all":
		return jinja.ListOf(s.play.Hosts), true
	case "ansible_play_hosts":
		return s.play.remaining(s.play.Hosts), true
	case "ansible_play_batch", "play_hosts":
		return s.play.remaining(s.play.Batch), true
	case "role_names", "ansible_play_role_names":
		return roleNames(s.play.Roles, false), true
	case "ansible_dependent_role_names":
		return roleNames(dependencies(s.play.Roles), true), true
	case "ansible_role_names":
		return roleNames(slices.Concat(s.play.Roles, dependencies(s.play.Roles)), true), true
	}
	return s.task.Lookup(name)
}

// ofHost gives the variables that describe the host, which any setting overrides.
func (s *Scope) ofHost(name string) (jinja.Value, bool) {
	if s.host == nil {
		return nil, false
	}
	switch name {
	case "inventory_hostname":
		return s.host.Name, true
	case "inventory_hostname_short":
		if _, err := netip.ParseAddr(s.host.Name); err == nil {
			return s.host.Name, true
		}
		short, _, _ := strings.Cut(s.host.Name, ".")
		return short, true
	case "ansible_facts":
		return s.manager.learnt(s.host.Name).namespaced, true
	case "group_names":
		return jinja.ListOf(s.manager.Inventory.GroupNames(s.host)), true
	case "inventory_file", "inventory_dir":
		switch {
		case s.host.Added:
			return nil, true
		case name == "inventory_file":
			return cmp.Or(s.host.Source, "None"), !s.host.Implicit
		case !filepath.IsAbs(s.host.Source):
			return "None", !s.host.Implicit
		}
		return filepath.Dir(s.host.Source), true
	}
	return nil, false
}

func (m *Manager) groups() *jinja.Dict {
	if generation := m.Inventory.Generation(); m.groupHosts == nil || m.generation != generation {
		m.groupHosts, m.generation = m.Inventory.GroupHosts(), generation
	}
	return m.groupHosts
}

func (p *Play) remaining(hosts []string) *jinja.List {
	return jinja.ListOf(slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return p.Removed[host] }))
}

func dependencies(roles []*playbook.Role) (all []*playbook.Role) {
	for _, role := range roles {
		all = append(append(all, dependencies(role.Dependencies)...), role.Dependencies...)
	}
	return all
}

func roleNames(roles []*playbook.Role, unique bool) *jinja.List {
	var names []string
	for _, role := range roles {
		if !unique || !slices.Contains(names, role.Name) {
			names = append(names, role.Name)
		}
	}
	return jinja.ListOf(names)
}

// ofTask gives the variables that say where a task stands.
func ofTask(play *playbook.Play, f *playbook.Frame) *jinja.Dict {
	d := jinja.DictOf("ansible_search_path", jinja.ListOf(play.SearchPath(f)))
	if f.Kind == playbook.OfTask { // the keyword hides any variable of its name
		environments := jinja.NewList()
		for _, setter := range f.Setters("environment") {
			environments.Items = append(environments.Items, playbook.Listed(setter.Own("environment"))...)
		}
		d.Set("environment", environments)
	}
	role := f.Role
	if role == nil {
		return d
	}
	d.Update(jinja.DictOf("role_name", role.ShortName(), "ansible_role_name", role.Name, "role_path", role.Path, "ansible_collection_name", nil))
	if role.Collection != "" {
		d.Set("ansible_collection_name", role.Collection)
	}
	names, paths := jinja.NewList(), jinja.NewList()
	for ; f != nil; f = f.Parent {
		if f.Kind == playbook.OfRole && f.Keywords == nil && f.Parent.Role != nil {
			names.Append(f.Parent.Role.Name)
			paths.Append(f.Parent.Role.Path)
		}
	}
	if len(names.Items) > 0 {
		d.Update(jinja.DictOf("ansible_parent_role_names", names, "ansible_parent_role_paths", paths))
	}
	return d
}

// hostVars is the variable hostvars: each host's variables outside any play.
type hostVars struct{ *Manager }

func (h hostVars) Lookup(name string) (jinja.Value, bool) {
	host := h.Inventory.Host(name)
	if host == nil {
		return nil, false
	}
	scope, err := h.Scope(nil, nil, host)
	if err != nil {
		return &jinja.Undefined{Name: name, Err: err}, true
	}
	return oneHost{scope}, true
}

// TypeName implements jinja.NamedScope.
func (hostVars) TypeName() string { return "HostVars" }

// oneHost is an item of hostvars.
type oneHost struct{ *Scope }

// TypeName implements jinja.NamedScope.
func (oneHost) TypeName() string { return "HostVarsVars" }

// Missing words the use of a host that is not there.
func (hostVars) Missing(name string) string { return "hostvars['" + name + "']" }

func (h hostVars) Names() []string {
	return inventory.Names(h.Inventory.Hosts())
}
