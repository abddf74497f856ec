// Package tools holds the programs that labctl is within a node: the tool process, which runs an engine
// or Ansible's modules, and the node's ssh, sudo, jq and labctl.
package tools

import (
	"maps"
	"slices"

	"labctl/internal/engine/engines"
)

// lacking are commands of the real tools that a lab refuses by name, so that using one reads as
// "could not grade" and not as "command not found".
var lacking = []string{"ansible-console", "ansible-pull"}

// Engines lists the control node's commands that can send events.
func Engines() []string {
	return append(slices.Sorted(maps.Keys(engines.Table)), lacking...)
}
