// Package executor runs plays.
//
// One lock, Runner.mu, guards all the state of a run, and whoever runs engine code holds it. It is let go
// only to wait: for a node, a pause or another host. So hosts overlap where that saves time, and nowhere else.
package executor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Options is what a run needs. Those up to Callback must be set.
type Options struct {
	Call      tool.Call
	Config    *config.Config
	Report    *diag.Reporter
	Inventory *inventory.Inventory
	Callback  callback.Callback

	Vault      *vault.Keyring
	YAML       yaml.Options
	Extra      []string // each -e
	Limit      string
	Check      bool
	FlushCache bool
	StartAt    string // a task's name, or a glob
}

// Runner is one run of ansible-playbook or ansible.
type Runner struct {
	Options
	Loader  *playbook.Loader
	Plugins *plugin.Local

	mu    sync.Mutex
	ctx   context.Context
	vars  *vars.Manager
	files map[string]jinja.Value

	failed, unreachable map[string]bool
	stats               map[string]*event.HostRecap
	customStats         *jinja.Dict // by host; "" is the whole run
	lastName            string      // in the last banner of a task
	unmatched           []event.Problem
}

// New prepares a run.
func New(ctx context.Context, o Options) (*Runner, error) {
	extra, err := vars.LoadExtra(o.Extra, o.YAML)
	if err != nil {
		return nil, err
	}
	cache, err := vars.OpenFactCache(o.Config, o.Report)
	if err != nil {
		return nil, err
	}
	if o.FlushCache {
		cache.Forget("localhost")
		for _, host := range o.Inventory.Hosts() {
			cache.Forget(host.Name)
		}
	}
	r := &Runner{
		Options: o, ctx: ctx, files: map[string]jinja.Value{}, stats: map[string]*event.HostRecap{}, customStats: jinja.NewDict(),
		failed: map[string]bool{}, unreachable: map[string]bool{}, Plugins: configuredPlugins(o.Config),
	}
	r.vars = &vars.Manager{
		Config: o.Config, Inventory: o.Inventory, Report: o.Report, Read: r.read, Extra: extra, Run: r.runVariables(), Env: r.templarEnv(), Cache: cache,
	}
	r.Loader = &playbook.Loader{
		Config: o.Config, Report: o.Report, Read: r.read, Resolve: r.resolveAction, Plugins: r.Plugins,
		Template: func(v jinja.Value, play *playbook.Play, f *playbook.Frame) (jinja.Value, error) {
			if _, plain := v.(string); plain {
				return v, nil
			}
			t, err := r.hostless(&vars.Play{Play: play}, f)
			if err != nil {
				return nil, err
			}
			return t.Template(v)
		},
	}
	return r, nil
}

func (r *Runner) templarEnv() *templar.Env {
	return &templar.Env{
		Decrypt:          r.YAML.Decrypt,
		Warn:             r.Report.Warn,
		Managed:          r.Config.AnsibleManaged,
		TruthyConditions: r.Config.AllowBrokenConditionals || r.Config.Version.Has(version.HasTruthyConditionals),
		TracksTrust:      r.Config.Version.Has(version.TracksTrust),
		Plugins:          r.Plugins,
		Extensions:       jinja.Extensions{LoopControls: r.Config.HasJinjaExtension("loopcontrols"), Do: r.Config.HasJinjaExtension("do")},
		Deprecate:        func(d templar.Deprecation) { r.showDeprecation(d, event.Position{}) },
		Config: func(name string) (jinja.Value, bool) {
			value, found := r.Config.Lookup(name)
			if list, ok := value.([]string); ok {
				return jinja.ListOf(list), true
			}
			return value, found
		},
		Origin: r.Config.Origin,
		Hosts: func(pattern string) ([]string, error) {
			hosts, err := r.Inventory.MatchAll(pattern)
			if errors.Is(err, inventory.ErrNoTargets) {
				return nil, nil
			}
			return inventory.Names(hosts), err
		},
	}
}

func (r *Runner) runVariables() *jinja.Dict {
	cfg := r.Config
	var file jinja.Value
	if cfg.File != "" {
		file = cfg.File
	}
	release := cfg.Version.String()
	revision := yaml.Scalar(release[len("2.NN."):])
	tags := cfg.TagsRun
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	d := jinja.DictOf(
		"ansible_playbook_python", "/usr/bin/python3", "ansible_config_file", file,
		"ansible_version", jinja.DictOf("string", release, "full", release, "major", 2, "minor", cfg.Version.Minor(), "revision", revision),
		"ansible_check_mode", r.Check, "ansible_diff_mode", cfg.DiffAlways, "ansible_forks", cfg.Forks,
		"ansible_inventory_sources", jinja.ListOf(r.Inventory.Sources()),
		"ansible_skip_tags", jinja.ListOf(cfg.TagsSkip), "ansible_run_tags", jinja.ListOf(tags), "ansible_verbosity", cfg.Verbosity,
	)
	if r.Limit != "" {
		d.Set("ansible_limit", r.Limit)
	}
	return d
}

// read loads a YAML file once in a run.
func (r *Runner) read(path string) (jinja.Value, error) {
	if v, ok := r.files[path]; ok {
		return v, nil
	}
	v, err := yaml.LoadFile(path, r.YAML)
	if err == nil {
		r.files[path] = v
	}
	return v, err
}

// hostless gives a templar for what a play knows without a host.
func (r *Runner) hostless(play *vars.Play, f *playbook.Frame) (templar.Templar, error) {
	r.vars.Dir = play.Dir
	scope, err := r.vars.Scope(play, f, nil)
	return templar.Templar{Vars: scope, SearchPath: play.SearchPath(f), Env: r.vars.Env}, err
}

// unlocked lets other hosts go on while wait blocks.
func (r *Runner) unlocked(wait func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	wait()
}

// interrupted returns an error once the run has been told to stop.
func (r *Runner) interrupted() error {
	if r.ctx.Err() == nil {
		return nil
	}
	return diag.Errorf(event.Position{}, "User interrupted execution.").WithExit(diag.ExitInterrupted)
}

// Run runs a playbook, shows its recap and returns the exit status. An error ends it with no recap.
func (r *Runner) Run(book *playbook.Playbook) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.markDryRun()
	for _, play := range book.Plays {
		if err := r.play(play); errors.Is(err, errNoHostsLeft) {
			break
		} else if err != nil {
			return 0, err
		}
	}
	recap := &event.Recap{Hosts: []event.HostRecap{}, CheckMode: r.Check, DiffMode: r.Config.DiffAlways, Unmatched: r.unmatched}
	for _, name := range slices.Sorted(maps.Keys(r.stats)) {
		recap.Hosts = append(recap.Hosts, *r.stats[name])
	}
	r.writeRetryFile(book)
	r.Callback.Recap(recap.Hosts, r.customStats)
	r.markDryRun()
	r.Call.Emit(event.Event{Recap: recap})
	if r.StartAt != "" {
		r.Report.Warnf("No task matches --start-at-task %q. It can only find tasks that are not in an include.", r.StartAt)
	}
	switch {
	case len(r.unreachable) > 0:
		return diag.ExitUnreachable, nil
	case len(r.failed) > 0:
		return diag.ExitFailed, nil
	}
	return 0, nil
}
