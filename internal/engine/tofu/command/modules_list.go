package command

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/sources"
	"labctl/internal/engine/tofu/workdir"
)

func (s *session) modules() int {
	if !s.style.Terraform {
		return s.complain("OpenTofu has no command named \"modules\". Terraform has.")
	}
	asJSON := s.flags.Bool("json", false, "print JSON")
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	root, ok := s.load()
	if !ok {
		return 1
	}
	type entry struct {
		Key     string `json:"key"`
		Source  string `json:"source"`
		Version string `json:"version"`
	}
	entries, installed := []entry{}, workdir.InstalledModules()
	var tree func(m *config.Module) []render.Branch
	tree = func(m *config.Module) (branches []render.Branch) {
		for _, call := range config.Sorted(m.Calls) {
			e := entry{call.Name, s.recordedSource(call.Module), installed[call.Module.Key()].Version}
			entries = append(entries, e)
			branches = append(branches, render.Branch{Label: fmt.Sprintf("%q[%s] %s", e.Key, e.Source, e.Version), Below: tree(call.Module)})
		}
		return branches
	}
	switch branches := tree(root); {
	case *asJSON:
		return s.printJSON(jsonout.Object{}.With("format_version", "1.0").With("modules", entries), false)
	case branches == nil:
		s.printf("No modules found in configuration.\n")
	default:
		s.printf("\nModules declared by configuration:\n%s\n", s.style.Tree(branches))
	}
	return 0
}

// copyModule fills the working folder, which must be empty, with a module's files, for init -from-module.
func (s *session) copyModule(text string) bool {
	entries, _ := os.ReadDir(".") // if it cannot be read, the copy will say so
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
		return s.keep(diag.Error(nil, "Can't populate non-empty directory", "-from-module needs an empty folder, so that nothing of yours is overwritten."))
	}
	s.printf("Copying configuration from %q...\n", text)
	source, _ := sources.Parse(text)
	from := cmp.Or(source.Package, text)
	if source.Kind != sources.Local && !path.IsAbs(text) {
		found, diags := findCopy(&config.Module{Call: &config.Call{Source: text}}, source)
		if !s.keep(diags) {
			return false
		}
		from = found
	}
	from = s.absolute(path.Join(from, path.Clean("/"+source.Subdir)))
	if strings.HasPrefix(s.absolute(".")+string(os.PathSeparator), from+string(os.PathSeparator)) {
		return s.keep(diag.Error(nil, "Failed to download module", "%s holds this folder, so it cannot be copied into it.", text))
	}
	err := os.CopyFS(".", os.DirFS(from))
	return err == nil || s.keep(diag.Error(nil, "Failed to download module", "%s could not be copied: %v.", text, err))
}
