package inventory

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// Layer is the variables that one file gives one group or host. Nobody may change Vars.
type Layer struct {
	Place place.Place
	Scope string // the group or the host
	File  string
	Vars  *jinja.Dict
}

// Pos tells where the layer sets a variable.
func (l Layer) Pos(name string) event.Position {
	if e, _ := l.Vars.Entry(name); e.KeyPos.File != "" {
		return e.KeyPos
	}
	return event.Position{File: l.File}
}

// Flatten lays each layer over those before it. With merge, dicts under one name are merged and not replaced.
func Flatten(layers []Layer, merge bool) *jinja.Dict {
	size := 0
	for _, layer := range layers {
		size += layer.Vars.Len()
	}
	vars := jinja.NewDict()
	vars.Grow(size)
	for _, layer := range layers {
		if merge {
			vars = jinja.Merge(vars, layer.Vars)
		} else {
			vars.Update(layer.Vars)
		}
	}
	return vars
}

// Settings lists the layers that set a variable, for event.Variable.
func Settings(layers []Layer, name string) []event.Setting {
	var settings []event.Setting
	for _, layer := range layers {
		if entry, ok := layer.Vars.Entry(name); ok {
			settings = append(settings, event.Setting{Place: layer.Place.String(), Scope: layer.Scope, At: diag.InEvent(layer.Pos(name)), Value: SettingValue(entry)})
		}
	}
	return settings
}

// SettingValue is EventValue for a variable as it was set, which is not told if it holds a secret.
func SettingValue(entry jinja.Entry) json.RawMessage {
	if len(entry.Secrets()) > 0 {
		return json.RawMessage(event.Concealed)
	}
	return EventValue(entry.Value)
}

// EventValue gives a value as events carry it. JSON has no infinity, so a value that holds one travels as text.
func EventValue(value jinja.Value) json.RawMessage {
	options := jinja.JSONOptions{Unicode: true}
	if data := []byte(jinja.ToJSON(value, options)); json.Valid(data) {
		return data
	}
	return []byte(jinja.ToJSON(jinja.Str(value), options))
}

// root is a folder that may hold group_vars and host_vars.
type root struct {
	dir                 string
	playbook            bool
	groupVars, hostVars *varsDir
}

// roots gives the folder of each source, and then the playbook's. A folder that comes twice counts where it is strongest.
func (inv *Inventory) roots(playbookDir string) []root {
	roots, known := inv.rootsFor[playbookDir]
	if known {
		return roots
	}
	add := func(dir string, playbook bool) {
		if n := len(roots); n == 0 || roots[n-1].dir != dir {
			roots = slices.DeleteFunc(roots, func(other root) bool { return other.dir == dir })
			roots = append(roots, root{dir, playbook, inv.varsDir(dir, "group_vars"), inv.varsDir(dir, "host_vars")})
		}
	}
	for _, dir := range inv.sourceDirs {
		add(dir, false)
	}
	if abs, err := filepath.Abs(playbookDir); err == nil && playbookDir != "" {
		add(abs, true)
	}
	inv.rootsFor[playbookDir] = roots
	return roots
}

// Layers gives a host's variables from the lowest layer to the highest. playbookDir may be empty.
// Files in group_vars and host_vars are read when first needed, and a faulty one is an error.
func (inv *Inventory) Layers(host *Host, playbookDir string) ([]Layer, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	c := collector{roots: inv.roots(playbookDir), layers: make([]Layer, 0, 8)}
	groups := inv.graph.groupsOf(host)
	names := make([]string, len(groups))
	c.layers = append(c.layers, inv.graph.groups[All].layers...)
	for i, g := range groups {
		names[i], c.layers = g.name, append(c.layers, g.layers...)
	}
	c.files(place.InventoryGroupVarsAll, place.PlaybookGroupVarsAll, All)
	c.files(place.InventoryGroupVarsGroup, place.PlaybookGroupVarsGroup, names...)
	c.host(host)
	return c.layers, c.err
}

// HostLayers gives the layers that belong to the host itself, and none from its groups.
func (inv *Inventory) HostLayers(host *Host, playbookDir string) ([]Layer, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	c := collector{roots: inv.roots(playbookDir)}
	c.host(host)
	return c.layers, c.err
}

// GroupLayers gives the layers that belong to a group itself, and none from its parents.
func (inv *Inventory) GroupLayers(name, playbookDir string) ([]Layer, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	c := collector{roots: inv.roots(playbookDir)}
	if g := inv.graph.groups[name]; g != nil {
		c.layers = slices.Clone(g.layers)
	}
	if name == All {
		c.files(place.InventoryGroupVarsAll, place.PlaybookGroupVarsAll, All)
	} else {
		c.files(place.InventoryGroupVarsGroup, place.PlaybookGroupVarsGroup, name)
	}
	return c.layers, c.err
}

// collector gathers layers, and stops at the first faulty file.
type collector struct {
	roots  []root
	layers []Layer
	err    error
}

func (c *collector) host(host *Host) {
	c.layers = append(c.layers, host.layers...)
	c.files(place.InventoryHostVarsFile, place.PlaybookHostVarsFile, host.Name)
}

// files adds the files of each name, root by root: a later source outranks a deeper group.
func (c *collector) files(besideInventory, besidePlaybook place.Place, names ...string) {
	for _, r := range c.roots {
		where := besideInventory
		if r.playbook {
			where = besidePlaybook
		}
		dir := r.groupVars
		if besideInventory == place.InventoryHostVarsFile {
			dir = r.hostVars
		}
		for _, name := range names {
			if c.err != nil {
				return
			}
			var files []Layer
			files, c.err = dir.load(name)
			for _, layer := range files {
				layer.Place = where
				c.layers = append(c.layers, layer)
			}
		}
	}
}
