// Package basic holds the modules that run a command or wait for something.
package basic

import "labctl/internal/engine/ansible/modules/kit"

// Ping shows that a node answers.
var Ping = kit.Module{
	Name:    "ping",
	Options: []kit.Option{{Name: "data", Default: "pong"}},
	Run: func(t *kit.Task) (kit.Result, error) {
		if t.Str("data") == "crash" {
			return nil, kit.Fail("Task failed: Module failed: boom")
		}
		return kit.Result{"ping": t.Str("data")}, nil
	},
}
