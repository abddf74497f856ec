// Package modules runs the Ansible modules that touch a node.
//
// Run is the half on the control node: it checks the arguments, reads local files and sends requests.
// Work is the half on the managed node. Table lists the modules, which live in the packages below.
package modules

import (
	"labctl/internal/engine/ansible/modules/basic"
	"labctl/internal/engine/ansible/modules/download"
	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/files"
	"labctl/internal/engine/ansible/modules/firewall"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/modules/packages"
	"labctl/internal/engine/ansible/modules/system"
)

// Table lists every module.
var Table = []*Module{
	&basic.AsyncStatus,
	&basic.Command,
	&basic.Ping,
	&basic.Raw,
	&basic.Script,
	&basic.Shell,
	&basic.WaitFor,
	&basic.WaitForConnection,
	&facts.Setup,
	&facts.GatherFacts,
	&files.Archive,
	&files.Assemble,
	&files.BlockInFile,
	&files.Copy,
	&files.Fetch,
	&files.File,
	&files.Find,
	&files.INIFile,
	&files.LineInFile,
	&files.Replace,
	&files.Slurp,
	&files.Stat,
	&files.TempFile,
	&files.Template,
	&firewall.Firewalld,
	&firewall.UFW,
	&packages.Apt,
	&packages.AptRepository,
	&packages.Deb822Repository,
	&packages.DpkgSelections,
	&packages.Dnf,
	&packages.Dnf5,
	&packages.Facts,
	&packages.Package,
	&packages.Pip,
	&packages.YumRepository,
	&system.AuthorizedKey,
	&system.Cron,
	&system.Getent,
	&system.Group,
	&system.Hostname,
	&system.KnownHosts,
	&system.OpenSSHKeypair,
	&system.Reboot,
	&system.Service,
	&system.ServiceFacts,
	&system.Sudoers,
	&system.Sysctl,
	&system.Systemd,
	&system.SysVInit,
	&system.Timezone,
	&system.User,
	&download.GetURL,
	&download.Git,
	&download.Unarchive,
	&download.URI,
}

// The types that an executor needs.
type (
	Module          = kit.Module
	Host            = kit.Host
	TemplateOptions = kit.TemplateOptions
)

// RawParams is the argument that holds a free-form module's command line.
const RawParams = kit.RawParams
