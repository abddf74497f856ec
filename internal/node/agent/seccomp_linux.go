package agent

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	bpfLoad    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	bpfIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	bpfIfAbove = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
	bpfIfAny   = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
	bpfAnswer  = unix.BPF_RET | unix.BPF_K

	// The offsets in the kernel's description of a system call.
	numberAt, architectureAt, firstArgumentAt = 0, 4, 16
)

// filter is a seccomp program. A jump counts the instructions that it passes over.
type filter []unix.SockFilter

func refusal(errno unix.Errno) unix.SockFilter {
	return unix.SockFilter{Code: bpfAnswer, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// newFilter starts a program that refuses calls of any other architecture, whose numbers differ.
func newFilter(errno unix.Errno) (filter, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("cannot filter system calls on %s", runtime.GOARCH)
	}
	const x32 = 0x4000_0000 // it numbers its calls from here
	return filter{
		{Code: bpfLoad, K: architectureAt}, {Code: bpfIfEqual, K: architecture, Jt: 1}, refusal(errno),
		{Code: bpfLoad, K: numberAt}, {Code: bpfIfAbove, K: x32, Jf: 1}, refusal(errno),
	}, nil
}

func (f filter) refuse(errno unix.Errno, calls ...uint32) filter {
	for _, number := range calls {
		f = append(f, unix.SockFilter{Code: bpfIfEqual, K: number, Jf: 1}, refusal(errno))
	}
	return f
}

// end judges one more call by its first argument, and allows all others. The test refuses by passing
// over no instruction, and allows by passing over one.
func (f filter) end(errno unix.Errno, number uint32, test unix.SockFilter) *unix.SockFprog {
	f = append(f, unix.SockFilter{Code: bpfIfEqual, K: number, Jf: 3}, unix.SockFilter{Code: bpfLoad, K: firstArgumentAt}, test,
		refusal(errno), unix.SockFilter{Code: bpfAnswer, K: unix.SECCOMP_RET_ALLOW})
	return &unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
}

// install binds this thread, and every child forked from it.
func install(program *unix.SockFprog) error {
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		return fmt.Errorf("filtering system calls with seccomp: %w", errno)
	}
	return nil
}

// forbidSockets leaves this thread only Unix sockets. It stands in for a network namespace where none can be had.
func forbidSockets() error {
	f, err := newFilter(unix.ENETUNREACH)
	if err != nil {
		return err
	}
	f = f.refuse(unix.ENETUNREACH, unix.SYS_IO_URING_SETUP) // a ring can open sockets too
	return install(f.end(unix.ENETUNREACH, unix.SYS_SOCKET, unix.SockFilter{Code: bpfIfEqual, K: unix.AF_UNIX, Jt: 1}))
}

// serverFilter refuses what Docker refuses an ordinary container and allows a server's, for the agent's
// sake. Above all root gets no namespace of its own, in which it would have every capability again.
func serverFilter() (*unix.SockFprog, error) {
	f, err := newFilter(unix.EPERM)
	if err != nil {
		return nil, err
	}
	f = f.refuse(unix.EPERM, unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_FANOTIFY_INIT,
		unix.SYS_SYSLOG, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD, unix.SYS_QUOTACTL)
	f = f.refuse(unix.ENOSYS, unix.SYS_CLONE3) // its flags cannot be seen; libc then falls back on clone
	const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWCGROUP
	return f.end(unix.EPERM, unix.SYS_CLONE, unix.SockFilter{Code: bpfIfAny, K: namespaces, Jf: 1}), nil
}
