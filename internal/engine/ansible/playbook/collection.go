package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// searchedCollections lists where a short name is tried: in the collections that a frame and those around it name.
// A role knows nothing of what is named outside it, but has its own collection and those of its meta/main.yml.
func searchedCollections(from *Frame) (names []string) {
	role := from.Role
	if role != nil && role.Collection != "" {
		names = append(names, role.Collection)
	}
	for f := from; f != nil && (role == nil || f.Kind != OfRole); f = f.Parent {
		if f.Kind != OfInclude {
			names = append(names, Texts(f.Own("collections"))...)
		}
	}
	if role != nil && from.Kind != OfRole { // not for its dependencies
		names = append(names, role.searched...)
	}
	return names
}

// fullNameOnly names the collection of a module that never was part of Ansible itself, and so has no short name there.
func fullNameOnly(module string) string {
	if module == "sudoers" {
		return "community.general"
	}
	return ""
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
	if home := fullNameOnly(module); home != "" && name != home+"."+module && (name != module || !slices.Contains(collections, home)) {
		return "", diag.Parsef(at, "couldn't resolve module/action '%s'.", name).WithCure("Write its full name, %s.%s.", home, module)
	}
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
			if python.Exists(path) {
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
