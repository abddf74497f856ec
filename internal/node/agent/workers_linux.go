package agent

import (
	"fmt"
	"slices"
	"sync"

	"labctl/internal/protocol/wire"
)

// mostIdleWorkers serves a play's login user, root and a few accounts that it becomes in turn.
const mostIdleWorkers = 4

// workers keeps idle module processes, so that a task costs a message and not a process start.
// Modules never run in the agent itself: a task could then write to /proc/self.
type workers struct {
	mu   sync.Mutex
	idle []idleWorker // the longest idle first
}

type idleWorker struct {
	*toolProcess
	key string // all that the process was started with
}

func (w *workers) take(key string) *toolProcess {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := len(w.idle) - 1; i >= 0; i-- {
		found := w.idle[i]
		if found.key != key {
			continue
		}
		w.idle = slices.Delete(w.idle, i, i+1)
		if len(found.ended) == 0 {
			return found.toolProcess
		}
		_ = found.conn.Close()
	}
	return nil
}

func (w *workers) keep(key string, idle *toolProcess) {
	w.mu.Lock()
	w.idle = append(w.idle, idleWorker{idle, key})
	w.mu.Unlock()
	w.trim(mostIdleWorkers)
}

// trim ends the longest idle workers, until at most that many are left. A worker exits when its channel closes.
func (w *workers) trim(most int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.idle) > most {
		_ = w.idle[0].conn.Close()
		w.idle = w.idle[1:]
	}
}

// admit returns the user of a module request, and the orders for its worker.
func (a *agent) admit(call wire.WorkCall) (account, wire.Orders, error) {
	if a.Machine.Server {
		return a.admitToServer(call)
	}
	user, err := a.login(call.Account.User)
	orders := wire.Orders{EngineStart: wire.EngineStart{Dir: user.startDir()}, Umask: 0o022}
	if err == nil && call.Account.Become != "" {
		orders.Env = sudoEnvironment(user)
		user, err = a.become(user, call.Account.Become)
	}
	return user, orders, err
}

// work runs one module request as an account. If c ends first, the module is killed.
func (a *agent) work(c *wire.Conn, call wire.WorkCall) ([]byte, error) {
	user, orders, err := a.admit(call)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint(user, orders.Dir, orders.Env, orders.Umask)
	w := a.workers.take(key)
	if w == nil {
		orders.Env = a.environment(user, orders.Env...)
		w, err = a.assign(user, orders, nil)
		if err != nil {
			return nil, err
		}
		_ = w.control.Close() // a worker takes no further orders
	}
	a.children.setToolState(w.pid, toolBusy)

	var answered sync.Once
	go func() {
		c.Discard()
		answered.Do(func() { a.killSession(w.pid) })
	}()
	var reply []byte
	err = w.conn.Send(wire.Call, call.Request)
	if err == nil {
		_, reply, err = w.conn.Receive()
	}
	answered.Do(func() {})
	a.checkDisk()
	if err != nil {
		_ = w.conn.Close()
		return nil, fmt.Errorf("the process that ran the module on %s was killed", a.Name)
	}
	a.children.setToolState(w.pid, toolIdle)
	a.workers.keep(key, w)
	return reply, nil
}
