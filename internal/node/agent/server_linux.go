package agent

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"labctl/internal/node/cgroup"
	"labctl/internal/protocol/wire"
)

// server is a node that boots systemd.
//
// The agent stays the node's first process. Each boot has process, mount, network, IPC and time namespaces of
// its own below the agent's, so root cannot even see the agent, and a reboot forgets what a kernel would.
// The files are the same for both.
type server struct {
	hostname *os.File // the UTS namespace, which outlasts a reboot
	null     *os.File
	current  atomic.Pointer[serverBoot]
}

// serverBoot is a server's life from one start to the next.
type serverBoot struct {
	init    child
	off     bool          // systemd does not run: the server was switched off, and only checks reach it
	ready   chan struct{} // closed when systemd has started everything
	ended   chan struct{}
	network *os.File // the namespace
	held    []io.Closer

	mu     sync.Mutex
	logins map[string]login // by ticket
}

const (
	bootPatience = 2 * time.Minute
	runSize      = "64m"
)

// boot starts a server for the first time.
func (a *agent) boot(*wire.Conn, wire.None) (wire.None, error) {
	if _, err := os.Stat("/sbin/init"); err != nil {
		return wire.None{}, err
	}
	// The id is the same in every replay, and differs between a lab's nodes.
	err := os.WriteFile("/etc/machine-id", fmt.Appendf(nil, "%.16x\n", sha256.Sum256([]byte(a.Name))), 0o444)
	if err != nil {
		return wire.None{}, err
	}
	a.server.null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return wire.None{}, err
	}
	a.server.hostname, err = a.hostnameNamespace()
	if err != nil {
		return wire.None{}, err
	}
	first, err := a.startBoot(false)
	if err != nil {
		return wire.None{}, fmt.Errorf("booting it: %w", err)
	}
	go a.rebootWhenEnded(first)
	select {
	case <-first.ready:
		go a.prepareSpares()
		return wire.None{}, nil
	case <-first.ended:
		return wire.None{}, errors.New("systemd ended while it booted; are the lab's limits too low?")
	case <-time.After(bootPatience):
		return wire.None{}, fmt.Errorf("systemd had not finished booting after %s", bootPatience)
	}
}

// rebootWhenEnded follows one boot with the next, for as long as the node lives.
func (a *agent) rebootWhenEnded(b *serverBoot) {
	for {
		exit := <-b.init.ended
		close(b.ended)
		_ = a.inNetwork(a.link.unplug) // if it stays, the next boot fails and says so
		for _, held := range b.held {
			_ = held.Close()
		}
		// The kernel reports a reboot as SIGHUP. SIGKILL is a limit's doing, after which the next step must run.
		on := exit.Signaled && (exit.Code == 128+int(unix.SIGHUP) || exit.Code == 128+int(unix.SIGKILL))
		a.tripping.Lock() // whoever is ending every process has finished
		next, err := a.startBoot(b.off || !on)
		a.tripping.Unlock()
		if err != nil {
			fmt.Fprintln(os.Stderr, "rebooting:", err)
			os.Exit(1) // a lost node is labctl's failure, and never a grade
		}
		b = next
	}
}

// startBoot returns once the boot's first process runs.
func (a *agent) startBoot(off bool) (*serverBoot, error) {
	b := &serverBoot{off: off, ready: make(chan struct{}), ended: make(chan struct{}), logins: map[string]login{}}
	if err := a.freshRun(b); err != nil {
		return nil, err
	}
	started := make(chan error)
	go func() {
		// Namespaces and capabilities belong to a thread. Every process of this boot is forked from
		// this one, which is never unlocked, and so ends with the goroutine.
		runtime.LockOSThread()
		err := a.enterBoot(b)
		if err == nil {
			a.server.current.Store(b)
		}
		started <- err
		for err == nil {
			select {
			case fork := <-a.children.forks:
				fork()
			case <-b.ended:
				return
			}
		}
	}()
	return b, <-started
}

// freshRun gives the boot an empty /run, with the sockets on which the agent listens.
func (a *agent) freshRun(b *serverBoot) error {
	if a.server.current.Load() != nil {
		_ = unix.Unmount("/run", unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
	}
	err := errors.Join(
		unix.Mount("tmpfs", "/run", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755,size="+runSize),
		os.Mkdir("/run/labctl", 0o755), os.Mkdir("/run/lock", 0o755),
		unix.Mount("tmpfs", "/run/lock", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "mode=1777,size=5m"),
		os.WriteFile(bootIDFile, []byte(uuid.NewString()+"\n"), 0o444), os.WriteFile(emptyFile, nil, 0o444))
	if err != nil {
		return err
	}
	service, err := listen(ServiceSocket, func(conn *net.UnixConn) { a.serveLogin(b, conn) })
	if err != nil {
		return err
	}
	notices, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: notifySocket})
	if err != nil {
		return err
	}
	b.held = append(b.held, service, notices)
	go func() {
		announce := sync.OnceFunc(func() { close(b.ready) })
		for notice := make([]byte, 4096); ; {
			n, err := notices.Read(notice)
			if err != nil {
				return
			}
			if bytes.Contains(notice[:n], []byte("READY=1")) {
				announce()
			}
		}
	}()
	return nil
}

// enterBoot moves this thread into new namespaces, and starts their first process.
func (a *agent) enterBoot(b *serverBoot) (err error) {
	err = errors.Join(unix.Unshare(unix.CLONE_NEWNS|unix.CLONE_NEWNET|unix.CLONE_NEWIPC), unix.Setns(int(a.server.hostname.Fd()), unix.CLONE_NEWUTS))
	if err == nil {
		err = InterfaceUp("lo")
	}
	if err != nil {
		return fmt.Errorf("making namespaces: %w", err)
	}
	b.network, err = os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return err
	}
	b.held = append(b.held, b.network)
	_ = unix.Unmount("/proc/sys", unix.MNT_DETACH) // Docker's read-only cover. The boot gets a /proc of its own, with one
	resetNetworkSettings()
	if !b.off {
		if err := a.link.plugIn(b.network); err != nil {
			return err
		}
	}
	if err := restartUptime(); err != nil {
		return fmt.Errorf("making a time namespace: %w", err)
	}
	if err := unix.Unshare(unix.CLONE_NEWPID); err != nil {
		return fmt.Errorf("making a process namespace: %w", err)
	}
	b.init, err = a.startInit(b.off)
	a.children.watcher.Store(int64(b.init.pid))
	return err
}

// inNetwork runs a function on a thread that is in the node's network namespace.
func (a *agent) inNetwork(do func() error) error {
	if !a.Machine.Server {
		return do()
	}
	failed := make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlocked, so that the thread ends with the goroutine
		err := unix.Setns(int(a.server.current.Load().network.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			err = do()
		}
		failed <- err
	}()
	return <-failed
}

// stopServer ends the node's processes for good, and removes the cgroups that labctl on the host may not.
func (a *agent) stopServer() {
	a.tripping.Lock()
	a.killAll()
	_ = cgroup.Remove(systemCgroup)
}
