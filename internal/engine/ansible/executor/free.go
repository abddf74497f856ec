package executor

import (
	"cmp"
	"sync"

	"labctl/internal/engine/ansible/playbook"
)

// turns lets a limited number of hosts run a task at once, in the order in which they asked.
type turns struct {
	free    int
	waiting []chan struct{}
}

func (t *turns) take(r *Runner) {
	if t.free > 0 {
		t.free--
		return
	}
	turn := make(chan struct{})
	t.waiting = append(t.waiting, turn)
	r.unlocked(func() { <-turn })
}

func (t *turns) give() {
	if len(t.waiting) == 0 {
		t.free++
		return
	}
	close(t.waiting[0])
	t.waiting = t.waiting[1:]
}

// runFree takes each host through the play on its own.
func (b *batch) runFree(gathering playbook.Step) error {
	var all sync.WaitGroup
	var first error
	for _, h := range b.hosts {
		// The goroutine inherits the lock and keeps it until it is in the queue, so the queue is in order.
		all.Go(func() {
			defer b.mu.Unlock()
			if b.pinned {
				b.turns.take(b.Runner)
				defer b.turns.give()
			}
			if err := b.sections(gathering, []*host{h}); err != nil {
				first, b.over = cmp.Or(first, err), true
			}
		})
		b.mu.Lock()
	}
	for range min(b.Config.Forks, len(b.hosts)) {
		b.turns.give()
	}
	b.unlocked(all.Wait)
	return first
}

// throttled waits until fewer than limit hosts are at a task. The caller gives the turn back.
func (b *batch) throttled(task *playbook.Task, limit int) *turns {
	if b.throttles[task.At] == nil {
		b.throttles[task.At] = &turns{free: limit}
	}
	b.throttles[task.At].take(b.Runner)
	return b.throttles[task.At]
}
