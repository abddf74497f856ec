package inventory

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
)

// varsDir is one group_vars or host_vars folder. It is listed once, so that a host with no file costs no system call.
type varsDir struct {
	path    string
	options Options
	names   []string // sorted
	loaded  map[string][]Layer
}

func (inv *Inventory) varsDir(root, folder string) *varsDir {
	path := filepath.Join(root, folder)
	dir := inv.varsDirs[path]
	if dir == nil {
		dir = &varsDir{path: path, options: inv.options, loaded: map[string][]Layer{}}
		entries, _ := os.ReadDir(path) // most roots have no such folder
		for _, entry := range entries {
			dir.names = append(dir.names, entry.Name())
		}
		inv.varsDirs[path] = dir
	}
	return dir
}

// entryFor gives the one entry that holds a name's variables: the first of NAME, NAME.yml, NAME.yaml and NAME.json.
func (d *varsDir) entryFor(name string) string {
	if _, found := slices.BinarySearch(d.names, name); found {
		return name
	}
	for _, ext := range d.options.Config.YAMLExtensions {
		if _, found := slices.BinarySearch(d.names, name+ext); found {
			return name + ext
		}
	}
	return ""
}

func (d *varsDir) load(name string) ([]Layer, error) {
	if layers, done := d.loaded[name]; done || len(d.names) == 0 {
		return layers, nil
	}
	var layers []Layer
	for _, file := range d.walk(d.entryFor(name), nil) {
		if !file.Read {
			continue
		}
		value, err := yaml.LoadFile(file.Path, d.options.YAML)
		if err != nil {
			return nil, diag.From(diag.At(event.Position{File: file.Path}, err)).WithExit(diag.ExitParse)
		}
		if vars, ok := value.(*jinja.Dict); ok {
			layers = append(layers, Layer{Scope: name, File: file.Path, Vars: vars})
		} else if jinja.Truthy(value) {
			return nil, diag.Parsef(event.Position{File: file.Path}, "A file of variables must hold a YAML mapping, not a %s.", jinja.TypeName(value)).
				WithCure("Write each variable as name: value, with a space after the colon, no = and no dash before it.")
		}
	}
	d.loaded[name] = layers
	return layers, nil
}

// walk lists an entry, or all that is below it in name order, with what is read and what is not.
func (d *varsDir) walk(entry string, above []fs.FileInfo) []event.InventoryFile {
	if entry == "" {
		return nil
	}
	path := filepath.Join(d.path, entry)
	skip := func(reason message.Message) []event.InventoryFile {
		return []event.InventoryFile{event.InventoryFile{Path: path}.Because(reason)}
	}
	info, err := os.Stat(path)
	name, ext, nested := filepath.Base(entry), filepath.Ext(entry), len(above) > 0
	switch {
	case err != nil:
		return skip(message.New("explain.dangling"))
	case nested && (strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")):
		return skip(message.New("explain.dot-or-backup"))
	case nested && ext != "" && (info.IsDir() || !slices.Contains(d.options.Config.YAMLExtensions, ext)):
		return skip(d.wrongEnding())
	case !info.IsDir():
		return []event.InventoryFile{{Path: path, Read: true}}
	case slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		return skip(message.New("explain.link-loop"))
	}
	var files []event.InventoryFile
	entries, _ := os.ReadDir(path)
	for _, each := range entries {
		files = append(files, d.walk(filepath.Join(entry, each.Name()), append(above, info))...)
	}
	return files
}

func (d *varsDir) wrongEnding() message.Message {
	return message.New("explain.vars-ending").With("Endings", strings.Join(d.options.Config.YAMLExtensions, ", "))
}

// surveyVars accounts for every file in the group_vars and host_vars folders.
func (inv *Inventory) surveyVars(playbookDir string) []event.InventoryFile {
	var groups []string
	for _, g := range inv.graph.groupOrder {
		groups = append(groups, g.name)
	}
	hosts := append(Names(inv.graph.hostOrder), "localhost")
	var files []event.InventoryFile
	for _, r := range inv.roots(playbookDir) {
		files = append(files, r.groupVars.survey(message.New("explain.group"), groups)...)
		files = append(files, r.hostVars.survey(message.New("explain.host"), hosts)...)
	}
	return files
}

func (d *varsDir) survey(kind message.Message, names []string) []event.InventoryFile {
	owners := map[string]string{}
	for _, name := range names {
		owners[d.entryFor(name)] = name
	}
	var files []event.InventoryFile
	for _, entry := range d.names {
		owner, owned := owners[entry]
		if !owned {
			files = append(files, event.InventoryFile{Path: filepath.Join(d.path, entry)}.Because(d.whyUnused(entry, kind, names)))
			continue
		}
		for _, file := range d.walk(entry, nil) {
			if file.Read {
				file = file.Because(message.New("explain.vars-of").WithMessage("Kind", kind).With("Name", owner))
			}
			files = append(files, file)
		}
	}
	return files
}

func (d *varsDir) whyUnused(entry string, kind message.Message, names []string) message.Message {
	ext := filepath.Ext(entry)
	stem, isYAML := strings.TrimSuffix(entry, ext), slices.Contains(d.options.Config.YAMLExtensions, ext)
	switch known := slices.Contains(names, stem); {
	case known && isYAML:
		return message.New("explain.vars-shadowed").With("First", d.entryFor(stem)).WithMessage("Kind", kind)
	case known:
		return d.wrongEnding()
	case !isYAML:
		stem = entry
	}
	reason := message.New("explain.vars-unowned")
	if near := suggest.Closest(stem, names); near != "" {
		reason = message.New("explain.vars-misspelt").With("Near", near)
	}
	return reason.WithMessage("Kind", kind).With("Name", stem)
}
