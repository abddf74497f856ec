package config

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/sources"
)

const maxModules = 2000

// Loader reads configuration and variable files, and keeps them for error messages.
type Loader struct {
	Dialect dialect.Dialect
	// Snapshot, if set, is read instead of the disk.
	Snapshot map[string][]byte
	// Files holds every file parsed, by its path.
	Files map[string]*hcl.File
	// Workspace and Given serve Static. Given, if set, returns the value given for a variable of the root module.
	Workspace string
	Given     func(root *Module, v *Variable) (cty.Value, bool)
	// Locate returns the folder that holds the copy of a module whose source is not a local path.
	Locate func(*Module, sources.Source) (string, hcl.Diagnostics)

	modules int
}

// NewLoader returns a Loader that reads the disk.
func NewLoader(d dialect.Dialect) *Loader { return &Loader{Dialect: d, Files: map[string]*hcl.File{}} }

// Sources returns the bytes of the module files read, for a later Snapshot.
func (l *Loader) Sources() map[string][]byte {
	sources := map[string][]byte{}
	for name, file := range l.Files {
		if l.stem(name) != "" {
			sources[name] = file.Bytes
		}
	}
	return sources
}

// Load reads the module in the working folder and all that it calls.
func (l *Loader) Load() (*Module, hcl.Diagnostics) {
	root, diags := l.LoadRoot()
	return root, l.LoadCalls(root, diags)
}

// LoadRoot reads the module in the working folder alone.
func (l *Loader) LoadRoot() (*Module, hcl.Diagnostics) {
	l.modules = 0
	root := &Module{Dir: "."}
	return root, l.decode(root)
}

// LoadCalls reads the modules that m calls, unless diags, which are m's own, hold an error. It adds theirs to diags.
func (l *Loader) LoadCalls(m *Module, diags hcl.Diagnostics) hcl.Diagnostics {
	if diags.HasErrors() {
		return diags
	}
	for _, call := range Sorted(m.Calls) {
		found := l.loadCall(m, call)
		diags = append(diags, found...)
		if found.HasErrors() && l.modules > maxModules {
			break
		}
	}
	return diags
}

func (l *Loader) decode(m *Module) hcl.Diagnostics {
	names, err := l.list(m.Dir)
	if err != nil {
		return diag.Error(nil, "Unreadable module directory", "%v. A module's source is a folder, relative to the file that calls it.", err)
	}
	d := newDecoder(m, l.Dialect)
	var blocks, overrides hcl.Blocks
	for _, name := range names {
		file, diags := l.parseFile(name)
		// What could be parsed of a file is still checked, as the real tools do.
		d.add(diags)
		if file == nil {
			continue
		}
		content := d.content(file.Body, fileSchema())
		if stem := path.Base(l.stem(name)); stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, content.Blocks...)
		} else {
			blocks = append(blocks, content.Blocks...)
		}
	}
	m.Files = len(names)
	for _, block := range d.override(blocks, overrides) {
		d.block(block)
	}
	d.checkLocalNames()
	for _, name := range names {
		m.Deferred = append(m.Deferred, l.undeclaredFunctions(m, l.Files[name])...)
	}
	return d.diags
}

func (l *Loader) loadCall(parent *Module, call *Call) hcl.Diagnostics {
	child := &Module{Addr: parent.Addr.Child(call.Name, addrs.Key{}), Parent: parent, Call: call}
	if diags := l.place(child, parent); diags != nil {
		return diags
	}
	for ancestor := parent; ancestor != nil; ancestor = ancestor.Parent {
		if ancestor.Dir == child.Dir {
			return diag.Error(&call.Range, "Module calls itself", "%s leads back to the folder %q, so the calls would never end. Check its source.", child.Addr, child.Dir)
		}
	}
	l.modules++
	if l.modules > maxModules {
		return diag.Error(&call.Range, "Too many modules", "The configuration calls more than %d modules.", maxModules)
	}
	call.Module = child
	diags := l.LoadCalls(child, l.decode(child))
	if !diags.HasErrors() {
		diags = append(diags, checkPassing(child, l.Dialect)...)
	}
	for _, d := range diags {
		if d.Subject == nil {
			d.Subject = &call.Range
		}
	}
	return diags
}

// place works out the source and the version of a module's call, and from them its folder.
func (l *Loader) place(m, caller *Module) (diags hcl.Diagnostics) {
	call := m.Call
	if call.Source, diags = l.staticText(caller, call.source, "source"); diags != nil {
		return diags
	}
	if call.Version, diags = l.staticText(caller, call.version, "version"); diags != nil {
		return diags
	}
	source, valid := sources.Parse(call.Source)
	if info, err := os.Stat(path.Join(caller.Dir, call.Source)); !valid || source.Kind == sources.Registry && err == nil && info.IsDir() {
		return diag.Error(&call.Range, "Invalid module source address", "The path of a local module starts with ./ or ../: write \"./%s\".", call.Source)
	}
	if call.version != nil && source.Kind != sources.Registry {
		return diag.Error(call.version.Range().Ptr(), "Invalid registry module source address", "Only a module from a registry has versions. Remove version; for git, add ?ref=TAG to the source.")
	}
	if _, err := ParseConstraints(call.Version); err != nil {
		return diag.Error(call.version.Range().Ptr(), "Invalid version constraint", "%v.", err)
	}
	if source.Kind == sources.Local {
		m.Dir = path.Join(caller.Dir, source.Package)
		return nil
	}
	m.Dir, diags = l.Locate(m, source)
	return diags
}

// stem returns the path of a module file without its ending, and "" for any other file.
func (l *Loader) stem(name string) string {
	if base := path.Base(name); strings.HasPrefix(base, ".") {
		return ""
	}
	name = strings.TrimSuffix(name, ".json")
	if ending := path.Ext(name); ending == ".tf" || ending == ".tofu" && !l.Dialect.Terraform {
		return strings.TrimSuffix(name, ending)
	}
	return ""
}

func (l *Loader) list(dir string) ([]string, error) {
	var names []string
	for name := range l.Snapshot {
		if path.Dir(name) == dir {
			names = append(names, name)
		}
	}
	if l.Snapshot == nil {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && l.stem(entry.Name()) != "" {
				names = append(names, path.Join(dir, entry.Name()))
			}
		}
	}
	slices.Sort(names)
	// A .tofu file stands in for the .tf file of the same name.
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		stem := l.stem(name)
		ending, isTF := strings.CutPrefix(name[len(stem):], ".tf")
		return isTF && slices.Contains(names, stem+".tofu"+ending)
	}), nil
}
