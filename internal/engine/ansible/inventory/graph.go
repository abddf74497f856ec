package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// maxHosts ends an inventory whose ranges run away.
const maxHosts = 500_000

// graph is what the sources build: groups that nest, and the hosts in them.
type graph struct {
	options    Options
	hosts      map[string]*Host
	hostOrder  []*Host
	groups     map[string]*group
	groupOrder []*group
	localhost  *Host // the first host with a local name, or else the implicit one once it is asked for
	files      []event.InventoryFile
	edits      int
	vaulted    bool // the source that is being read
}

type group struct {
	name              string
	hosts             []*Host
	children, parents []*group
	depth, priority   int
	layers            []Layer
}

func newGraph(options Options) *graph {
	g := &graph{options: options, hosts: map[string]*Host{}, groups: map[string]*group{}}
	link(g.addGroup(All), g.addGroup(Ungrouped))
	return g
}

func link(parent, child *group) {
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
}

func (g *graph) find(name string) *Host {
	if host := g.hosts[name]; host != nil || !hostpattern.IsLocalhost(name) {
		return host
	}
	if g.localhost == nil {
		vars := jinja.DictOf("ansible_python_interpreter", "/usr/bin/python3", "ansible_connection", "local")
		g.localhost = &Host{Name: name, Implicit: true, layers: []Layer{{Place: place.InventoryHostVars, Scope: name, Vars: vars}}}
	}
	return g.localhost
}

// addHost finds or makes a host. A port counts only where the host is first named.
func (g *graph) addHost(name string, port int, source string, at event.Position) (*Host, error) {
	if host := g.hosts[name]; host != nil {
		return host, nil
	}
	if name == "" {
		return nil, diag.Errorf(at, "A host's name cannot be empty.")
	}
	if len(g.hosts) >= maxHosts {
		return nil, diag.Unsupportedf(at, "An inventory of more than %d hosts", maxHosts)
	}
	host := &Host{Name: name, Source: source}
	g.hosts[name], g.hostOrder = host, append(g.hostOrder, host)
	g.edits++
	if hostpattern.IsLocalhost(name) && (g.localhost == nil || g.localhost.Implicit) {
		g.localhost = host
	}
	if port != 0 {
		host.layers = g.record(nil, place.InventoryHostVars, name, jinja.Entry{Key: "ansible_port", Value: port, KeyPos: at})
	}
	return host, nil
}

func (g *graph) addGroup(name string) *group {
	if known := g.groups[name]; known != nil {
		return known
	}
	name = g.safeName(name)
	if g.groups[name] == nil {
		g.groups[name] = &group{name: name, priority: 1}
		g.groupOrder = append(g.groupOrder, g.groups[name])
		g.edits++
	}
	return g.groups[name]
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// identifier replaces each character that a variable's name could not hold.
func identifier(name string) string {
	safe := []rune(name)
	for i, r := range safe {
		if !isWord(r) || i == 0 && unicode.IsDigit(r) {
			safe[i] = '_'
		}
	}
	return string(safe)
}

// safeName applies force_valid_group_names to a name that could not be a variable's.
func (g *graph) safeName(name string) string {
	safe := identifier(name)
	if safe == name {
		return name
	}
	switch g.options.Config.InvalidGroupChars {
	case "always":
		g.options.Report.Warnf("Invalid characters were found in group names and automatically replaced.")
		return safe
	case "silently":
		return safe
	case "never":
		g.options.Report.Warnf("Invalid characters were found in group names but not replaced. A name of only letters, digits and _ is safe everywhere.")
	}
	return name
}

func (g *graph) join(to *group, host *Host) {
	if !slices.Contains(host.groups, to) {
		to.hosts, host.groups = append(to.hosts, host), append(host.groups, to)
		g.edits++
	}
}

func (g *graph) nest(parent, child *group) error {
	if slices.Contains(child.parents, parent) {
		return nil
	}
	if child.name == All || parent == child || len(child.children) > 0 && slices.Contains(withAncestors([]*group{parent}), child) {
		return fmt.Errorf("Adding the group %q as a child of %q makes it a child of itself.", child.name, parent.name)
	}
	link(parent, child)
	g.edits++
	return nil
}

// reach gives the groups, and then those that next leads to, level by level, each once.
func reach(groups []*group, next func(*group) []*group) []*group {
	found := slices.Clone(groups)
	seen := make(map[*group]bool, 8)
	for _, g := range found {
		seen[g] = true
	}
	for i := 0; i < len(found); i++ {
		for _, g := range next(found[i]) {
			if !seen[g] {
				seen[g], found = true, append(found, g)
			}
		}
	}
	return found
}

func withAncestors(groups []*group) []*group {
	return reach(groups, func(g *group) []*group { return g.parents })
}

// members gives a group's own hosts and then its descendants'.
func (g *group) members() []*Host {
	var hosts []*Host
	for _, each := range reach([]*group{g}, func(above *group) []*group { return above.children }) {
		hosts = append(hosts, each.hosts...)
	}
	return slices.DeleteFunc(hostpattern.Unique(hosts), func(h *Host) bool { return h.Implicit && g.name == All })
}

// groupsOf gives every group that holds a host, but all, from the weakest to the strongest.
func (g *graph) groupsOf(host *Host) []*group {
	groups := slices.DeleteFunc(withAncestors(host.groups), func(g *group) bool { return g.name == All })
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), strings.Compare(a.name, b.name))
	})
	return groups
}

// settle puts groups with no parent under all and hosts with no group in ungrouped.
func (g *graph) settle() {
	all, ungrouped := g.groups[All], g.groups[Ungrouped]
	for _, each := range g.groupOrder {
		if each != all && len(each.parents) == 0 {
			link(all, each)
		}
		if g.hosts[each.name] != nil {
			g.options.Report.Warnf("Found both group and host with same name: %s", each.name)
		}
	}
	grouped := func(h *Host) bool {
		return slices.ContainsFunc(h.groups, func(in *group) bool { return in != all && in != ungrouped })
	}
	ungrouped.hosts = slices.DeleteFunc(ungrouped.hosts, grouped)
	for _, host := range g.hostOrder {
		if grouped(host) {
			host.groups = slices.DeleteFunc(host.groups, func(in *group) bool { return in == ungrouped })
		} else {
			g.join(ungrouped, host)
		}
	}
}

// measure gives each group its depth.
func (g *graph) measure() {
	for _, each := range g.groupOrder {
		each.depth = 0
	}
	for _, each := range g.groupOrder {
		each.measure()
	}
}

func (g *group) measure() int {
	if g.depth == 0 {
		for _, parent := range g.parents {
			g.depth = max(g.depth, parent.measure()+1)
		}
	}
	return g.depth
}

// setGroupVar records a variable that a source gives a group.
func (g *graph) setGroupVar(to *group, e jinja.Entry) error {
	if e.Key != "ansible_group_priority" {
		to.layers = g.record(to.layers, place.InventoryGroupVars, to.name, e)
		return nil
	}
	priority, ok := jinja.Number(e.Value)
	if !ok {
		n, err := strconv.Atoi(strings.TrimSpace(jinja.Str(e.Value)))
		if err != nil {
			return diag.Errorf(e.KeyPos, "ansible_group_priority must be a whole number, not %s.", jinja.Repr(e.Value))
		}
		priority = float64(n)
	}
	to.priority = int(priority)
	return nil
}

// populate puts the hosts that a pattern such as web[1:3]:2222 names in a group, with variables.
func (g *graph) populate(to *group, pattern string, vars []jinja.Entry, at event.Position) error {
	pattern, port, _ := hostpattern.ParseAddress(pattern, true)
	names, err := expand(pattern)
	if err != nil {
		return diag.At(at, err)
	}
	for _, name := range names {
		host, err := g.addHost(name, port, at.File, at)
		if err != nil {
			return err
		}
		g.join(to, host)
		if err := g.setHostVars(host, vars); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) setHostVars(host *Host, vars []jinja.Entry) error {
	namesake := g.groups[host.Name] // Ansible looks for a group of the name first
	for _, e := range vars {
		if namesake == nil {
			// Each host of a range gets its own copy, or YAML output would tie them with anchors.
			e.Value = jinja.MapLeaves(e.Value, func(leaf jinja.Value) jinja.Value { return leaf })
			host.layers = g.record(host.layers, place.InventoryHostVars, host.Name, e)
		} else if err := g.setGroupVar(namesake, e); err != nil {
			return err
		}
	}
	return nil
}

// record adds a variable to the last layer, or to a new one if that would hide an earlier setting.
func (g *graph) record(layers []Layer, where place.Place, scope string, e jinja.Entry) []Layer {
	e.Secret = e.Secret || g.vaulted
	if n := len(layers); n == 0 || layers[n-1].File != e.KeyPos.File || layers[n-1].Vars.Has(e.Key) {
		layers = append(layers, Layer{Place: where, Scope: scope, File: e.KeyPos.File, Vars: jinja.NewDict()})
	}
	layers[len(layers)-1].Vars.SetEntry(e)
	return layers
}
