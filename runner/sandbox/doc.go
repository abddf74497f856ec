// Package sandbox runs nodes in Linux namespaces, with the host's /usr read-only and all else their own,
// or on an overlay over an image.
// It is the runner's to use: programs choose it by name, through runner.Options.
package sandbox

import "labctl/runner/machine"

// Abilities are what this runtime can do.
var Abilities = machine.Abilities{Isolate: true, Images: true, Servers: true, Network: true, Mounts: true}
