package agent

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// script is a list of system calls for a forked child to make.
//
// A server's /proc can be mounted only from within its process namespace, with a capability that no
// program of the node may hold. Running labctl there would not do: a build with cgo loads the node's
// libc, which root may have replaced. So the child does the work between fork and exec, where no Go
// code may run but bare system calls.
type script struct {
	calls []call
	kept  []unsafe.Pointer // what the calls' arguments point to
}

type call struct {
	what     string
	optional bool // its failure is ignored
	number   uintptr
	args     [5]uintptr
}

func (s *script) add(what string, number uintptr, args ...uintptr) *call {
	next := call{what: what, number: number}
	copy(next.args[:], args)
	s.calls = append(s.calls, next)
	return &s.calls[len(s.calls)-1]
}

// address keeps a value on the heap for as long as the script, and returns where it is.
func (s *script) address(p unsafe.Pointer) uintptr {
	s.kept = append(s.kept, p)
	return uintptr(p)
}

func (s *script) text(text string) uintptr {
	return s.address(unsafe.Pointer(&append([]byte(text), 0)[0]))
}

func (s *script) list(texts ...string) uintptr {
	addresses := make([]uintptr, len(texts)+1)
	for i, text := range texts {
		addresses[i] = s.text(text)
	}
	return s.address(unsafe.Pointer(&addresses[0]))
}

func (s *script) mount(source, target, kind string, flags uintptr) *call {
	return s.add("mounting "+target, unix.SYS_MOUNT, s.text(source), s.text(target), s.text(kind), flags, 0)
}

// run forks from this thread, and returns once the child has made every call, or one has been an exec.
// A child that does not exec sleeps until it is killed.
func (c *children) run(s *script, flags uintptr) (child, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return child{}, err
	}
	reports := os.NewFile(uintptr(pipe[0]), "pipe")
	defer reports.Close()
	// A signal handler of Go's must not run in the child.
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	process, err := c.adopt(func() (int, error) {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before)
		pid, errno := forkAndCall(flags, s.calls, uintptr(pipe[1]), new([2]uint32))
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
		if errno != 0 {
			return 0, errno
		}
		return int(pid), nil
	})
	runtime.KeepAlive(s)
	_ = unix.Close(pipe[1])
	if err != nil {
		return child{}, fmt.Errorf("forking: %w", err)
	}
	if report, _ := io.ReadAll(reports); len(report) == 8 {
		failed, errno := binary.NativeEndian.Uint32(report), binary.NativeEndian.Uint32(report[4:])
		return child{}, fmt.Errorf("%s: %w", s.calls[failed].what, unix.Errno(errno))
	}
	return process, nil
}

// forkAndCall returns only in the parent. It must not grow its stack, allocate, or be preempted.
//
//go:nosplit
//go:norace
//go:nocheckptr
func forkAndCall(flags uintptr, calls []call, reports uintptr, report *[2]uint32) (uintptr, syscall.Errno) {
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, flags|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if pid != 0 || errno != 0 {
		return pid, errno
	}
	for i := range calls {
		c := &calls[i]
		_, _, errno = syscall.RawSyscall6(c.number, c.args[0], c.args[1], c.args[2], c.args[3], c.args[4], 0)
		if errno != 0 && !c.optional {
			report[0], report[1] = uint32(i), uint32(errno)
			_, _, _ = syscall.RawSyscall6(unix.SYS_WRITE, reports, uintptr(unsafe.Pointer(report)), 8, 0, 0, 0)
			_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 1, 0, 0, 0, 0, 0)
		}
	}
	_, _, _ = syscall.RawSyscall6(unix.SYS_CLOSE_RANGE, 0, 1<<32-1, 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_CLOSE, reports, 0, 0, 0, 0, 0) // before Linux 5.9
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_PPOLL, 0, 0, 0, 0, 0, 0)
	}
}
