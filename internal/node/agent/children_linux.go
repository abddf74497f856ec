package agent

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// rootCapabilities are what root on a node may do: enough to manage files, users and services.
var rootCapabilities = []uintptr{
	unix.CAP_AUDIT_WRITE, unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL,
	unix.CAP_NET_BIND_SERVICE, unix.CAP_SETFCAP, unix.CAP_SETGID, unix.CAP_SETPCAP, unix.CAP_SETUID,
}

// children starts the node's processes and collects every one that ends, orphans too.
type children struct {
	forks chan func()
	// watcher is a server's first process. While it shuts down it waits for every process to end, but the
	// kernel wakes it only for its own children, so the agent wakes it for these.
	watcher atomic.Int64

	mu      sync.Mutex
	waiting map[int]chan wire.Exit
	tools   map[int]toolState // the children that are labctl's own
}

// toolState says whether a process is one of labctl's tool processes, and what it is doing.
type toolState int

const (
	notATool toolState = iota
	toolIdle
	toolBusy
)

// setToolState does nothing for a child that has ended.
func (c *children) setToolState(pid int, state toolState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting[pid] != nil {
		c.tools[pid] = state
	}
}

func (c *children) toolStates() map[int]toolState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.tools)
}

// child is a process that leads a session of its own.
type child struct {
	pid   int
	ended <-chan wire.Exit
}

func newChildren() (*children, error) {
	c := &children{forks: make(chan func()), waiting: map[int]chan wire.Exit{}, tools: map[int]toolState{}}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	go func() {
		for range deaths {
			c.collect()
		}
	}()
	return c, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// serveForks starts the thread from which every child is forked. Capabilities belong to a thread, and a
// child inherits that thread's bounds.
func (c *children) serveForks(offline bool) error {
	ready := make(chan error)
	go func() {
		runtime.LockOSThread()
		Slacken()
		err := errors.Join(dropCapabilities(), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		if err == nil && offline {
			err = forbidSockets()
		}
		ready <- err
		for fork := range c.forks {
			fork()
		}
	}()
	return <-ready
}

// Slacken lets the timers of what this thread starts ring up to a millisecond late. A busy Go program's
// monitor thread otherwise wakes every 70 µs, which was over half of a replay's context switches.
func Slacken() {
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0, 0, 0)
}

// dropCapabilities bounds what this thread's children can have after an exec: rootCapabilities, and those given.
func dropCapabilities(kept ...uintptr) error {
	for capability := uintptr(0); capability < 64; capability++ {
		if slices.Contains(rootCapabilities, capability) || slices.Contains(kept, capability) {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err == unix.EINVAL {
			break
		} else if err != nil {
			return fmt.Errorf("dropping capabilities: %w", err)
		}
	}
	// What is inheritable would come back to root at exec, whatever the bounds say.
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	if err := unix.Capset(&header, &sets[0]); err != nil {
		return err
	}
	// No namespace hides the host's session keyring. Where this is refused, so are the other key calls.
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
	return nil
}

func (c *children) start(path string, argv []string, attr *syscall.ProcAttr) (process child, err error) {
	attr.Sys.Setsid = true
	forked := make(chan struct{})
	c.forks <- func() {
		defer close(forked)
		process, err = c.adopt(func() (int, error) { return syscall.ForkExec(path, argv, attr) })
	}
	<-forked
	if err != nil {
		return child{}, fmt.Errorf("%s: %w", argv[0], err)
	}
	return process, nil
}

// adopt forks, and records the child before it can be collected.
func (c *children) adopt(fork func() (pid int, err error)) (child, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pid, err := fork()
	if err != nil {
		return child{}, err
	}
	ended := make(chan wire.Exit, 1)
	c.waiting[pid] = ended
	return child{pid, ended}, nil
}

func (c *children) collect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if err == unix.EINTR {
			continue
		}
		if pid <= 0 {
			return
		}
		if watcher := int(c.watcher.Load()); c.waiting[watcher] != nil && watcher != pid {
			_ = unix.Kill(watcher, unix.SIGCHLD)
		}
		if ended, ours := c.waiting[pid]; ours {
			delete(c.waiting, pid)
			delete(c.tools, pid)
			if status.Signaled() {
				ended <- wire.Exit{Code: 128 + int(status.Signal()), Signaled: true}
			} else {
				ended <- wire.Exit{Code: status.ExitStatus()}
			}
		}
	}
}
