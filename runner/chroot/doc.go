// Package chroot runs nodes as plain folders, for root in a grading container that allows neither
// namespaces nor Docker. docs/security.md says how much weaker that is.
// It is the runner's to use: programs choose it by name, through runner.Options.
package chroot

import "labctl/runner/machine"

// Abilities are none: its nodes are folders with copies of the host's programs.
var Abilities = machine.Abilities{}
