// Package inside makes any program that imports it able to serve within a node: as an engine, as a
// module worker, or as the node's ssh, sudo and jq. It acts from init and then exits, so a test or
// another program built on the runner needs no set-up of its own.
package inside

import (
	"maps"
	"slices"

	"labctl/internal/engine/engines"
)

// lacking are commands of the real tools that a lab refuses by name, so that using one reads as
// "could not grade" and not as "command not found".
var lacking = []string{"ansible-console", "ansible-doc", "ansible-galaxy", "ansible-pull"}

// Engines lists the control node's commands that can send events.
func Engines() []string {
	return append(slices.Sorted(maps.Keys(engines.Table)), lacking...)
}
