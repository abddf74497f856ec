package agent

import (
	"slices"
	"sync"

	"labctl/internal/protocol/wire"
)

// mostSpares serves both ends of a pipe, or a node's tasks with and without become.
const mostSpares = 2

// spares are the deputies that wait for orders, oldest first.
type spares struct {
	mu    sync.Mutex
	ready []*deputy
}

// prepareSpares starts deputies ahead of time. If it cannot, whoever needs one finds out why.
func (a *agent) prepareSpares() {
	a.spares.mu.Lock()
	defer a.spares.mu.Unlock()
	for len(a.spares.ready) == 0 || a.Early && len(a.spares.ready) < mostSpares {
		d, err := a.startDeputy()
		if err != nil {
			return
		}
		a.spares.ready = append(a.spares.ready, d)
	}
}

// keep adds a deputy. One that it displaces ends when its socket does.
func (s *spares) keep(d *deputy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ready = append(s.ready, d); len(s.ready) > mostSpares {
		_ = s.ready[0].control.Close()
		s.ready = s.ready[1:]
	}
}

// take prefers the deputy that served last, whose caches are warm.
func (s *spares) take(setting string) *deputy {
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

// tidy ends every process, unless only spares are left.
func (a *agent) tidy(*wire.Conn, wire.None) (wire.None, error) {
	a.spares.mu.Lock()
	defer a.spares.mu.Unlock()
	if slices.ContainsFunc(a.processes(), func(p process) bool {
		return !slices.ContainsFunc(a.spares.ready, func(d *deputy) bool { return d.pid == p.pid })
	}) {
		a.killAll()
		for _, d := range a.spares.ready {
			_ = d.control.Close()
		}
		a.spares.ready = nil
	}
	return wire.None{}, nil
}
