package command

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/sources"
	"labctl/internal/engine/tofu/workdir"
)

func (s *session) notInstalled(m *config.Module) hcl.Diagnostics {
	return diag.Error(&m.Call.Range, "Module not installed", `Run "%s init" after adding a module block.`, s.call.Name)
}

func (s *session) sourceChanged(m *config.Module) hcl.Diagnostics {
	return diag.Error(&m.Call.Range, "Module source has changed", `Run "%s init" after changing a module's source.`, s.call.Name)
}

// locateInstalled finds a remote module where init has put it.
func (s *session) locateInstalled(m *config.Module, _ sources.Source) (string, hcl.Diagnostics) {
	record, found := workdir.InstalledModules()[m.Key()]
	constraints, _ := config.ParseConstraints(m.Call.Version) // the loader has checked them
	switch _, err := os.Stat(record.Dir); {
	case !found || err != nil:
		return "", s.notInstalled(m)
	case record.Source != s.recordedSource(m) && !(s.inLab() && sameSource(record.Source, m.Call.Source)):
		return "", s.sourceChanged(m)
	case record.Version != "" && !constraints.Allow(record.Version):
		return "", diag.Error(&m.Call.Range, "Module version requirements have changed", `Version %s is installed, which no longer fits. Run "%s init".`, record.Version, s.call.Name)
	}
	return record.Dir, nil
}

func sameSource(a, b string) bool {
	first, _ := sources.Parse(a)
	second, _ := sources.Parse(b)
	return first == second
}

// recordedSource returns a module's source as init records it: that of a registry's module with the registry's name.
func (s *session) recordedSource(m *config.Module) string {
	source, _ := sources.Parse(m.Call.Source)
	if source.Kind != sources.Registry {
		return m.Call.Source
	}
	return strings.TrimSuffix(s.registryAddress(source)+"//"+source.Subdir, "//")
}

func (s *session) registryAddress(source sources.Source) string {
	if strings.Count(source.Package, "/") == 2 {
		return s.style.Registry + "/" + source.Package
	}
	return source.Package
}

// installer is one run of init or get, which copies remote modules as the loader comes to them.
type installer struct {
	*session
	upgrade bool
	records map[string]workdir.Module // of the remote modules, by key
	copied  map[string]string         // the "Downloading" line of each that was copied in this run
}

// newInstaller makes the loader install what it does not find.
func (s *session) newInstaller(upgrade bool) *installer {
	in := &installer{session: s, upgrade: upgrade, records: map[string]workdir.Module{}, copied: map[string]string{}}
	s.loader.Locate = in.install
	return in
}

func (in *installer) install(m *config.Module, source sources.Source) (string, hcl.Diagnostics) {
	key := m.Key()
	if dir, diags := in.locateInstalled(m, source); diags == nil && !in.upgrade && !in.parentCopied(m) {
		in.records[key] = workdir.InstalledModules()[key]
		return dir, nil
	}
	record, into := workdir.Module{Key: key, Source: in.recordedSource(m)}, workdir.ModuleDir(key)
	var err error
	if source.OnThisMachine() {
		if _, missing := exec.LookPath("git"); missing != nil {
			return "", diag.Unsupported(&m.Call.Range, "modules from git on a machine without git", "Use a local path.")
		}
		if err = os.RemoveAll(into); err == nil {
			err = source.Clone(in.ctx, into)
		}
	} else {
		from, diags := findCopy(m, source)
		if diags != nil {
			return "", diags
		}
		if source.Kind == sources.Registry {
			record.Version = filepath.Base(from)
		}
		if err = os.RemoveAll(into); err == nil {
			err = os.CopyFS(into, os.DirFS(from))
		}
	}
	if err != nil {
		return "", diag.Error(&m.Call.Range, "Failed to download module", "%s could not be fetched: %v.", m.Call.Source, err)
	}
	record.Dir = path.Join(into, path.Clean("/"+source.Subdir))
	what := strings.TrimSuffix("git::"+source.Package+"?ref="+source.Ref, "?ref=")
	if source.Kind == sources.Registry {
		what = in.registryAddress(source) + " " + record.Version
	}
	in.records[key], in.copied[key] = record, fmt.Sprintf("Downloading %s for %s...\n", what, key)
	return record.Dir, nil
}

func (in *installer) parentCopied(m *config.Module) bool {
	return m.Parent != nil && (in.copied[m.Parent.Key()] != "" || in.parentCopied(m.Parent))
}

// findCopy returns the folder of the mirror that has the version or the ref wanted.
func findCopy(m *config.Module, source sources.Source) (string, hcl.Diagnostics) {
	mirror := sources.Mirror()
	folder := filepath.Join(mirror, source.MirrorPath())
	entries, err := os.ReadDir(folder)
	if mirror == "" || source.Kind == sources.Other || err != nil {
		return "", diag.Unsupported(&m.Call.Range, "the remote module "+m.Call.Source,
			"It downloads nothing. Check the source's spelling, or put a copy in "+path.Join(sources.MirrorName, source.MirrorPath(), "VERSION")+", or give a local path.")
	}
	var have []string
	for _, entry := range entries {
		have = append(have, entry.Name())
	}
	if source.Kind == sources.Registry {
		constraints, _ := config.ParseConstraints(m.Call.Version) // the loader has checked them
		if version := constraints.Newest(have); version != "" {
			return filepath.Join(folder, version), nil
		}
		return "", diag.Error(&m.Call.Range, "Unresolvable module version constraint", "No version of %s meets %q. There are: %s.", m.Call.Source, m.Call.Version, strings.Join(have, ", "))
	}
	refs := []string{url.PathEscape(source.Ref)}
	if source.Ref == "" {
		refs = []string{"main", "master"}
	}
	for _, ref := range refs {
		if slices.Contains(have, ref) {
			return filepath.Join(folder, ref), nil
		}
	}
	return "", diag.Error(&m.Call.Range, "Failed to download module", "%s has no ref %q. There are: %s. Choose one with ?ref=.", source.Package, refs[0], strings.Join(have, ", "))
}

// record lists the modules that are new, and writes the records of all. Each tree is that of the root or of a test's own module.
func (in *installer) record(trees ...*config.Module) bool {
	var modules []*config.Module
	for _, tree := range trees {
		modules = append(modules, tree.All()...)
	}
	if len(modules) == 1 {
		return true
	}
	if in.upgrade {
		in.printf("%s\n", in.style.Paint(render.Bold, "Upgrading modules..."))
	} else if in.command.installs {
		in.printf("%s\n", in.style.Paint(render.Bold, "Initializing modules..."))
	}
	installed, records := workdir.InstalledModules(), map[string]workdir.Module{}
	for _, m := range modules {
		record, remote := in.records[m.Key()]
		if !remote {
			record = workdir.ModuleOf(m)
		}
		records[record.Key] = record
		if record.Key != "" && (in.upgrade || installed[record.Key] != record || in.copied[record.Key] != "") {
			in.printf("%s- %s in %s\n", in.copied[record.Key], record.Key, record.Dir)
		}
	}
	if err := workdir.WriteModules(records); err != nil {
		return in.keep(diag.Error(nil, "Failed to update module manifest", "%v.", err))
	}
	return true
}
