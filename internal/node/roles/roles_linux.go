package roles

import (
	"golang.org/x/sys/unix"

	"labctl/internal/node/boot"
	"labctl/internal/node/janitor"
	"labctl/internal/node/tools"
	"labctl/internal/protocol/wire"
)

// nodeRoles is the part of the table that makes nodes or runs within them, and so is for Linux alone.
func nodeRoles() []role {
	return []role{
		{arg: wire.SandboxArg, main: boot.Sandbox},
		{arg: wire.AgentArg, main: boot.Container},
		{arg: wire.ChrootArg, main: boot.Chroot},
		{arg: wire.ToolArg, main: tools.ServeProcess},
		{arg: wire.LoginArg, main: tools.Login},
		{arg: wire.UnpackArg, main: boot.Unpack},
		{arg: wire.DiscardArg, main: boot.Discard},
		{arg: janitor.CgroupsArg, main: janitor.CgroupsMain},
		{program: "ssh", when: inNode, main: tools.SSH},
		{program: "sudo", when: inNode, main: tools.Sudo},
		{program: "labctl", when: func(args []string) bool { return tools.ForRunner(args) && inNode(args) }, main: tools.ShellCommand},
	}
}

func inNode([]string) bool { return unix.Access(wire.Binary, 0) == nil }
