package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/protocol/event"
)

// searchedCollections lists where a short name is tried: in the collection of the role that has it,
// and then in those of the keyword collections.
func searchedCollections(from *Frame) (names []string) {
	if from.Role != nil && from.Role.Collection != "" {
		names = append(names, from.Role.Collection)
	}
	for _, setter := range from.Setters("collections") {
		for _, collection := range Listed(setter.Own("collections")) {
			names = append(names, jinja.Str(collection))
		}
	}
	return names
}

// findModule is Resolve for a task, whose collections may supply a short name.
func (in section) findModule(name string, task *Frame, at event.Position) (string, error) {
	collections := searchedCollections(task)
	hidesLibrary := task.Role == nil && slices.Contains(collections, "ansible.builtin") && !slices.Contains(collections, "ansible.legacy")
	own := name
	if hidesLibrary && in.Plugins.Find(plugin.Module, name) != "" {
		own = plugin.Full(name)
	}
	module, err := in.Resolve(own, at)
	if err == nil {
		return module, nil
	}
	for _, collection := range collections {
		if full := collection + "." + name; in.Plugins.InCollection(plugin.Module, full) != "" {
			return in.Resolve(full, at)
		}
	}
	return "", err
}

// findInCollection fills in a role that a collection holds.
func (in section) findInCollection(role *Role, from *Frame) bool {
	candidates := []string{role.Name}
	for _, collection := range searchedCollections(from) {
		candidates = append(candidates, collection+"."+role.Name)
	}
	for _, candidate := range candidates {
		parts := strings.SplitN(candidate, ".", 3)
		if len(parts) < 3 || strings.Contains(candidate, "/") {
			continue
		}
		for _, dir := range slices.Concat([]string{filepath.Join(in.play.Dir, "collections")}, in.Config.CollectionsPath) {
			path := filepath.Join(plugin.CollectionRoot(dir), parts[0], parts[1], "roles", strings.ReplaceAll(parts[2], ".", "/"))
			if exists(path) {
				role.Name, role.Collection, role.Path = candidate, parts[0]+"."+parts[1], path
				return true
			}
		}
	}
	return false
}

// ShortName is the role's name without its collection.
func (r *Role) ShortName() string {
	if r.Collection == "" {
		return r.Name
	}
	return strings.TrimPrefix(r.Name, r.Collection+".")
}
