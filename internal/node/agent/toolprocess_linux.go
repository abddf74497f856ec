package agent

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// toolProcess is a labctl process that has a private channel to the agent: an engine or a worker.
//
// It starts as root with nothing of the learner's, and becomes its user only when it gets its orders.
// So at no moment can that user trace it, and it can be started before it is needed.
type toolProcess struct {
	child
	control *os.File   // carries orders, and an engine's exit status if it can serve again
	conn    *wire.Conn // the channel of its current orders
	// setting is the user, umask and time zone of its first orders, which later orders must share.
	// It is empty until then.
	setting string
}

// privateSocket returns both ends of a socket, which unlike a pipe cannot be reopened through /proc.
func privateSocket() (ours *os.File, theirs int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	_ = unix.SetNonblock(pair[0], true)
	return os.NewFile(uintptr(pair[0]), "socket"), pair[1], nil
}

func (a *agent) startToolProcess() (*toolProcess, error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	control, theirs, err := privateSocket()
	if err != nil {
		return nil, errors.Join(err, unix.Close(null))
	}
	attr := &syscall.ProcAttr{
		Dir: "/", Files: []uintptr{uintptr(null), uintptr(null), uintptr(null), uintptr(theirs)}, Sys: &syscall.SysProcAttr{},
		// Most commands end before they could use a second core, or need their garbage collected.
		Env: []string{"GOMAXPROCS=1", "GOGC=200", "GOMEMLIMIT=" + strconv.FormatInt(a.Limits.Memory/2, 10)},
	}
	if a.SingleID {
		// With one id it cannot start as root. Holding a capability that the user lacks stops tracing as well.
		attr.Sys.AmbientCaps = []uintptr{unix.CAP_AUDIT_WRITE}
	}
	process, err := a.children.start(wire.Binary, []string{"labctl", wire.ToolArg}, attr)
	if err = errors.Join(err, unix.Close(null), unix.Close(theirs)); err != nil {
		_ = control.Close()
		return nil, err
	}
	a.bound(process.pid)
	a.children.setToolState(process.pid, toolIdle)
	return &toolProcess{child: process, control: control}, nil
}

// assign gives a tool process its orders, and the open files that they number.
func (a *agent) assign(user account, orders wire.Orders, files []int) (*toolProcess, error) {
	orders.UID, orders.GID, orders.Groups = user.uid, user.gid, user.groups
	// A process reads its umask and its time zone once.
	zone := slices.DeleteFunc(slices.Clone(orders.Env), func(entry string) bool { return !strings.HasPrefix(entry, "TZ=") })
	setting := fmt.Sprint(user, orders.Umask, zone, orders.Tool == "")
	d := a.spares.take(setting)
	if d != nil && a.isDying(d.pid) {
		_ = d.control.Close()
		d = nil
	}
	if d == nil || d.order(orders, files) != nil {
		var err error
		d, err = a.startToolProcess()
		if err == nil {
			err = d.order(orders, files)
		}
		if err != nil {
			return nil, err
		}
	}
	d.setting = setting
	a.children.setToolState(d.pid, toolBusy)
	return d, nil
}

// isDying reports whether a process has been killed. Until it next runs, its socket would still take orders.
func (a *agent) isDying(pid int) bool {
	status, _ := a.Proc.ReadFile(strconv.Itoa(pid) + "/status")
	signals, _ := strconv.ParseUint(firstValue(status, "ShdPnd"), 16, 64)
	return signals&(1<<(unix.SIGKILL-1)) != 0
}

// order fails if the tool process has been killed while it waited. The last file that it passes is a new channel.
func (d *toolProcess) order(orders wire.Orders, files []int) error {
	encoded, _ := json.Marshal(orders)
	channel, theirs, err := privateSocket()
	if err != nil {
		return errors.Join(err, d.control.Close())
	}
	raw, err := d.control.SyscallConn()
	if err == nil {
		size, rights := binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), unix.UnixRights(append(slices.Clone(files), theirs)...)
		failed := raw.Control(func(fd uintptr) { err = unix.Sendmsg(int(fd), size, rights, nil, unix.MSG_NOSIGNAL) })
		err = errors.Join(failed, err)
	}
	if err == nil {
		_, err = d.control.Write(encoded)
	}
	if err = errors.Join(err, unix.Close(theirs)); err != nil {
		return errors.Join(err, channel.Close(), d.control.Close())
	}
	d.conn = wire.NewConn(channel)
	return nil
}
