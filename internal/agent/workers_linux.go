package agent

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"labctl/internal/wire"
)

// workers keeps idle module processes, so that a task costs a message and not a process start.
// Modules never run in the agent itself: a task could then write to /proc/self.
type workers struct {
	mu   sync.Mutex
	idle map[string][]*worker // by all that the process was started with
}

type worker struct {
	child
	conn *wire.Conn
}

func (w *workers) take(key string) *worker {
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

func (w *workers) keep(key string, idle *worker) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.idle == nil {
		w.idle = map[string][]*worker{}
	}
	w.idle[key] = append(w.idle[key], idle)
}

// work runs one module request as an account. If c ends first, the module is killed.
func (a *agent) work(c *wire.Conn, call wire.WorkCall) ([]byte, error) {
	user, err := a.login(call.Account.User)
	if err != nil {
		return nil, err
	}
	command := wire.Command{Argv: []string{wire.Binary, wire.WorkerArg}, Dir: user.startDir()}
	if call.Account.Become != "" {
		command.Env = sudoEnvironment(user)
		if user, err = a.become(user, call.Account.Become); err != nil {
			return nil, err
		}
	}
	key := fmt.Sprint(user, command.Dir, command.Env)
	w := a.workers.take(key)
	if w == nil {
		if w, err = a.startWorker(user, command); err != nil {
			return nil, err
		}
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

func (a *agent) startWorker(user account, command wire.Command) (*worker, error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(null) //nolint:errcheck // nothing was written
	conn, theirs, err := privateChannel()
	if err != nil {
		return nil, err
	}
	process, err := a.spawn(user, command, []uintptr{uintptr(null), uintptr(null), uintptr(null), uintptr(theirs)})
	if err = errors.Join(err, unix.Close(theirs)); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &worker{process, conn}, nil
}

// privateChannel is a socket pair: unlike a pipe, it cannot be reopened through /proc.
func privateChannel() (ours *wire.Conn, theirs int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	return wire.NewConn(os.NewFile(uintptr(pair[0]), "channel")), pair[1], nil
}
