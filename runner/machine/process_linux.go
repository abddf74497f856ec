package machine

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/node/agent"
)

// Process is an agent that is a child of labctl, and the connection to it.
type Process struct {
	net.Conn
	command  *exec.Cmd
	log      Log
	stopping sync.Once
}

// StartProcess runs this binary as the command describes, with none of the host's environment.
func StartProcess(command *exec.Cmd) (*Process, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "agent"), os.NewFile(uintptr(pair[1]), "runner")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	p := &Process{Conn: conn, command: command}
	command.Path, command.Env = "/proc/self/exe", []string{"GOMAXPROCS=1", "GOGC=200"} // with less, most agents would collect once, for nothing
	command.Stdin, command.Stdout, command.Stderr = theirs, theirs, &p.log
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	agent.Slacken()
	defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }() // 0 is the thread's default
	// Signals that labctl's caller has blocked would stay blocked in every process of the node.
	var blocked unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, &blocked)
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &blocked, nil) }()
	if err := command.Start(); err != nil {
		_ = conn.Close()
		return nil, errors.Unwrap(err)
	}
	return p, nil
}

// PID is the agent's process id on the host.
func (p *Process) PID() int { return p.command.Process.Pid }

// AwaitReady waits for the agent. If it fails instead, the error is what it said.
func (p *Process) AwaitReady(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = p.Conn.Close() })()
	if err := AwaitReady(p); err != nil {
		p.Stop(time.Second)
		return p.log.Or(err)
	}
	return nil
}

// Stop closes the connection, kills the agent once it has had some time to leave, and waits for it.
func (p *Process) Stop(grace time.Duration) {
	p.stopping.Do(func() {
		kill := time.AfterFunc(grace, func() { _ = p.command.Process.Kill() })
		defer kill.Stop()
		_ = p.Conn.Close()
		_ = p.command.Wait()
	})
}
