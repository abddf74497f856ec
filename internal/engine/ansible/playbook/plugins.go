package playbook

import (
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

// A project's own plugins are Python, which the engine cannot run. Without these refusals, their use
// would pass for a misspelling.

// refusePlugins looks for filters, lookups and their like beside a playbook or in a role.
func refusePlugins(dir string, at event.Position) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_plugins") {
			continue
		}
		files, _ := os.ReadDir(filepath.Join(dir, entry.Name()))
		for _, file := range files {
			if strings.HasSuffix(file.Name(), ".py") {
				return diag.Unsupportedf(at, "Loading a plugin such as %s", filepath.Join(dir, entry.Name(), file.Name()))
			}
		}
	}
	return nil
}

// refuseOwn returns a refusal if a module or role that was not found is in the project's library or collections.
func (p *Play) refuseOwn(name string, role *Role, at event.Position) error {
	if parts := strings.Split(name, "."); len(parts) == 3 && exists(filepath.Join(p.Dir, "collections", "ansible_collections", parts[0], parts[1])) {
		return diag.Unsupportedf(at, "Loading %s from a collection", name)
	}
	dirs := []string{p.Dir}
	if role != nil {
		dirs = append(dirs, role.Path)
	}
	for _, dir := range dirs {
		files, _ := os.ReadDir(filepath.Join(dir, "library"))
		for _, file := range files {
			if strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())) == name {
				return diag.Unsupportedf(at, "Running a module from library/, such as %s,", name)
			}
		}
	}
	return nil
}
