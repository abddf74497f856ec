// Package galaxycmd is the command ansible-galaxy, without Galaxy itself: roles and collections come
// from archives, folders, local git repositories and the copies that a lab supplies.
package galaxycmd

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type command struct {
	ctx    context.Context
	out    io.Writer
	report *diag.Reporter
	config *config.Config

	// typed is whether the command line says role or collection. If not, it means roles, and install means both.
	typed                            bool
	paths                            []string
	requirements, initPath, skeleton string
	outputPath, format               string
	force, forceDeps                 bool
	upgrade, noDeps, goOn            bool
}

type action func(*command, []string) error

// actions gives each type its actions. One that is nil needs Galaxy itself.
var actions = map[string]map[string]action{
	"role": {
		"init": (*command).initRole, "install": (*command).installRoles, "list": (*command).listRoles, "remove": (*command).removeRoles,
		"delete": nil, "import": nil, "info": nil, "search": nil, "setup": nil,
	},
	"collection": {
		"build": (*command).buildCollections, "init": (*command).initCollection, "install": (*command).installCollections,
		"list": (*command).listCollections, "download": nil, "publish": nil, "verify": nil,
	},
}

// Main runs ansible-galaxy.
func Main(ctx context.Context, call tool.Call) int {
	c := &command{ctx: ctx, out: call.Stdout, report: diag.NewReporter(call.Stderr, call.Emit), format: "human"}
	return cmdline.Finish(c.report, c.run(call))
}

func (c *command) parser(call tool.Call) *cmdline.Parser {
	p := cmdline.NewParser(call, "[role | collection] init | install | list | remove | build [OPTIONS] [NAME...]",
		"Starts, installs and lists roles and collections.")
	new(cmdline.Options).AddBase(p)
	p.Strings(&c.paths, "-p --roles-path --collections-path", "DIR", "where to install, or to look")
	p.String(&c.requirements, "-r --role-file --requirements-file", "FILE", "install what this file lists")
	p.Bool(&c.force, "-f --force", "replace what is there")
	p.Bool(&c.forceDeps, "--force-with-deps", "replace what they depend on too")
	p.Bool(&c.upgrade, "-U --upgrade", "install a newer version of a collection")
	p.Bool(&c.noDeps, "-n --no-deps", "leave out what they depend on")
	p.Bool(&c.goOn, "-i --ignore-errors", "go on after one that cannot be installed")
	p.String(&c.initPath, "--init-path", "DIR", "where init makes its folder")
	p.String(&c.skeleton, "--role-skeleton --collection-skeleton", "DIR", "")
	p.String(&c.outputPath, "--output-path", "DIR", "where build puts the archive")
	p.String(&c.format, "--format", "FORMAT", "of collection list: human, json or yaml")
	// No server is ever asked, so these have nothing to act on.
	for _, names := range []string{"--offline", "-c --ignore-certs", "--no-cache", "--clear-response-cache"} {
		p.Bool(new(bool), names, "")
	}
	p.String(new(string), "--timeout", "SECONDS", "")
	p.Refuse("-s --server", "URL")
	p.Refuse("--type", "TYPE")
	p.Refuse("--pre", "")
	p.Refuse("-g --keep-scm-meta", "")
	return p
}

func optionOwners() map[string][]string {
	installs := []string{"role install", "collection install"}
	return map[string][]string{
		"-p":                {"role install", "role list", "role remove", "collection install", "collection list"},
		"-f":                {"role init", "role install", "collection init", "collection build", "collection install"},
		"--force-with-deps": installs,
		"-r":                installs,
		"-n":                installs,
		"-i":                installs,
		"-U":                {"collection install"},
		"--offline":         {"role init", "collection install"},
		"--init-path":       {"role init", "collection init"},
		"--output-path":     {"collection build"},
		"--format":          {"collection list"},
	}
}

func (c *command) run(call tool.Call) error {
	p := c.parser(call)
	args, err := p.Parse()
	if err != nil {
		return err
	}
	kind := "role"
	if len(args) > 0 && actions[args[0]] != nil {
		kind, args, c.typed = args[0], args[1:], true
	}
	if len(args) == 0 {
		return p.Errorf("An action is needed.")
	}
	act, known := actions[kind][args[0]]
	switch {
	case !known:
		return p.Errorf("There is no action %q.%s", args[0], suggest.Hint(args[0], slices.Collect(maps.Keys(actions[kind]))))
	case act == nil:
		return diag.Unsupportedf(event.Position{}, "ansible-galaxy %s %s", kind, args[0])
	case c.skeleton != "":
		return diag.Unsupportedf(event.Position{}, "A skeleton of your own")
	case args[0] == "init" && len(args) != 2:
		return p.Errorf("init takes the name of one %s.", kind)
	case !slices.Contains([]string{"human", "json", "yaml"}, c.format):
		return p.Errorf("The format must be human, json or yaml.")
	}
	if err := p.CheckAction(kind+" "+args[0], optionOwners()); err != nil {
		return err
	}
	if c.config, err = config.Read(config.Find(c.report), c.report); err != nil {
		return err
	}
	var paths []string
	for _, given := range c.paths {
		for path := range strings.SplitSeq(given, ":") {
			paths = append(paths, config.ExpandPath(path, ""))
		}
	}
	c.paths = paths
	return act(c, args[1:])
}

func (c *command) say(format string, args ...any) { fmt.Fprintf(c.out, format+"\n", args...) }

func errorf(format string, args ...any) *diag.Error {
	return diag.Errorf(event.Position{}, format, args...)
}
