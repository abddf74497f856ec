package executor

import (
	"cmp"
	"slices"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// job is one task on one host.
type job struct {
	*batch
	task  *playbook.Task
	host  *host
	scope *vars.Scope
	name  string // as the banner shows it, less the role
	// keepsBanner is set when the name is not text: Ansible then repeats the last task's banner.
	keepsBanner bool
	severity    // set for the first job of a task

	env     *templar.Env // fills notices
	notices notices

	result *result
	err    error // ends the run
	done   chan struct{}
	// Hosts are shown in order. A job is live once all before it have been shown; until then its output is held.
	live bool
	held []func()
}

func (j *job) show(print func()) {
	if j.live {
		print()
	} else {
		j.held = append(j.held, print)
	}
}

func (b *batch) newJob(task *playbook.Task, h *host) (*job, error) {
	scope, err := b.scope(task, h.Host)
	j := &job{batch: b, task: task, host: h, scope: scope}
	j.env = b.notingEnv(&j.notices, task.At)
	return j, err
}

// task runs a task on hosts, and then whatever it includes.
func (b *batch) task(task *playbook.Task, hosts []*host, at position) error {
	if err := b.interrupted(); err != nil {
		return err
	}
	if task.Module == "meta" {
		return b.meta(task, hosts, at)
	}
	takesTurn := b.turns != nil && !b.pinned
	if takesTurn {
		b.turns.take(b.Runner)
	}
	jobs, err := b.perform(task, hosts, at)
	if takesTurn {
		b.turns.give()
	}
	if err != nil {
		return err
	} else if task.Includes {
		return b.include(task, jobs, at)
	}
	b.spreadFailure(jobs, at)
	return nil
}

func (b *batch) perform(task *playbook.Task, hosts []*host, at position) ([]*job, error) {
	first, err := b.newJob(task, hosts[0])
	if err == nil {
		err = first.nameTask()
	}
	if err != nil {
		return nil, err
	}
	k := keywords{frame: task.Frame, templar: b.templar(task, first.scope)}
	if task.Module == "" { // Ansible needs the module's name before any loop or condition
		if _, err := k.templar.Text(jinja.Trust(task.Action, task.At)); err != nil {
			return nil, err
		}
	}
	once := k.unchecked("run_once", false) && b.turns == nil
	fatal := k.unchecked("any_errors_fatal", b.Config.AnyErrorsFatal) && b.turns == nil
	first.once, first.byKeyword = once, fatal && !once
	if k.err != nil {
		return nil, k.err
	}
	width := b.Config.Forks
	jobs, others := []*job{first}, hosts[1:]
	if action := actionNamed(task.Module); action != nil {
		width = 1 // nothing to wait for
		if action.Once {
			others, fatal = nil, b.turns == nil
		}
	}
	if once {
		others, fatal = nil, true
	}
	first.fatal = fatal
	for _, h := range others {
		j, err := b.newJob(task, h)
		if err != nil {
			return nil, err
		}
		j.name = first.name
		jobs = append(jobs, j)
	}

	if b.turns == nil {
		first.announce()
	}
	if throttle := k.integer("throttle", 0); k.err != nil {
		return nil, k.err
	} else if throttle > 0 && b.turns != nil {
		defer b.throttled(task, throttle).give()
	} else if throttle > 0 {
		width = min(width, throttle)
	}
	if err := b.execute(jobs, width, at); err != nil {
		return nil, err
	}
	// Variables are set only now, so that what a host sees of the others does not depend on who was quicker.
	for _, j := range jobs {
		sharing := []*host{j.host}
		if once {
			sharing = where(b.hosts, func(h *host) bool { return !b.unreachable[h.Name] })
		}
		j.store(sharing)
	}
	return jobs, nil
}

// severity says what one host's failure means for the others.
type severity struct {
	fatal     bool // they fail too
	once      bool // the task ran for them all
	byKeyword bool // fatal because of any_errors_fatal alone
}

// spreadFailure applies any_errors_fatal, run_once and max_fail_percentage once a task is over.
func (b *batch) spreadFailure(jobs []*job, at position) {
	first := jobs[0]
	if first.fatal && slices.ContainsFunc(jobs, func(j *job) bool { return j.result.lost() }) {
		for _, h := range where(b.hosts, func(h *host) bool { return !h.gone }) {
			h.skipsRecovery = first.once && h != first.host && first.result.Outcome == event.Failed
			if h.skipsRecovery {
				b.plan.Removed[h.Name] = true
			}
			if first.byKeyword && !h.failing { // a rescue lets it finish this play, but start no other
				b.failed[h.Name], b.plan.Removed[h.Name] = true, true
			}
			b.fail(h, at)
		}
	}
	b.enforceFailPercentage()
}

// execute runs jobs, width at a time, and reports them in order.
func (b *batch) execute(jobs []*job, width int, at position) error {
	parallel := width > 1 && len(jobs) > 1
	var err error
	if parallel {
		queue := jobs
		for _, j := range jobs {
			j.done = make(chan struct{})
		}
		for range min(width, len(jobs)) {
			go func() {
				b.mu.Lock()
				defer b.mu.Unlock()
				for len(queue) > 0 {
					j := queue[0]
					queue = queue[1:]
					if err == nil {
						j.run()
					}
					close(j.done)
				}
			}()
		}
	}
	for _, j := range jobs {
		j.live = b.turns == nil && err == nil
		if j.live {
			j.release()
		}
		if parallel {
			b.unlocked(func() { <-j.done })
		} else if err == nil {
			j.run()
		}
		if err = cmp.Or(err, j.err, b.interrupted()); err != nil {
			continue
		}
		if b.turns != nil {
			j.announce()
			j.release()
		}
		err = j.report(at)
	}
	return err
}

func (j *job) release() {
	for _, print := range j.held {
		print()
	}
	j.held = nil
}

// fail stops a host until a rescue or always, and takes it out of the play if no rescue will come.
func (b *batch) fail(h *host, at position) {
	h.failing, h.stopped = true, !at.rescued && !at.beforeAlways
	if !at.rescued {
		b.plan.Removed[h.Name] = true
	}
}

// counts gives the host's line of the recap.
func (j *job) counts() *event.HostRecap {
	name := j.host.Name
	if j.stats[name] == nil {
		j.stats[name] = &event.HostRecap{Host: name, Node: j.ownNode()}
	}
	return j.stats[name]
}

// report counts and shows a job's result, and moves its host on.
func (j *job) report(at position) error {
	r, h := j.result, j.host
	switch {
	case r.Outcome == event.Skipped:
		j.counts().Skipped++
	case r.Ignored:
		j.counts().Ignored++
		j.countSuccess()
	case r.Outcome == event.Unreachable:
		j.counts().Unreachable++
		h.gone, j.unreachable[h.Name], j.plan.Removed[h.Name] = true, true, true
	case r.Outcome == event.Failed && at.rescued:
		j.counts().Rescued++
		j.fail(h, at)
		j.vars.Set(h.Name, place.SetFact, j.secretIfTainted(j.failureVariables(), r), j.task.At)
	case r.Outcome == event.Failed:
		j.counts().Failed++
		j.fail(h, at)
	default:
		if err := j.notify(); err != nil {
			return err
		}
		if !j.task.Includes { // counted for each file that it loads
			j.countSuccess()
		}
	}
	if role := j.task.Role; role != nil && r.Outcome != event.Skipped {
		h.ranRoles[role.Identity] = true
	}
	j.Callback.Result(&r.Result)
	if !j.task.Includes || !r.succeeded() {
		j.emit(at)
	}
	return j.checkDebugger()
}

func (j *job) countSuccess() {
	j.counts().OK++
	if j.result.Data.Value("changed") == true {
		j.counts().Changed++
	}
}

// store keeps what a task registered and the facts that it set.
func (j *job) store(hosts []*host) {
	for _, r := range j.result.turns() {
		if !j.result.succeeded() || r.facts == nil {
			continue
		}
		owners := []string{r.factsOwner}
		if r.factsOwner == "" {
			owners = owners[:0]
			for _, h := range hosts {
				owners = append(owners, h.Name)
			}
		}
		for _, owner := range owners {
			for _, where := range r.factPlaces {
				j.vars.Set(owner, where, j.secretIfTainted(r.facts, r), j.task.At)
			}
		}
	}
	if name := j.task.Own("register"); name != nil {
		for _, h := range hosts {
			j.vars.Set(h.Name, place.SetFact, j.secretIfTainted(registered(name, j.result.Data), j.result), j.task.PosOf("register"))
		}
	}
}
