package sandbox

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/node/boot"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

type sandbox struct {
	programs []string
	ids      func() (idRange, error)
}

// Open returns the runtime. Whether the kernel allows it shows when the first machine starts.
func Open(context.Context) (machine.Runtime, error) {
	programs, missing := machine.HostPrograms()
	if slices.Contains(missing, "bash") {
		return nil, errors.New("it borrows bash from /usr/bin or /bin, and there is none; install bash, or use Docker")
	}
	return &sandbox{programs: programs, ids: sync.OnceValues(findIDs)}, nil
}

func (*sandbox) Close() error { return nil }

func (*sandbox) Uncapped(context.Context) []string {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	// Before 5.14, a user's processes were not counted for each namespace.
	if major == 5 && minor < 14 {
		return []string{wire.MemoryLimit, wire.ProcessLimit}
	}
	return []string{wire.MemoryLimit}
}

func (s *sandbox) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	plan := boot.Plan{Name: spec.Name, Limits: spec.Limits, Network: spec.Network, Mounts: spec.Mounts, Programs: s.programs}
	ids, noRange := s.ids()
	if noRange != nil && (spec.SecondUser || os.Geteuid() == 0) {
		return nil, noRange
	}
	attr := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWCGROUP,
		Setsid: true,
		// Until it has an id in the namespace, only ambient capabilities outlast the exec.
		AmbientCaps: boot.Capabilities,
	}
	if noRange != nil {
		plan.SingleID = true
		id := 0
		if spec.Name == wire.Control {
			id = 1000 // the learner's
		}
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getegid(), Size: 1}}
	}

	process, err := machine.StartProcess(&exec.Cmd{Args: []string{"labctl", wire.SandboxArg}, Dir: "/", SysProcAttr: attr})
	if err != nil {
		return nil, explain(fmt.Errorf("making namespaces: %w", err))
	}
	if !plan.SingleID {
		err = ids.grant(process.PID())
	}
	if err == nil {
		encoded, _ := json.Marshal(plan)
		_, err = process.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), encoded...))
	}
	if err == nil {
		err = process.AwaitReady(ctx)
	}
	if err != nil {
		process.Stop(0)
		return nil, explain(err)
	}
	return node{process}, nil
}

// node is a running sandbox. Its agent is process 1, so when that ends the kernel ends all the rest,
// and the mounts go with their namespace.
type node struct{ *machine.Process }

func (node) Origin() string { return "sandbox" }

func (n node) Close() error {
	n.Stop(0)
	return nil
}

// explain adds the likely cause of a failed start, and its cure.
func explain(err error) error {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
		return strings.TrimSpace(string(value))
	}
	text := err.Error()
	denied := strings.Contains(text, unix.EPERM.Error()) || strings.Contains(text, unix.EACCES.Error())
	var cure string
	switch {
	case strings.Contains(text, "sudo "):
		return err // it names its own cure
	case denied && os.Geteuid() != 0 && setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
		cure = "AppArmor restricts user namespaces, as on Ubuntu 24.04: run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
	case denied && setting("kernel.unprivileged_userns_clone") == "0":
		cure = "user namespaces are off: run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case setting("user.max_user_namespaces") == "0":
		cure = "user namespaces are off: run `sudo sysctl user.max_user_namespaces=15000`"
	case strings.Contains(text, unix.ENOSYS.Error()):
		cure = "the sandbox needs Linux 5.12 or later"
	case denied:
		cure = "namespaces are not allowed here, as is usual inside a container: run it with --privileged, or, as root in a grading container, use --runtime chroot"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, cure)
}
