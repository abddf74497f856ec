// Package plugin knows how Ansible's modules, filters and other plugins are named.
package plugin

import "strings"

// Short strips the collection from the name of one of Ansible's own plugins.
func Short(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}
