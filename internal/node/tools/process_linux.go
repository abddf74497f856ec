package tools

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/engine/engines"
	"labctl/internal/protocol/wire"
)

// controlFD is the socket on which the agent gives a tool process its orders.
const controlFD = 3

// ServeProcess waits for the agent's orders, and is then a worker, or an engine for one command after another.
func ServeProcess([]string) int {
	unix.CloseOnExec(controlFD)
	control := os.NewFile(controlFD, "control")
	if unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) != nil {
		return 1
	}
	idle := runtime.NumGoroutine()
	for {
		channel, orders, err := takeOrders(control)
		if err == nil {
			err = become(orders)
		}
		switch {
		case errors.Is(err, io.EOF):
			return 0
		case err != nil:
			fmt.Fprintln(os.Stderr, "labctl: cannot start the engine:", err)
			return 1
		case orders.Tool == "":
			return serveWorker(channel)
		}
		var code int
		if orders.Tool == wire.JQ {
			code = jq(orders.Args)
		} else {
			code = serveEngine(channel, orders)
		}
		_ = channel.Close()
		if orders.Briefing.Real != nil || !settled(idle) || release(orders.Files) != nil {
			return code
		}
		if _, err := control.Write([]byte{byte(code)}); err != nil {
			return code
		}
	}
}

func serveWorker(channel *wire.Conn) int {
	for {
		_, request, err := channel.Receive()
		if err != nil || channel.Send(wire.Return, engines.Worker(context.Background(), request)) != nil {
			return 0
		}
	}
}

// settled reports whether a command has left nothing behind that could touch the next: no goroutine
// still at work, and little memory to count against the node.
func settled(idleGoroutines int) bool {
	const signalLoop, mostMemory = 1, 64 << 20 // os/signal keeps a goroutine once it has been used
	for range 20 {
		if runtime.NumGoroutine() > idleGoroutines+signalLoop {
			runtime.Gosched()
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return runtime.NumGoroutine() <= idleGoroutines+signalLoop && memory.HeapSys < mostMemory
}

// release lets go of the caller's files and folder, as an exit would.
func release(files []int) error {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	for _, fd := range files {
		if fd <= 2 {
			err = errors.Join(err, unix.Dup3(null, fd, 0))
		} else {
			_ = unix.Close(fd)
		}
	}
	return errors.Join(err, unix.Close(null), os.Chdir("/"))
}

// takeOrders reads the orders, and puts the files that come with them under their numbers.
func takeOrders(control *os.File) (channel *wire.Conn, orders wire.Orders, err error) {
	header, rights := make([]byte, 4), make([]byte, unix.CmsgSpace(4*(wire.MostPassed+1)))
	size := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, size, _, _, err = unix.Recvmsg(controlFD, header, rights, unix.MSG_CMSG_CLOEXEC)
	}
	if err != nil || size == 0 {
		return nil, orders, io.EOF
	}
	encoded, passed := make([]byte, binary.BigEndian.Uint32(header)), wire.PassedFiles(rights[:size])
	_, err = io.ReadFull(control, encoded)
	if err == nil {
		err = json.Unmarshal(encoded, &orders)
	}
	if err != nil || len(passed) != len(orders.Files)+1 {
		return nil, orders, errors.Join(errors.New("malformed orders"), err)
	}
	for i, number := range orders.Files {
		err = errors.Join(err, unix.Dup3(passed[i], number, 0), unix.Close(passed[i]))
	}
	last := passed[len(orders.Files)]
	err = errors.Join(err, unix.SetNonblock(last, true))
	return wire.NewConn(os.NewFile(uintptr(last), "channel")), orders, err
}

// become turns this process into what the user would have started.
func become(orders wire.Orders) error {
	if os.Getuid() != orders.UID || os.Getgid() != orders.GID {
		if err := errors.Join(syscall.Setgroups(orders.Groups), syscall.Setgid(orders.GID), syscall.Setuid(orders.UID),
			unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
			return err
		}
	} else if shielded, _ := unix.PrctlRetInt(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_IS_SET, unix.CAP_AUDIT_WRITE, 0, 0); shielded == 1 {
		// This takes from children the capability that shielded the start. It fails in a cgo build.
		_, _, _ = syscall.AllThreadsSyscall6(unix.SYS_PRCTL, unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0, 0)
	}
	os.Clearenv()
	for _, entry := range orders.Env {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	syscall.Umask(orders.Umask)
	if err := os.Chdir(orders.Dir); err != nil && orders.Tool != "" {
		return err // a worker whose user may not enter the login's home stays in /
	}
	return nil
}
