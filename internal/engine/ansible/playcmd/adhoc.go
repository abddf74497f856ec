package playcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/executor"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type adHocCommand struct {
	cmdline.Options
	call   tool.Call
	report *diag.Reporter

	pattern, module, arguments string
	background, timeout        int
	poll                       int // negative unless it is given
	oneLine                    bool
}

// AdHoc is ansible.
func AdHoc(ctx context.Context, call tool.Call) int {
	c := &adHocCommand{call: call, report: diag.NewReporter(call.Stderr, call.Emit), poll: -1}
	status, err := c.run(ctx)
	if err != nil {
		return cmdline.Finish(c.report, err)
	}
	return status
}

func (c *adHocCommand) parse() error {
	p := cmdline.NewParser(c.call, "[options] PATTERN", "Runs one module on the hosts that match a pattern.")
	p.String(&c.module, "-m --module-name", "MODULE", "the module to run; command by default")
	p.String(&c.arguments, "-a --args", "ARGUMENTS", "its arguments, as key=value words or JSON")
	c.AddInventory(p)
	c.AddRun(p)
	c.AddPlaybookDir(p)
	p.Bool(&c.oneLine, "-o --one-line", "show each result on one line")
	p.Int(&c.background, "-B --background", "SECONDS", "run in the background, for at most this long")
	p.Int(&c.poll, "-P --poll", "SECONDS", "with -B, 0 does not wait for the end")
	p.Int(&c.timeout, "--task-timeout", "SECONDS", "fail the task after this long")
	p.Refuse("-t --tree", "DIR")
	patterns, err := p.Parse()
	switch {
	case err != nil:
		return err
	case len(patterns) == 0:
		return p.Errorf("Name the hosts, with a pattern such as all.")
	case len(patterns) > 1:
		return p.Errorf("Unrecognized arguments: %s. Put quotes around the value of -a.", strings.Join(patterns[1:], " "))
	}
	c.pattern = patterns[0]
	return nil
}

func (c *adHocCommand) run(ctx context.Context) (int, error) {
	if err := c.parse(); err != nil {
		return 0, err
	}
	setup, err := c.Start(ctx, c.call, c.report)
	if err != nil {
		return 0, err
	}
	cfg := setup.Config
	if cfg.PlaybookDir, err = filepath.Abs(cfg.PlaybookDir); err != nil {
		return 0, err
	}
	var out callback.Callback = callback.NewMinimal(c.call, cfg, c.oneLine)
	if cfg.AdHocCallbacks && !c.oneLine {
		if out, err = callback.Configured(c.call, cfg, c.report); err != nil {
			return 0, err
		}
	}
	runner, err := newRunner(ctx, c.call, &c.Options, setup, out)
	if err != nil {
		return 0, err
	}
	hosts, err := runner.Inventory.Targets(c.pattern)
	if errors.Is(err, inventory.ErrNoTargets) && c.Limit == "" {
		c.report.Warnf("No hosts matched, nothing to do")
	} else if err != nil {
		return 0, err
	}
	if c.ListHosts {
		fmt.Fprintf(c.call.Stdout, "  hosts (%d):\n", len(hosts))
		for _, host := range hosts {
			fmt.Fprintf(c.call.Stdout, "    %s\n", host.Name)
		}
		return 0, nil
	}
	book, err := c.playbook(runner)
	if err == nil {
		err = runner.Preflight(book)
	}
	if err != nil {
		return 0, err
	}
	return runner.Run(book)
}

// playbook makes the playbook of one task that the command line stands for.
func (c *adHocCommand) playbook(runner *executor.Runner) (*playbook.Playbook, error) {
	cfg, at := runner.Config, event.Position{File: vars.CommandLine}
	module, line := cmp.Or(c.module, cfg.ModuleName), cmp.Or(c.arguments, cfg.ModuleArgs)
	short := plugin.Short(module)
	if m := modules.Find(module); m != nil && m.FreeForm && line == "" {
		err := diag.Errorf(event.Position{}, "No argument passed to %s module.", module).WithExit(diag.ExitOptions)
		if strings.HasSuffix(c.pattern, ".yml") || strings.HasSuffix(c.pattern, ".yaml") {
			return nil, err.WithCure("To run a playbook, use ansible-playbook.")
		}
		return nil, err.WithCure("Give a command with -a, or another module with -m.")
	} else if short == "import_playbook" {
		return nil, diag.Errorf(event.Position{}, "'%s' is not a valid action for ad hoc commands.", module).WithExit(diag.ExitOptions)
	}
	args := jinja.Trust(line, at)
	if document, err := jinja.FromJSON([]byte(line)); err == nil && strings.HasPrefix(line, "{") {
		args = jinja.TrustAll(document, at)
	}
	task := jinja.DictOf(module, args)
	task.Pos = at
	if c.timeout > 0 {
		task.Set("timeout", c.timeout)
	}
	if c.background > 0 {
		task.Set("async", c.background)
	}
	if c.poll >= 0 {
		task.Set("poll", c.poll)
	}
	keywords := jinja.DictOf("name", "Ansible Ad-Hoc", "hosts", c.pattern, "gather_facts", false)
	keywords.Pos = at
	play := playbook.NewPlay(keywords, cfg.PlaybookDir)

	// An unknown module fails on each host, as it does in Ansible, and does not stop the command.
	runner.Plugins.AddProject(cfg.PlaybookDir)
	loader := *runner.Loader
	loader.Resolve = func(action string, at event.Position) (string, error) {
		name, _ := runner.Loader.Resolve(action, at)
		return name, nil
	}
	step, err := loader.Task(play, task)
	play.Sections[1] = []playbook.Step{step}
	return &playbook.Playbook{Plays: []*playbook.Play{play}}, err
}
