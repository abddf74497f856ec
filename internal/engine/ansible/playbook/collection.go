package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
)

// findInCollection fills in a role that a collection holds. A short name is tried in the collection of
// the role that asks for it, and then in those of the keyword collections.
func (in section) findInCollection(role *Role, from *Frame) bool {
	candidates := []string{role.Name}
	if from.Role != nil && from.Role.Collection != "" {
		candidates = append(candidates, from.Role.Collection+"."+role.Name)
	}
	for _, setter := range from.Setters("collections") {
		for _, collection := range Listed(setter.Own("collections")) {
			candidates = append(candidates, jinja.Str(collection)+"."+role.Name)
		}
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
