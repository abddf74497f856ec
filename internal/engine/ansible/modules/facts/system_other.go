//go:build !linux && !darwin

package facts

import "labctl/internal/engine/ansible/modules/kit"

// The worker refuses every module on these systems, so neither is called.

func uname() (system, node, release, version, machine string) { return }

func usage(string) kit.Result { return nil }
