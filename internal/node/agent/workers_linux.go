package agent

import (
	"fmt"
	"sync"

	"labctl/internal/protocol/wire"
)

// workers keeps idle module processes, so that a task costs a message and not a process start.
// Modules never run in the agent itself: a task could then write to /proc/self.
type workers struct {
	mu   sync.Mutex
	idle map[string][]*deputy // by all that the process was started with
}

func (w *workers) take(key string) *deputy {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.idle[key]) > 0 {
		found := w.idle[key][0]
		w.idle[key] = w.idle[key][1:]
		if len(found.ended) == 0 {
			return found
		}
		_ = found.conn.Close()
	}
	return nil
}

func (w *workers) keep(key string, idle *deputy) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.idle == nil {
		w.idle = map[string][]*deputy{}
	}
	w.idle[key] = append(w.idle[key], idle)
}

// work runs one module request as an account. If c ends first, the module is killed.
func (a *agent) work(c *wire.Conn, call wire.WorkCall) ([]byte, error) {
	user, err := a.login(call.Account.User)
	if err != nil {
		return nil, err
	}
	orders := wire.Orders{EngineStart: wire.EngineStart{Dir: user.startDir()}, Umask: 0o022}
	if call.Account.Become != "" {
		orders.Env = sudoEnvironment(user)
		if user, err = a.become(user, call.Account.Become); err != nil {
			return nil, err
		}
	}
	key := fmt.Sprint(user, orders.Dir, orders.Env)
	w := a.workers.take(key)
	if w == nil {
		orders.Env = a.environment(user, orders.Env...)
		if w, err = a.appoint(user, orders, nil); err != nil {
			return nil, err
		}
		_ = w.control.Close() // a worker takes no further orders
	}

	var answered sync.Once
	go func() {
		c.Discard()
		answered.Do(func() { a.killSession(w.pid) })
	}()
	var reply []byte
	if err = w.conn.Send(wire.Call, call.Request); err == nil {
		_, reply, err = w.conn.Receive()
	}
	answered.Do(func() {})
	a.checkDisk()
	if err != nil {
		_ = w.conn.Close()
		return nil, fmt.Errorf("the process that ran the module on %s was killed", a.Name)
	}
	a.workers.keep(key, w)
	return reply, nil
}
