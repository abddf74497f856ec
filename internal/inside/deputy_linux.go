package inside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/engines"
	"labctl/internal/wire"
)

// channelFD is the socket that the agent gives a deputy.
const channelFD = 3

// serveDeputy waits for the agent's orders, and is then an engine or a worker.
func serveDeputy([]string) int {
	channel, orders, err := takeOrders()
	if err == nil {
		err = become(orders)
	}
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "labctl: cannot start the engine:", err)
		return 1
	case orders.Tool != "":
		return serveEngine(channel, orders)
	}
	for err == nil {
		var request []byte
		if _, request, err = channel.Receive(); err == nil {
			err = channel.Send(wire.Return, engines.Worker(context.Background(), request))
		}
	}
	return 0
}

// takeOrders reads the orders, and puts the files that come with them under their numbers.
func takeOrders() (channel *wire.Conn, orders wire.Orders, err error) {
	unix.CloseOnExec(channelFD)
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, orders, err
	}
	control := make([]byte, unix.CmsgSpace(4*wire.MostPassed))
	size := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, size, _, _, err = unix.Recvmsg(channelFD, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	}
	if err = errors.Join(err, unix.SetNonblock(channelFD, true)); err != nil {
		return nil, orders, err
	}
	channel = wire.NewConn(os.NewFile(channelFD, "channel"))
	_, payload, err := channel.Receive()
	if err == nil {
		err = json.Unmarshal(payload, &orders)
	}
	for i, fd := range wire.PassedFiles(control[:size]) {
		if err == nil {
			err = errors.Join(unix.Dup3(fd, orders.Files[i], 0), unix.Close(fd))
		}
	}
	return channel, orders, err
}

// become turns this process into what the user would have started.
func become(orders wire.Orders) error {
	if os.Getuid() != orders.UID || os.Getgid() != orders.GID {
		if err := errors.Join(syscall.Setgroups(orders.Groups), syscall.Setgid(orders.GID), syscall.Setuid(orders.UID),
			unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
			return err
		}
	} else if orders.UID != 0 {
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
