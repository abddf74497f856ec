package executor

import (
	"slices"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/protocol/event"
)

// batch is one run of a play over some of its hosts: all of them, unless it has serial.
type batch struct {
	*Runner
	plan  *Plan
	hosts []*host
	size  int // with the hosts that failed in an earlier play

	forceHandlers  bool
	maxFailPercent float64                   // negative for none
	skipUntil      *playbook.Task            // for --start-at-task
	turns          *turns                    // nil unless the strategy is free
	pinned         bool                      // a host keeps its turn for the whole play
	throttles      map[event.Position]*turns // by task, under the free strategy
	lastShown      string                    // the last banner, under the free strategy

	over, endsPlay, aborted bool
}

// host is a host's progress through a batch.
type host struct {
	*inventory.Host
	failing bool // from a failure until a rescue starts
	stopped bool // it failed with no rescue or always ahead, and so counts for max_fail_percentage
	gone    bool // unreachable, or after meta: end_host
	// skipsRecovery is set when another host's run_once task failed. Ansible then skips this host's next rescue or always.
	skipsRecovery bool
	leaving       *playbook.Role // after meta: end_role

	notified            []string // names and topics, until the next flush
	due                 map[*playbook.Task]bool
	nextHandler         int // after a handler has failed, the next flush goes on from here
	ranRoles, doneRoles map[string]bool
}

func newBatch(p *Plan, hosts []*inventory.Host) (*batch, error) {
	b := &batch{Runner: p.runner, plan: p, size: len(hosts)}
	p.Batch = inventory.Names(hosts)
	for _, h := range hosts {
		if !b.failed[h.Name] && !b.unreachable[h.Name] {
			b.hosts = append(b.hosts, &host{Host: h, due: map[*playbook.Task]bool{}, ranRoles: map[string]bool{}, doneRoles: map[string]bool{}})
		}
	}
	b.forceHandlers = p.keywords.boolean("force_handlers", b.Config.ForceHandlers)
	b.maxFailPercent = p.keywords.number("max_fail_percentage", -1)
	strategy, err := p.strategy()
	b.pinned = strategy == "host_pinned"
	if b.pinned || strategy == "free" {
		b.turns, b.throttles = &turns{}, map[event.Position]*turns{}
	}
	return b, err
}

func (b *batch) run() error {
	gathering, err := b.plan.gathering()
	if err != nil {
		return err
	} else if b.plan.keywords.err != nil {
		return playError(b.plan.keywords.err)
	}
	if b.StartAt != "" && !b.findStart() {
		return nil
	}
	// Includes add handlers and roles to the play. Take them out again, so that each batch starts alike.
	loaded := b.plan.Play.Play
	defer func(handlers, roles int) {
		loaded.Handlers, loaded.Roles = loaded.Handlers[:handlers], loaded.Roles[:roles]
	}(len(loaded.Handlers), len(loaded.Roles))

	if b.turns != nil {
		err = b.runFree(gathering)
	} else {
		err = b.sections(gathering, b.hosts)
	}
	for _, h := range b.hosts {
		if h.failing {
			b.failed[h.Name] = true
		}
	}
	return err
}

func (b *batch) findStart() bool {
	for _, section := range b.plan.Sections {
		playbook.Walk(section, true, func(task *playbook.Task) {
			name, _ := jinja.Text(task.Label())
			for _, name := range []string{name, task.WithRole(name)} {
				if b.skipUntil == nil && (python.Match(b.StartAt, name) || name == b.StartAt) {
					b.skipUntil = task
				}
			}
		})
	}
	if b.skipUntil != nil {
		b.StartAt = ""
	}
	return b.skipUntil != nil
}

// position is where a list of steps stands in the blocks around it.
type position struct {
	// rescued is set when a failure here leads to a rescue.
	rescued bool
	// beforeAlways is set when an always is still to come.
	beforeAlways bool
	// started is shared along one walk through the play, and false until --start-at-task is reached.
	started *bool
}

func (b *batch) sections(gathering playbook.Step, hosts []*host) error {
	started := true
	at := position{started: &started}
	if gathering != nil {
		unknown := where(hosts, func(h *host) bool { return b.Config.Gathering != "smart" || !b.vars.HasGathered(h.Name) })
		if err := b.steps([]playbook.Step{gathering}, unknown, at); err != nil {
			return err
		}
	}
	started = b.skipUntil == nil
	for _, section := range b.plan.Sections {
		entered := b.active(hosts)
		err := b.steps(section, entered, at)
		if err == nil && b.forceHandlers {
			err = despiteFailure(entered, func() error { return b.flush(entered, at) })
		} else if err == nil {
			err = b.flush(entered, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func where(hosts []*host, keep func(*host) bool) []*host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !keep(h) })
}

// active gives those of hosts that may run the next task.
func (b *batch) active(hosts []*host) []*host {
	return where(hosts, func(h *host) bool { return !b.over && !h.failing && !h.gone && h.leaving == nil })
}

// despiteFailure runs something on hosts that may have failed, and leaves them failed.
func despiteFailure(hosts []*host, run func() error) error {
	failing := where(hosts, func(h *host) bool { return h.failing })
	for _, h := range failing {
		h.failing = false
	}
	err := run()
	for _, h := range failing {
		h.failing = true
	}
	return err
}

func (b *batch) steps(steps []playbook.Step, hosts []*host, at position) error {
	for _, step := range steps {
		active := b.active(hosts)
		if len(active) == 0 {
			break
		}
		var err error
		switch step := step.(type) {
		case *playbook.Block:
			err = b.block(step, active, at)
		case *playbook.Task:
			*at.started = *at.started || step == b.skipUntil
			selected := step.Handler
			if !selected && *at.started {
				selected, err = b.plan.Selected(step)
			}
			if selected {
				err = b.task(step, active, at)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) block(block *playbook.Block, hosts []*host, at position) error {
	if block.Role != nil {
		return b.role(block, hosts, at)
	}
	outer := at
	at.beforeAlways = at.beforeAlways || len(block.Always) > 0
	inner := at
	inner.rescued = at.rescued || len(block.Rescue) > 0
	if err := b.steps(block.Tasks, hosts, inner); err != nil {
		return err
	}
	if len(block.Rescue) > 0 && !b.over {
		failing := where(enterRecovery(hosts), func(h *host) bool { return h.failing })
		for _, h := range failing {
			h.failing = false
			b.plan.Removed[h.Name] = b.failed[h.Name]
		}
		if err := b.steps(block.Rescue, failing, at); err != nil {
			return err
		}
	}
	if len(block.Always) == 0 {
		return nil
	}
	hosts = enterRecovery(hosts)
	return despiteFailure(hosts, func() error { return b.steps(block.Always, hosts, outer) })
}

// enterRecovery gives the hosts that run a rescue or always. It clears skipsRecovery, which holds for one section only.
func enterRecovery(hosts []*host) []*host {
	return where(hosts, func(h *host) bool {
		skips := h.skipsRecovery
		h.skipsRecovery = false
		return !skips
	})
}

// role runs a role's own tasks on the hosts that have not been through it yet.
func (b *batch) role(block *playbook.Block, hosts []*host, at position) error {
	role := block.Role
	hosts = where(hosts, func(h *host) bool { return role.AllowDuplicates || !h.doneRoles[role.Identity] })
	err := b.steps(block.Tasks, hosts, at)
	for _, h := range hosts {
		if h.leaving == role {
			h.leaving = nil
		}
		if h.ranRoles[role.Identity] && !h.failing {
			h.doneRoles[role.Identity] = true
		}
	}
	return err
}

// enforceFailPercentage ends the playbook once more hosts have failed than max_fail_percentage allows.
func (b *batch) enforceFailPercentage() {
	failed := where(b.hosts, func(h *host) bool { return h.failing && h.stopped })
	if b.maxFailPercent < 0 || b.turns != nil || float64(len(failed))/float64(b.size) <= b.maxFailPercent/100 {
		return
	}
	b.over, b.aborted = true, true
	b.Callback.Banner("NO MORE HOSTS LEFT")
	b.Callback.Banner("NO MORE HOSTS LEFT")
}

// scope gives a host's variables at a task.
func (b *batch) scope(task *playbook.Task, h *inventory.Host) (*vars.Scope, error) {
	return b.vars.Scope(b.plan.Play, task.Frame, h)
}

func (b *batch) templar(task *playbook.Task, scope *vars.Scope) templar.Templar {
	return templar.Templar{Vars: scope, SearchPath: b.plan.SearchPath(task.Frame), Env: b.vars.Env}
}

// verbose shows a line from -vv on.
func (b *batch) verbose(text string) {
	if b.Config.Verbosity >= 2 {
		b.Callback.Note(callback.Verbose, text)
	}
}
