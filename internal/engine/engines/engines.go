// Package engines names the tools that the binary can be.
package engines

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"labctl/internal/engine/ansible/configcmd"
	"labctl/internal/engine/ansible/doccmd"
	"labctl/internal/engine/ansible/galaxycmd"
	"labctl/internal/engine/ansible/inventorycmd"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/playcmd"
	"labctl/internal/engine/ansible/vaultcmd"
	"labctl/internal/engine/cloud/awscmd"
	tofu "labctl/internal/engine/tofu/command"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Table maps each name that the binary answers to onto its engine.
var Table = map[string]tool.Main{
	// Ansible: running plays.
	"ansible":          playcmd.AdHoc,
	"ansible-playbook": playcmd.Playbook,

	// Ansible: inventories, settings and secrets.
	"ansible-config":    configcmd.Main,
	"ansible-inventory": inventorycmd.Main,
	"ansible-vault":     vaultcmd.Main,

	// Ansible: the manual, roles and collections.
	"ansible-doc":    doccmd.Main,
	"ansible-galaxy": galaxycmd.Main,

	// OpenTofu.
	"tofu":      tofu.Main,
	"terraform": tofu.Main,

	// The practice cloud.
	"aws": awscmd.Main,
}

// Worker runs Ansible modules on a node.
var Worker tool.Worker = modules.Work

// NameOf gives the tool that a program path stands for.
func NameOf(program string) string {
	return strings.TrimSuffix(filepath.Base(program), ".exe")
}

// RunAlone runs a tool outside any lab, on the process's own streams.
func RunAlone(name string, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return Table[name](ctx, tool.Call{
		Name: name, Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Emit: func(event.Event) {},
	})
}
