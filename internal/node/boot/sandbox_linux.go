package boot

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/wire"
)

// Capabilities are what building the node, and then being its agent, takes.
var Capabilities = []uintptr{
	unix.CAP_AUDIT_WRITE, unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_FSETID,
	unix.CAP_KILL, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW, unix.CAP_SYS_BOOT, unix.CAP_SETFCAP, unix.CAP_SETGID, unix.CAP_SETPCAP,
	unix.CAP_SETUID, unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SYS_PTRACE, unix.CAP_SYS_RESOURCE, unix.CAP_SYS_TIME,
}

// Plan is the first thing that a sandbox's first process reads. Its arrival says that the ids are mapped.
type Plan struct {
	Name        string
	Limits      wire.Limits
	Network     bool
	Mounts      []string          // paths of the host, to be read-only at the same paths
	Programs    map[string]string // the host's file behind each program that the node borrows
	Commands    []string          // those of them that PATH offers
	AllPrograms bool              // the host's other programs show too
	SingleID    bool
	Image       string // the folder of an unpacked image, which takes the place of the host's programs
	Path        string // the PATH that the image asks for
	Server      bool
}

// Sandbox is the first process of new namespaces.
func Sandbox([]string) int {
	if os.Getpid() != 1 {
		fmt.Fprintln(os.Stderr, "labctl: a sandbox starts only as the first process of its namespaces")
		return 2
	}
	return agent.Main(sandbox)
}

func sandbox() (agent.Machine, error) {
	plan, err := readPlan()
	machine := agent.Machine{Path: Path, SingleID: plan.SingleID, OwnUsers: true, OwnDisk: true, Server: plan.Server}
	if err == nil && plan.Network {
		machine.Tunnel, err = agent.OpenTunnel()
	}
	if err == nil {
		machine.Overlay, err = build(plan)
	}
	if err == nil && plan.Image != "" {
		machine.Path = cmp.Or(plan.Path, SystemPath)
		agent.AllowPing()
		err = errors.Join(nameMachine(plan.Name), probeSelf())
	}
	if err == nil && plan.Server {
		err = mountCgroup()
	}
	if err == nil {
		machine.Proc, err = os.OpenRoot("/proc")
	}
	return machine, err
}

func readPlan() (plan Plan, err error) {
	var size [4]byte
	if _, err := io.ReadFull(os.Stdin, size[:]); err != nil {
		return plan, err
	}
	encoded := make([]byte, binary.BigEndian.Uint32(size[:]))
	if _, err := io.ReadFull(os.Stdin, encoded); err != nil {
		return plan, err
	}
	return plan, json.Unmarshal(encoded, &plan)
}

// newRoot is where the node is put together. The mount hides the host's folder in this namespace only.
const newRoot = "/tmp"

// build makes the node's files, and enters them. It returns their layers, if they have an image.
func build(plan Plan) (layers *agent.Overlay, err error) {
	syscall.Umask(0o022)
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("making mounts private: %w", err)
	}
	// Open the host's paths while this process is still the host's user: they may lie under a private folder.
	base, borrowed, links, err := borrow(plan)
	if err != nil {
		return nil, err
	}
	self, err := borrowSelf(plan.SingleID)
	if err == nil && !plan.SingleID {
		err = becomeRoot()
	}
	if err != nil {
		return nil, err
	}

	// One file system holds all that the node can write, so its size is the disk limit.
	options := fmt.Sprintf("mode=755,size=%d,nr_inodes=%d", plan.Limits.Disk, plan.Limits.Disk/4096+1024)
	if err := unix.Mount("node", newRoot, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return nil, fmt.Errorf("mounting the node's disk: %w", err)
	}
	var own []mount
	if plan.Image != "" {
		layers, err = layOverlay(base)
	} else {
		own, err = laySkeleton(plan, base, links)
	}
	if err != nil {
		return nil, err
	}
	for _, m := range append(borrowed, own...) {
		if err := m.attach(); err != nil {
			return nil, err
		}
	}
	if err := self(); err != nil {
		return nil, err
	}
	return layers, enter(plan)
}

func becomeRoot() error {
	if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(0), syscall.Setuid(0)); err != nil {
		return fmt.Errorf("becoming the node's root: %w", err)
	}
	return nil
}

// enter adds the kernel's file systems, and leaves the host's root behind.
func enter(plan Plan) error {
	const safe = unix.MS_NOSUID | unix.MS_NOEXEC
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"mounting /proc", func() error { return unix.Mount("proc", newRoot+"/proc", "proc", safe|unix.MS_NODEV, "") }},
		{"mounting /dev/pts", func() error {
			return unix.Mount("devpts", newRoot+"/dev/pts", "devpts", safe, "newinstance,ptmxmode=666,mode=620,max=64")
		}},
		{"mounting /sys", func() error {
			if !plan.Server {
				return nil
			}
			return unix.Mount("sysfs", newRoot+"/sys", "sysfs", safe|unix.MS_NODEV|unix.MS_RDONLY, "")
		}},
		// In a namespace of its own a learner could mount a disk with no limit. A server's agent needs one,
		// and forbids them to its children by seccomp.
		{"forbidding nested namespaces", func() error {
			if plan.Server {
				return nil
			}
			return os.WriteFile(newRoot+"/proc/sys/user/max_user_namespaces", []byte("0"), 0)
		}},
		{"entering the node", func() error { return errors.Join(unix.Chdir(newRoot), unix.PivotRoot(".", ".")) }},
		{"leaving the host", func() error { return errors.Join(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/")) }},
		{"naming the node", func() error { return unix.Sethostname([]byte(plan.Name)) }},
		{"starting loopback", func() error { return agent.InterfaceUp("lo") }},
	} {
		if err := step.do(); err != nil {
			return fmt.Errorf("%s: %w", step.what, err)
		}
	}
	return nil
}
