// Package labs is the lab format: it finds, loads and validates labs, and lays out their files.
// docs/lab-format.md describes the format for authors.
package labs

import (
	"io/fs"
	"maps"
	"slices"

	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/wire"
)

// Format is the newest version of the lab format that this labctl reads.
const Format = 1

// Lab is a loaded, valid lab. It is not changed after loading, so replays may share it.
type Lab struct {
	Name string
	FS   fs.FS // the lab's folder

	Format       int                  `toml:"format,required" doc:"The version of the lab format: write format = 1."`
	Title        string               `toml:"title,required,translated" doc:"The lab's name for people."`
	Summary      string               `toml:"summary,translated" doc:"Its thesis, in one line."`
	Minutes      int                  `toml:"minutes" doc:"About how long it takes."`
	Course       string               `toml:"course,translated" doc:"The course under which labctl list shows it."`
	Order        int                  `toml:"order" doc:"Its place in labctl list: lower comes first."`
	Ansible      string               `toml:"ansible" doc:"The ansible-core version to behave as, such as \"2.17\". The default is the newest."`
	Runtime      string               `toml:"runtime" enum:"auto,docker" doc:"Set it to docker if the lab must not run in the sandbox. A lab with images, packages or servers runs on both."`
	Engine       string               `toml:"engine" enum:"builtin,real" doc:"Set it to real if the lab needs the real tools, as for Python plugins, modules of other collections, or other providers."`
	Cloud        string               `toml:"cloud" enum:"aws" doc:"Give each replay an empty account in the practice cloud, and the aws command."`
	Network      bool                 `toml:"network" doc:"Join the nodes in a private network, on which they reach each other by name and nothing else."`
	Generated    []string             `toml:"generated" doc:"Globs of files that are never copied in or saved back. The default is *.tfstate* and .terraform/."`
	Parameters   map[string]Parameter `toml:"parameters" doc:"Values that differ from learner to learner, by name. Write @@name@@ where one belongs."`
	Seed         string               `toml:"seed" doc:"Any text. Changing it gives every learner other values, as for a new term."`
	HiddenPoints int                  `toml:"hidden_points" doc:"What the hidden checks that this copy lacks are worth. labctl export writes it."`
	Limits       Limits               `toml:"limits" doc:"What one submission may use."`
	Nodes        map[string]Node      `toml:"nodes" doc:"The machines, by name. There is always one more, control; declare it only to prepare it."`
	Steps        []Step               `toml:"steps,required" doc:"The steps, in order: write one [[steps]] table for each."`
	Mistakes     map[string]string    `toml:"mistakes" doc:"For each folder under mistakes/, the id of a step that it must fail."`

	source  string // the lab file
	values  map[string]Choice
	options Options
	at      decode.At
}

// Node is a machine of a lab.
type Node struct {
	Aliases []string      `toml:"aliases" doc:"Other names for the node, such as an address. No packet is ever sent to one."`
	Users   []string      `toml:"users" doc:"Accounts to make. The first is the login user, and may use become and sudo. With none, it is root."`
	Image   string        `toml:"image" doc:"An image that has bash: a name in a registry or the local Docker engine, the path of a docker save archive, or \"default\" for Debian 12 (or LABCTL_IMAGE)."`
	Files   check.Strings `toml:"files" doc:"Folders of the lab to lay over the node's / before setup."`
	Setup   string        `toml:"setup" doc:"A bash script that prepares the node, as root; it stops at the first failure. Its files are cached and its processes ended. On a server it runs after the boot, and its services stay."`

	Server   bool     `toml:"server" doc:"Boot systemd, with the real sshd, sudo and journal. It gives the lab a network."`
	Instance bool     `toml:"instance" doc:"Set it aside for an aws_instance to take. Only that instance's addresses then lead to it."`
	Packages []string `toml:"packages" doc:"Packages that are installed before the lab begins."`
	Offers   []string `toml:"offers" doc:"Packages that the learner can install, with what they depend on, although there is no route out."`
}

// Step is one step of a lab.
type Step struct {
	ID      string   `toml:"id,required" doc:"Its name in the guide, in results and for other steps: lower-case letters, digits and hyphens."`
	Title   string   `toml:"title,translated" doc:"What to do, in a line."`
	Run     string   `toml:"run" doc:"The lab's command, run by bash in /workspace."`
	Script  string   `toml:"script" doc:"The learner's script, run in place of run."`
	Files   string   `toml:"files" doc:"A folder of the submission to lay over /workspace just before the step. It stays."`
	Needs   []string `toml:"needs" doc:"Earlier steps whose work must pass, or this one is blocked. Their answers count only if they have no other checks."`
	Timeout Duration `toml:"timeout" doc:"How long its command may run. The default is \"30s\"."`
	Hints   []string `toml:"hints,translated" doc:"Hints, from a nudge to nearly the answer."`
	Before  []Action `toml:"before" doc:"Commands that set the scene. Their failure never stops the grading."`
	Checks  []Check  `toml:"checks" doc:"What must be so after the step."`
}

// Action is a command that a lab runs on a node.
type Action struct {
	Node string `toml:"node" doc:"Where it runs: as root on a node, or as the learner on control, which is the default."`
	Run  string `toml:"run,required" doc:"The bash command."`
}

// Check is one check of a step.
type Check struct {
	check.Spec
}

// Fill reads a check's table according to its type.
func (c *Check) Fill(at decode.At, raw any) { c.Spec = check.Decode(at, raw) }

// NodeNames lists control, and then the declared nodes by name.
func (l *Lab) NodeNames() []string {
	declared := slices.DeleteFunc(slices.Sorted(maps.Keys(l.Nodes)), func(name string) bool { return name == wire.Control })
	return append([]string{wire.Control}, declared...)
}

// MistakeNames lists the mistakes in the order of the lab file, whose author puts the most instructive first.
func (l *Lab) MistakeNames() []string {
	line := func(name string) int { return l.at.Key("mistakes").Key(name).Span().First }
	names := slices.Sorted(maps.Keys(l.Mistakes))
	slices.SortStableFunc(names, func(a, b string) int { return line(a) - line(b) })
	return names
}

// Step finds a step by its id, or returns nil.
func (l *Lab) Step(id string) *Step {
	if i := slices.Index(l.StepIDs(), id); i >= 0 {
		return &l.Steps[i]
	}
	return nil
}

// StepIDs lists the steps' ids, in order.
func (l *Lab) StepIDs() []string {
	var ids []string
	for _, step := range l.Steps {
		ids = append(ids, step.ID)
	}
	return ids
}

// MaxScore adds up the points of every check.
func (l *Lab) MaxScore() int {
	total := 0
	for _, step := range l.Steps {
		for _, c := range step.Checks {
			total += c.Base().Points
		}
	}
	return total
}
