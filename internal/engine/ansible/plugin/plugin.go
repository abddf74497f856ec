// Package plugin knows how Ansible's modules, filters and other plugins are named.
package plugin

import (
	"path/filepath"
	"strings"
)

// Short strips the collection from the name of one of Ansible's own plugins.
func Short(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// Full adds ansible.builtin to a name that has no collection.
func Full(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return "ansible.builtin." + name
}

// CollectionRoot is the folder of namespaces in a path of the setting collections_path.
func CollectionRoot(path string) string {
	const root = "ansible_collections"
	if filepath.Base(path) == root {
		return path
	}
	return filepath.Join(path, root)
}
