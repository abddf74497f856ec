// Package playcmd is the commands that run tasks: ansible-playbook and ansible.
package playcmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/executor"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type playbookCommand struct {
	cmdline.Options
	call   tool.Call
	report *diag.Reporter

	tags, skipTags []string
	startAt        string

	forceHandlers, syntaxCheck, listTasks, listTags bool
}

// Playbook is ansible-playbook.
func Playbook(ctx context.Context, call tool.Call) int {
	c := &playbookCommand{call: call, report: diag.NewReporter(call.Stderr, call.Emit)}
	status, err := c.run(ctx)
	if err != nil {
		return cmdline.Finish(c.report, err)
	}
	return status
}

func (c *playbookCommand) parse() ([]string, error) {
	p := cmdline.NewParser(c.call, "[options] PLAYBOOK...", "Runs playbooks on the hosts of an inventory.")
	c.AddInventory(p)
	c.AddRun(p)
	p.Strings(&c.tags, "-t --tags", "TAGS", "run only the tasks that have one of these tags")
	p.Strings(&c.skipTags, "--skip-tags", "TAGS", "leave out the tasks that have one of these tags")
	p.String(&c.startAt, "--start-at-task", "NAME", "pass over the tasks before this one")
	p.Bool(&c.forceHandlers, "--force-handlers", "run notified handlers even on a host that has failed")
	p.Bool(&c.syntaxCheck, "--syntax-check", "load the playbooks, and run nothing")
	p.Bool(&c.listTasks, "--list-tasks", "list the tasks that would run, and run nothing")
	p.Bool(&c.listTags, "--list-tags", "list the tags, and run nothing")
	p.Refuse("--step", "")
	paths, err := p.Parse()
	if err == nil && len(paths) == 0 {
		err = p.Errorf("Name a playbook, such as site.yml.")
	}
	return paths, err
}

func (c *playbookCommand) run(ctx context.Context) (int, error) {
	paths, err := c.parse()
	if err != nil {
		return 0, err
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			return 0, diag.Errorf(event.Position{}, "The playbook: %s could not be found.", path).WithCure("%s", playbook.NearFile(path))
		} else if info.IsDir() {
			return 0, diag.Errorf(event.Position{}, "The playbook: %s does not appear to be a file.", path).WithCure("An inventory needs -i before it.")
		}
	}
	setup, err := c.Start(ctx, c.call, c.report)
	if err != nil {
		return 0, err
	}
	cfg := setup.Config
	cfg.ForceHandlers = cfg.ForceHandlers || c.forceHandlers
	cfg.TagsRun, cfg.TagsSkip = splitTags(cfg.TagsRun, c.tags), splitTags(cfg.TagsSkip, c.skipTags)
	if c.listTags && len(cfg.TagsRun) == 0 {
		cfg.TagsRun = []string{"all", "never"}
	}
	if cfg.PlaybookDir, err = filepath.Abs(filepath.Dir(paths[0])); err != nil {
		return 0, err
	}
	out, err := callback.Configured(c.call, cfg, c.report)
	if err != nil {
		return 0, err
	}
	runner, err := newRunner(ctx, c.call, &c.Options, setup, out)
	if err != nil {
		return 0, err
	}
	runner.StartAt = c.startAt
	if _, err := runner.Inventory.Targets(inventory.All); err != nil {
		return 0, err
	}
	for _, path := range paths {
		if status, err := c.one(runner, path); status != 0 || err != nil {
			return status, err
		}
	}
	return 0, nil
}

func (c *playbookCommand) one(runner *executor.Runner, path string) (int, error) {
	book, err := runner.Loader.Load(path)
	if err != nil {
		return 0, err
	}
	if c.syntaxCheck || c.listTasks || c.listTags || c.ListHosts {
		return 0, c.list(runner, book)
	}
	if err := runner.Preflight(book); err != nil {
		return 0, err
	}
	if runner.Config.Verbosity >= 2 {
		runner.Callback.Banner("PLAYBOOK: " + filepath.Base(path))
		runner.Callback.Note(callback.Verbose, fmt.Sprintf("%d plays in %s", len(book.Plays), path))
	}
	return runner.Run(book)
}

func splitTags(configured, given []string) []string {
	var tags []string
	for _, list := range slices.Concat(configured, given) {
		for tag := range strings.SplitSeq(list, ",") {
			tag = strings.TrimSpace(tag)
			if !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
		}
	}
	return tags
}

func newRunner(ctx context.Context, call tool.Call, o *cmdline.Options, setup *cmdline.Setup, out callback.Callback) (*executor.Runner, error) {
	switch cfg := setup.Config; {
	case cfg.Verbosity > 0 && cfg.File == "":
		out.Print(callback.Verbose, "No config file found; using defaults")
	case cfg.Verbosity > 0:
		out.Print(callback.Verbose, "Using "+cfg.File+" as config file")
	}
	inv, err := setup.LoadInventory()
	if err != nil {
		return nil, err
	}
	return executor.New(ctx, executor.Options{
		Call: call, Config: setup.Config, Report: setup.Report, Inventory: inv, Callback: out,
		Vault: setup.Vault, YAML: setup.YAML(), Extra: o.Extra, Limit: o.Limit, Check: o.Check, FlushCache: o.FlushCache,
	})
}
