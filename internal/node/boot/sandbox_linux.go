package boot

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/wire"
)

// Capabilities are what building the node, and then being its agent, takes.
var Capabilities = []uintptr{
	unix.CAP_AUDIT_WRITE, unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_FSETID,
	unix.CAP_KILL, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SETFCAP, unix.CAP_SETGID, unix.CAP_SETPCAP,
	unix.CAP_SETUID, unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SYS_PTRACE, unix.CAP_SYS_RESOURCE,
}

// Plan is the first thing that a sandbox's first process reads. Its arrival says that the ids are mapped.
type Plan struct {
	Name     string
	Limits   wire.Limits
	Network  bool
	Mounts   []string // paths of the host, to be read-only at the same paths
	Programs []string // the host's commands that the node's PATH offers
	SingleID bool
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
	var tunnel int
	if err == nil && plan.Network {
		tunnel, err = agent.OpenTunnel()
	}
	if err == nil {
		err = build(plan)
	}
	if err != nil {
		return agent.Machine{}, err
	}
	proc, err := os.OpenRoot("/proc")
	return agent.Machine{Path: Path, Proc: proc, SingleID: plan.SingleID, OwnUsers: true, OwnDisk: true, Tunnel: tunnel}, err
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

func build(plan Plan) error {
	syscall.Umask(0o022)
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	// Open the host's paths while this process is still the host's user: they may lie under a private folder.
	borrowed, links, err := borrow(plan)
	if err != nil {
		return err
	}
	self, err := borrowSelf(plan.SingleID)
	if err != nil {
		return err
	}
	if !plan.SingleID {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(0), syscall.Setuid(0)); err != nil {
			return fmt.Errorf("becoming the node's root: %w", err)
		}
	}

	// One file system holds all that the node can write, so its size is the disk limit.
	options := fmt.Sprintf("mode=755,size=%d,nr_inodes=%d", plan.Limits.Disk, plan.Limits.Disk/4096+1024)
	if err := unix.Mount("node", newRoot, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return fmt.Errorf("mounting the node's disk: %w", err)
	}
	if err := Skeleton(newRoot, plan.Name, plan.Programs); err != nil {
		return err
	}
	for link, target := range links {
		if err := os.Symlink(target, newRoot+link); err != nil {
			return err
		}
	}
	var own []mount
	for _, dir := range agent.OwnUnderUsr {
		if _, err := os.Stat(dir); err == nil {
			m, err := cloneTree(newRoot+dir, dir, 0)
			if err != nil {
				return err
			}
			own = append(own, m)
		}
	}
	// /usr comes first, then the node's own folders within it, then what may lie within those.
	for _, m := range append(append(borrowed[:1:1], own...), borrowed[1:]...) {
		if err := m.attach(); err != nil {
			return err
		}
	}
	if err := self(); err != nil {
		return err
	}
	return enter(plan.Name)
}

// enter adds the kernel's file systems, and leaves the host's root behind.
func enter(hostname string) error {
	const safe = unix.MS_NOSUID | unix.MS_NOEXEC
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"mounting /proc", func() error { return unix.Mount("proc", newRoot+"/proc", "proc", safe|unix.MS_NODEV, "") }},
		{"mounting /dev/pts", func() error {
			return unix.Mount("devpts", newRoot+"/dev/pts", "devpts", safe, "newinstance,ptmxmode=666,mode=620,max=64")
		}},
		// In a namespace of its own a learner could mount a disk with no limit.
		{"forbidding nested namespaces", func() error { return os.WriteFile(newRoot+"/proc/sys/user/max_user_namespaces", []byte("0"), 0) }},
		{"entering the node", func() error { return errors.Join(unix.Chdir(newRoot), unix.PivotRoot(".", ".")) }},
		{"leaving the host", func() error { return errors.Join(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/")) }},
		{"naming the node", func() error { return unix.Sethostname([]byte(hostname)) }},
		{"starting loopback", func() error { return agent.InterfaceUp("lo") }},
	} {
		if err := step.do(); err != nil {
			return fmt.Errorf("%s: %w", step.what, err)
		}
	}
	return nil
}

// mount is a copy of part of the file tree, not yet attached anywhere.
type mount struct {
	fd int
	at string // in the node
}

const readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID

func cloneTree(source, at string, attributes uint64) (mount, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil && attributes != 0 {
		err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	if err != nil {
		return mount{}, fmt.Errorf("borrowing %s: %w", source, err)
	}
	return mount{fd, at}, nil
}

func (m mount) attach() error {
	target := newRoot + m.at
	var info unix.Stat_t
	err := unix.Fstat(m.fd, &info)
	if _, absent := os.Lstat(target); err == nil && absent != nil {
		if info.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = os.MkdirAll(target, 0o755)
		} else {
			err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
		}
	}
	if err == nil {
		err = unix.MoveMount(m.fd, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return fmt.Errorf("mounting %s: %w", m.at, err)
	}
	return unix.Close(m.fd)
}

// borrow clones the mounts of the host's programs and harmless devices, /usr first. Where /bin and its like
// are links into /usr, it returns those links instead.
func borrow(plan Plan) (mounts []mount, links map[string]string, err error) {
	paths := []string{"/usr", "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	links = map[string]string{}
	// Debian's awk and others are links through /etc/alternatives.
	for _, path := range []string{"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"} {
		if target, err := os.Readlink(path); err == nil {
			links[path] = target
		} else if errors.Is(err, unix.EINVAL) {
			paths = append(paths, path)
		}
	}
	for _, path := range append(paths, plan.Mounts...) {
		m, err := cloneTree(path, path, readOnly)
		if err != nil {
			return nil, nil, err
		}
		mounts = append(mounts, m)
	}
	return mounts, links, nil
}

// borrowSelf returns the function that puts the running binary into the node.
func borrowSelf(singleID bool) (func() error, error) {
	const self = "/proc/self/exe"
	running, err := os.Stat(self)
	if err != nil {
		return nil, err
	}
	path, _ := os.Readlink(self)
	if named, err := os.Stat(path); err == nil && os.SameFile(running, named) && (singleID || running.Mode()&0o005 == 0o005) {
		if m, err := cloneTree(path, wire.Binary, readOnly); err == nil {
			return m.attach, nil
		}
	}
	// It has been replaced since it started, or other users may not run it: the node gets a copy.
	source, err := os.Open(self)
	return func() error {
		defer source.Close()
		const dir = newRoot + wire.OwnDir + "/copy"
		if err := errors.Join(os.Mkdir(dir, 0o755), unix.Mount("labctl", dir, "tmpfs", unix.MS_NOSUID, "mode=755")); err != nil {
			return err
		}
		copied, err := os.OpenFile(dir+"/labctl", os.O_WRONLY|os.O_CREATE, 0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(copied, source)
		return errors.Join(err, copied.Close(), os.Symlink("copy/labctl", newRoot+wire.Binary),
			unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_set: readOnly}))
	}, err
}
