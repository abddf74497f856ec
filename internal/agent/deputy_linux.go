package agent

import (
	"errors"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/wire"
)

// deputy is a labctl process that has a private channel to the agent: an engine or a worker.
//
// It starts as root with nothing of the learner's, and becomes its user only when it gets its orders.
// So at no moment can that user trace it, and it can be started before it is needed.
type deputy struct {
	child
	socket *os.File
	conn   *wire.Conn
}

// spare holds the deputy that was started ahead of time, if any.
type spare struct {
	mu    sync.Mutex
	ready *deputy
}

func (a *agent) startDeputy() (*deputy, error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	// Unlike a pipe, a socket cannot be reopened through /proc.
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, errors.Join(err, unix.Close(null))
	}
	attr := &syscall.ProcAttr{
		Dir: "/", Files: []uintptr{uintptr(null), uintptr(null), uintptr(null), uintptr(pair[1])}, Sys: &syscall.SysProcAttr{},
		// Most commands end before they have made enough garbage to be worth collecting, or to use a second core.
		Env: []string{"GOMAXPROCS=1", "GOGC=400", "GOMEMLIMIT=" + strconv.FormatInt(a.Limits.Memory/2, 10)},
	}
	if a.SingleID {
		// With one id there is no root: a capability that the user lacks has the same effect.
		attr.Sys.AmbientCaps = []uintptr{unix.CAP_AUDIT_WRITE}
	}
	process, err := a.children.start(wire.Binary, []string{"labctl", wire.DeputyArg}, attr)
	err = errors.Join(err, unix.Close(null), unix.Close(pair[1]), unix.SetNonblock(pair[0], true))
	socket := os.NewFile(uintptr(pair[0]), "channel")
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	a.bound(process.pid)
	return &deputy{process, socket, wire.NewConn(socket)}, nil
}

// prepareSpare starts a deputy, unless one is waiting. If it cannot, the next caller finds out why.
func (a *agent) prepareSpare() {
	a.spare.mu.Lock()
	defer a.spare.mu.Unlock()
	if ready := a.spare.ready; ready != nil && len(ready.ended) == 0 {
		return
	} else if ready != nil {
		_ = ready.conn.Close()
	}
	a.spare.ready, _ = a.startDeputy()
}

// appoint gives a deputy its orders, and the open files that they number.
func (a *agent) appoint(user account, orders wire.Orders, files []int) (*deputy, error) {
	orders.UID, orders.GID, orders.Groups = user.uid, user.gid, user.groups
	a.spare.mu.Lock()
	d := a.spare.ready
	a.spare.ready = nil
	a.spare.mu.Unlock()
	if d != nil && d.order(orders, files) == nil {
		return d, nil
	}
	d, err := a.startDeputy()
	if err == nil {
		err = d.order(orders, files)
	}
	return d, err
}

// order fails if the deputy has been killed while it waited.
func (d *deputy) order(orders wire.Orders, files []int) error {
	raw, err := d.socket.SyscallConn()
	if err == nil {
		var rights []byte
		if len(files) > 0 {
			rights = unix.UnixRights(files...)
		}
		failed := raw.Control(func(fd uintptr) { err = unix.Sendmsg(int(fd), []byte{0}, rights, nil, unix.MSG_NOSIGNAL) })
		err = errors.Join(failed, err, wire.SendJSON(d.conn, wire.Request, orders))
	}
	if err != nil {
		_ = d.conn.Close()
	}
	return err
}

// tidy ends every process but the spare deputy.
func (a *agent) tidy(*wire.Conn, wire.None) (wire.None, error) {
	a.spare.mu.Lock()
	defer a.spare.mu.Unlock()
	for _, p := range a.processes() {
		if a.spare.ready == nil || p.pid != a.spare.ready.pid {
			a.killAll()
			break
		}
	}
	return wire.None{}, nil
}
