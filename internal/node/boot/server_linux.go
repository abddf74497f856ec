package boot

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"labctl/internal/node/cgroup"
)

// mountCgroup shows the agent the node's own cgroup, in which it makes systemd's.
func mountCgroup() error {
	if err := unix.Mount("cgroup2", cgroup.Mount, "cgroup2", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mounting the node's cgroup: %w", err)
	}
	// Processes of other namespaces are listed as 0.
	members, err := os.ReadFile(cgroup.Mount + "/cgroup.procs")
	if err == nil && strings.TrimSpace(string(members)) != "1" {
		return errors.New("the engine gave the node no cgroup v2 of its own, which systemd needs; use an engine on a machine with cgroup v2")
	}
	return err
}

// becomeServer makes a container's files those of a machine of its own, as a sandbox's are.
func becomeServer() error {
	if flag, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); flag == 1 {
		return errors.New("the engine sets no-new-privileges on every container, so sudo could not work; take that out of its daemon.json")
	}
	// The engine mounts these, so that a task could not replace them as it does any other file.
	for _, path := range []string{"/etc/hosts", "/etc/hostname", "/etc/resolv.conf"} {
		_ = unix.Unmount(path, unix.MNT_DETACH)
	}
	_ = os.Remove("/.dockerenv")
	// An engine on cgroup v2 has the same cgroup there, read-only, and the kernel mounts no file system straight onto itself.
	if err := unix.Mount("tmpfs", cgroup.Mount, "tmpfs", unix.MS_RDONLY, ""); err != nil {
		return fmt.Errorf("covering the engine's cgroups: %w", err)
	}
	hostname, err := os.Hostname()
	return errors.Join(err, nameMachine(hostname), mountCgroup())
}
