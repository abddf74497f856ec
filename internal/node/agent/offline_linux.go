package agent

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// forbidSockets leaves this thread, and every child forked from it, only Unix sockets. It stands in for
// a network namespace where none can be had.
func forbidSockets() error {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("cannot cut off the network on %s", runtime.GOARCH)
	}
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAbove = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		answer  = unix.BPF_RET | unix.BPF_K

		numberAt, architectureAt, firstArgumentAt = 0, 4, 16
		otherABI                                  = 0x4000_0000 // x32 numbers its calls from here
	)
	// A jump counts the instructions that it passes over.
	program := []unix.SockFilter{
		{Code: load, K: architectureAt},
		{Code: ifEqual, K: architecture, Jf: 7},
		{Code: load, K: numberAt},
		{Code: ifAbove, K: otherABI, Jt: 5},
		{Code: ifEqual, K: unix.SYS_IO_URING_SETUP, Jt: 4}, // a ring can open sockets too
		{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 2},
		{Code: load, K: firstArgumentAt},
		{Code: ifEqual, K: unix.AF_UNIX, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENETUNREACH)},
	}
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return fmt.Errorf("cutting off the network with seccomp: %w", errno)
	}
	return nil
}
