package agent

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// Machine is what a runtime tells the agent about the place it runs in.
type Machine struct {
	Path string // the PATH of every process
	// Proc is the folder /proc, opened while it was in reach.
	Proc *os.Root
	// SingleID is set when the only user id that exists is the agent's own.
	SingleID bool
	// OwnUsers is set in a user namespace, where the kernel counts processes for this node alone.
	OwnUsers bool
	// OwnDisk is set when the root file system is the node's alone, and as large as its limit.
	OwnDisk bool
	// Overlay is nil unless the root file system is an overlay that the agent's own process made.
	Overlay *Overlay
	// ContainerRoot is nil unless the root file system is an overlay that a container engine made.
	ContainerRoot *ContainerRoot
	// Tunnel is what OpenTunnel gave while the device was in reach; 0 means to open it when needed.
	Tunnel int
	// SharedNetwork is set when the network is the host's, so that children must be kept from it.
	SharedNetwork bool
	// Server is set when the node is to boot systemd. Its cgroup is then mounted, and the agent may make namespaces.
	Server bool
	// Leave, if set, is the last thing that the agent does.
	Leave func()
}

// Main prepares the machine, and serves the runner on standard input and output until it hangs up.
// It returns the exit status.
func Main(prepare func() (Machine, error)) int {
	machine, err := prepare()
	if err == nil {
		err = serve(machine)
	}
	if machine.Leave != nil {
		machine.Leave()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

type agent struct {
	Machine
	wire.Setup // set by the first operation, and constant from then on
	runner     *yamux.Session
	children   *children
	started    time.Time
	asked      chan struct{} // wakes the watch over the limits

	server                server
	link                  link
	spares                spares
	workers               workers
	marks                 marks
	tripping              sync.Mutex // guards the fields below, and lets one limit be handled at a time
	freeDisk, lastWritten int64
	diskFull              bool
}

type stdio struct {
	io.ReadCloser
	io.Writer
}

func serve(machine Machine) error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("hiding the agent from other processes: %w", err)
	}
	runtime.GOMAXPROCS(1) // it mostly passes messages on, and waking a second thread for each costs more than the work
	syscall.Umask(0o022)
	if err := keepFilesFromChildren(machine.Proc); err != nil {
		return err
	}
	resetLimits()
	go ignoreSignals()
	children, err := newChildren()
	if err == nil && !machine.Server { // each boot of a server has a thread of its own
		err = children.serveForks(machine.SharedNetwork)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stdout.Write([]byte{wire.Ready}); err != nil {
		return err
	}
	if err := errors.Join(unix.SetNonblock(0, true), unix.SetNonblock(1, true)); err != nil {
		return err
	}
	session, err := wire.Multiplex(stdio{os.NewFile(0, "runner"), os.NewFile(1, "runner")}, false)
	if err != nil {
		return err
	}
	// File times come from a clock that lags by up to a tick.
	a := &agent{Machine: machine, runner: session, children: children, asked: make(chan struct{}, 1), started: time.Now().Add(-20 * time.Millisecond)}
	defer a.killAll()
	if machine.Server {
		defer a.stopServer()
	}
	handlers := []wire.Handler{
		wire.Boot.Handle(a.boot),
		wire.Census.Handle(a.census),
		wire.Changes.Handle(a.changes),
		wire.Exec.Handle(a.exec),
		wire.Export.Handle(a.export),
		wire.Init.Handle(a.setUp),
		wire.KillAll.Handle(a.killLeftovers),
		wire.Load.Handle(a.load),
		wire.Mark.Handle(a.mark),
		wire.NeedsMounts.Handle(a.needsMounts),
		wire.Network.Handle(a.network),
		wire.Proxy.Handle(a.proxy),
		wire.Put.Handle(a.put),
		wire.Query.Handle(a.query),
		wire.Scan.Handle(a.scan),
		wire.Settle.Handle(a.settle),
		wire.Stat.Handle(a.stat),
		wire.Swap.Handle(a.swap),
		wire.Unit.Handle(a.unit),
		wire.Work.Handle(a.work),
	}
	for {
		stream, err := session.AcceptStream()
		if err != nil {
			return nil
		}
		select {
		case a.asked <- struct{}{}:
		default:
		}
		go wire.Serve(wire.NewConn(stream), handlers...)
	}
}

// ignoreSignals keeps `kill 1` from ending the node. Ignoring them outright would pass on to children,
// as would those of job control, if whoever started labctl ignores them.
func ignoreSignals() {
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGILL, unix.SIGTRAP, unix.SIGABRT,
		unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGPIPE, unix.SIGTERM, unix.SIGSYS, syscall.Signal(16),
		unix.SIGCONT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)
}

// dial opens a connection for an operation that the runner serves.
func dial[In, Out any](a *agent, op wire.Op[In, Out], request In) (*wire.Conn, error) {
	stream, err := a.runner.OpenStream()
	if err != nil {
		return nil, err
	}
	conn := wire.NewConn(stream)
	return conn, op.Begin(conn, request)
}
