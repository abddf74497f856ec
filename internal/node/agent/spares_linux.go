package agent

import (
	"slices"
	"sync"

	"labctl/internal/protocol/wire"
)

// mostSpares serves both ends of a pipe, or a node's tasks with and without become.
const mostSpares = 2

// spares are the tool processes that wait for orders, oldest first.
type spares struct {
	mu    sync.Mutex
	ready []*toolProcess
}

// prepareSpares starts tool processes ahead of time. If it cannot, whoever needs one finds out why.
func (a *agent) prepareSpares() {
	a.spares.mu.Lock()
	defer a.spares.mu.Unlock()
	for len(a.spares.ready) == 0 || a.Early && len(a.spares.ready) < mostSpares {
		d, err := a.startToolProcess()
		if err != nil {
			return
		}
		a.spares.ready = append(a.spares.ready, d)
	}
}

func (s *spares) keep(d *toolProcess) {
	s.mu.Lock()
	s.ready = append(s.ready, d)
	s.mu.Unlock()
	s.trim(mostSpares)
}

// trim ends the oldest spares, until at most that many are left. A spare exits when its socket closes.
func (s *spares) trim(most int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.ready) > most {
		_ = s.ready[0].control.Close()
		s.ready = s.ready[1:]
	}
}

// take prefers the tool process that served last, whose caches are warm.
func (s *spares) take(setting string) *toolProcess {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, d := range slices.Backward(s.ready) {
		if d.setting == "" || d.setting == setting {
			s.ready = slices.Delete(s.ready, i, i+1)
			return d
		}
	}
	return nil
}

// killLeftovers ends every process, unless only labctl's own are left, waiting for orders.
func (a *agent) killLeftovers(*wire.Conn, wire.None) (wire.None, error) {
	a.spares.mu.Lock()
	defer a.spares.mu.Unlock()
	states := a.children.toolStates()
	if slices.ContainsFunc(a.processes(), func(p process) bool { return states[p.pid] != toolIdle }) {
		a.killAll()
		a.workers.trim(0)
		for _, d := range a.spares.ready {
			_ = d.control.Close()
		}
		a.spares.ready = nil
	}
	return wire.None{}, nil
}
