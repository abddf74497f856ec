// Package inventory reads Ansible inventories, matches host patterns, and gives each host's
// variables as layers that remember where they were written.
package inventory

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// The groups that always exist.
const (
	All       = hostpattern.All
	Ungrouped = "ungrouped"
)

// Options say how to read an inventory.
type Options struct {
	Config *config.Config // nil means the defaults
	YAML   yaml.Options
	Report *diag.Reporter // hears warnings; may be nil
}

// Inventory is the hosts and groups of all sources, merged. It is safe for concurrent use.
type Inventory struct {
	options Options
	sources []string
	// sourceDirs is where group_vars and host_vars are sought: each source that is a folder, and the folder of each other.
	sourceDirs []string

	mu         sync.Mutex
	graph      *graph
	limit      []string
	generation int
	replays    []func() error // what add_host and group_by did, to do again after Refresh
	varsDirs   map[string]*varsDir
	rootsFor   map[string][]root // by the playbook's folder
	matcher    *hostpattern.Matcher
}

// Host is one host. Its exported fields never change.
type Host struct {
	Name string
	// Source is the file or host list that first named the host; empty for add_host and the implicit localhost.
	Source string
	// Implicit is set for the localhost that exists although no source names it.
	Implicit bool
	Added    bool // by add_host, so that it has no source

	groups []*group // those that list it
	layers []Layer
}

// Group is a snapshot of one group.
type Group struct {
	Name     string
	Hosts    []string // its own, not its children's
	Children []string
	Depth    int // the longest way down from all
	Priority int // ansible_group_priority
}

// Load reads the sources in order. As in Ansible, one that cannot be parsed is only a warning,
// unless the settings say otherwise.
func Load(ctx context.Context, sources []string, options Options) (*Inventory, error) {
	inv := newInventory(sources, options)
	return inv, inv.read(ctx)
}

func newInventory(sources []string, options Options) *Inventory {
	if options.Config == nil {
		options.Config = config.Default(version.Version{})
	}
	inv := &Inventory{options: options, varsDirs: map[string]*varsDir{}, rootsFor: map[string][]root{}, graph: newGraph(options)}
	inv.matcher = hostpattern.New(inv.graph)
	for _, source := range sources {
		if source == "" {
			continue
		}
		if !isHostList(source) {
			source = config.ExpandPath(source, "")
			dir := source
			if info, err := os.Stat(source); err != nil || !info.IsDir() {
				dir = filepath.Dir(source)
			}
			inv.sourceDirs = append(inv.sourceDirs, dir)
		}
		inv.sources = append(inv.sources, source)
	}
	return inv
}

// Refresh reads the sources again, and keeps what AddHost and GroupBy added. Hosts obtained before are stale.
func (inv *Inventory) Refresh(ctx context.Context) error {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.graph = newGraph(inv.options)
	inv.matcher = hostpattern.New(inv.graph)
	clear(inv.varsDirs)
	clear(inv.rootsFor)
	if err := inv.read(ctx); err != nil {
		return err
	}
	defer inv.changed()
	for _, replay := range inv.replays {
		if err := replay(); err != nil {
			return err
		}
	}
	if len(inv.replays) > 0 {
		inv.graph.settle()
	}
	return nil
}

func (inv *Inventory) changed() {
	inv.graph.measure()
	inv.matcher = hostpattern.New(inv.graph)
	inv.generation++
}

// Generation differs after every change to hosts, groups or their variables.
func (inv *Inventory) Generation() int {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.generation
}

// Sources gives the sources, with paths made absolute.
func (inv *Inventory) Sources() []string { return slices.Clone(inv.sources) }

// Host finds a host by name, or returns nil. localhost is always found.
func (inv *Inventory) Host(name string) *Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.graph.find(name)
}

// Hosts gives every host but an implicit localhost, in the order in which they were first named.
func (inv *Inventory) Hosts() []*Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return slices.Clone(inv.graph.hostOrder)
}

// Groups gives every group, in the order in which they were first named.
func (inv *Inventory) Groups() []Group {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	groups := make([]Group, len(inv.graph.groupOrder))
	for i, g := range inv.graph.groupOrder {
		groups[i] = Group{Name: g.name, Hosts: Names(g.hosts), Depth: g.depth, Priority: g.priority}
		for _, child := range g.children {
			groups[i].Children = append(groups[i].Children, child.name)
		}
	}
	return groups
}

// GroupHosts gives a fresh value for the variable "groups": each group's hosts, with its descendants'.
func (inv *Inventory) GroupHosts() *jinja.Dict {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	groups := jinja.NewDict()
	for _, g := range inv.graph.groupOrder {
		groups.Set(g.name, jinja.ListOf(Names(g.members())))
	}
	return groups
}

// GroupNames gives the variable "group_names": every group that holds the host, but all, by name.
func (inv *Inventory) GroupNames(host *Host) []string {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	names := []string{}
	for _, g := range inv.graph.groupsOf(host) {
		names = append(names, g.name)
	}
	slices.Sort(names)
	return names
}

// Names gives the names of hosts.
func Names(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// AddHost does what add_host does, and reports whether anything changed. The name may end in :PORT.
// at is the task's position.
func (inv *Inventory) AddHost(name string, groups []string, vars *jinja.Dict, at event.Position) (changed bool, err error) {
	name, port, _ := hostpattern.ParseAddress(name, false)
	vars = vars.Clone()
	if port != 0 {
		vars.Set("ansible_ssh_port", port)
	}
	return inv.mutate(func(g *graph) error {
		isNew := g.hosts[name] == nil
		host, err := g.addHost(name, 0, "", at)
		if err != nil {
			return err
		}
		host.Added = host.Added || isNew
		before := Flatten(host.layers, false)
		layer := Layer{Place: place.InventoryHostVars, Scope: name, File: at.File, Vars: jinja.NewDict()}
		for _, e := range vars.Entries() {
			if old, ok := before.Get(e.Key); !ok || !jinja.Equal(old, e.Value) {
				e.KeyPos = cmp.Or(e.KeyPos, at)
				layer.Vars.SetEntry(e)
			}
		}
		if layer.Vars.Len() > 0 {
			host.layers = append(host.layers, layer)
			g.edits++
		}
		for _, name := range groups {
			if name != "" {
				g.join(g.addGroup(name), host)
			}
		}
		return nil
	})
}

// GroupBy does what group_by does, and reports whether anything changed.
func (inv *Inventory) GroupBy(host *Host, name string, parents []string) (changed bool, err error) {
	return inv.mutate(func(g *graph) error {
		child := g.addGroup(name)
		for _, parent := range parents {
			if err := g.nest(g.addGroup(parent), child); err != nil {
				return err
			}
		}
		if current := g.find(host.Name); current != nil {
			g.join(child, current)
		}
		return nil
	})
}

func (inv *Inventory) mutate(change func(*graph) error) (bool, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	before := inv.graph.edits
	err := change(inv.graph)
	if inv.graph.edits == before {
		return false, err
	}
	if err == nil {
		inv.replays = append(inv.replays, func() error { return change(inv.graph) })
	}
	inv.graph.settle()
	inv.changed()
	return true, err
}

// Event describes the inventory to the grader. The group_vars and host_vars in playbookDir are
// among its files, unless that is empty.
func (inv *Inventory) Event(playbookDir string) *event.Inventory {
	e := &event.Inventory{Sources: inv.Sources(), Hosts: Names(inv.Hosts()), Merge: inv.options.Config.HashMerge()}
	for _, g := range inv.Groups() {
		e.Groups = append(e.Groups, event.Group(g))
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	e.Files = append(slices.Clone(inv.graph.files), inv.surveyVars(playbookDir)...)
	return e
}
