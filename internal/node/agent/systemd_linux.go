package agent

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"labctl/internal/node/cgroup"
)

const (
	// systemCgroup is the part of the node's cgroup that is systemd's, as the agent sees it.
	systemCgroup = cgroup.Mount + "/system"
	bootIDFile   = "/run/labctl/boot-id"
	emptyFile    = "/run/labctl/empty" // root may have replaced /dev/null, but /run is new at each boot
	notifySocket = "/run/labctl/notify"
)

// serverCapabilities are what root may do on a server, beyond any node: run a firewall, sshd and reboot.
// In a process namespace, a reboot ends only that namespace.
var serverCapabilities = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_SYS_BOOT, unix.CAP_SYS_CHROOT}

// hostnameNamespace returns a UTS namespace in which root can set the host name without CAP_SYS_ADMIN.
// It belongs to a user namespace that root made, and the kernel gives a user every capability in those.
// Call it only while the node has no processes: the child that holds it open can be traced.
func (a *agent) hostnameNamespace() (*os.File, error) {
	var s script
	s.add("opening the namespace to the agent", unix.SYS_PRCTL, unix.PR_SET_DUMPABLE, 1)
	holder, err := a.children.run(&s, unix.CLONE_NEWUSER|unix.CLONE_NEWUTS)
	if err != nil {
		return nil, fmt.Errorf("making a user namespace: %w", err)
	}
	namespace, err := os.Open("/proc/" + strconv.Itoa(holder.pid) + "/ns/uts")
	_ = unix.Kill(holder.pid, unix.SIGKILL)
	<-holder.ended
	return namespace, err
}

// startInit starts the first process of this thread's new process namespace: systemd, or for a server that
// is switched off a process that only sleeps. It leaves the thread as confined as that process.
func (a *agent) startInit(off bool) (child, error) {
	seccomp, err := serverFilter()
	if err == nil {
		err = errors.Join(cgroup.Remove(systemCgroup), os.Mkdir(systemCgroup, 0o755), dropCapabilities(serverCapabilities...))
	}
	if err != nil {
		return child{}, err
	}
	members, err := os.OpenFile(systemCgroup+"/cgroup.procs", os.O_WRONLY, 0)
	if err != nil {
		return child{}, err
	}
	defer members.Close()

	var s script
	s.add("joining the cgroup", unix.SYS_WRITE, members.Fd(), s.text("0"), 1)
	s.add("making a cgroup namespace", unix.SYS_UNSHARE, unix.CLONE_NEWCGROUP)
	s.mountKernelFiles()
	s.add("starting a session", unix.SYS_SETSID)
	for fd := range uintptr(3) {
		s.add("closing the agent's connection", unix.SYS_DUP3, a.server.null.Fd(), fd, 0)
	}
	s.add("filtering system calls", unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, s.address(unsafe.Pointer(seccomp)))
	if !off {
		// systemd unblocks signals itself. If root has removed it, the server stays off.
		env := s.list("container=labctl", "NOTIFY_SOCKET="+notifySocket)
		s.add("starting systemd", unix.SYS_EXECVE, s.text("/sbin/init"), s.list("/sbin/init"), env).optional = true
	}
	first, err := a.children.run(&s, 0)
	if err != nil {
		return child{}, err
	}
	a.bound(first.pid)
	return first, install(seccomp)
}

// mountKernelFiles covers the agent's /proc and /sys with the server's own. On Docker the node's root is
// the host's, so what it could change or learn of the host through them is shut, as Docker shuts it.
func (s *script) mountKernelFiles() {
	const (
		safe     = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
		remount  = unix.MS_BIND | unix.MS_REMOUNT | safe
		readOnly = unix.MS_RDONLY
	)
	present := func(path string) bool { return unix.Access(path, unix.F_OK) == nil }
	bind := func(path string, flags uintptr) {
		if present(path) {
			s.mount(path, path, "", unix.MS_BIND)
			s.mount("", path, "", remount|flags)
		}
	}
	s.mount("proc", "/proc", "proc", safe)
	s.mount("sysfs", "/sys", "sysfs", safe|readOnly)
	s.mount("cgroup2", cgroup.Mount, "cgroup2", safe)
	for _, path := range []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/bus", "/proc/fs", "/proc/irq", "/proc/mtrr", "/proc/dynamic_debug"} {
		bind(path, readOnly)
	}
	bind("/proc/sys/net", 0) // these belong to the server's own network namespace
	s.mount(bootIDFile, "/proc/sys/kernel/random/boot_id", "", unix.MS_BIND)
	for _, path := range []string{"/proc/kcore", "/proc/keys", "/proc/latency_stats", "/proc/sched_debug", "/proc/timer_list", "/proc/timer_stats"} {
		if present(path) {
			s.mount(emptyFile, path, "", unix.MS_BIND)
		}
	}
	for _, path := range []string{"/proc/acpi", "/proc/asound", "/proc/scsi", "/sys/firmware", "/sys/devices/virtual/powercap"} {
		if present(path) {
			s.mount("tmpfs", path, "tmpfs", safe|readOnly)
		}
	}
}
