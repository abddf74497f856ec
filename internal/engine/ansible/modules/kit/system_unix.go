//go:build linux || darwin

package kit

import (
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// CanManage is whether modules can act on this kind of machine.
const CanManage = true

func killAsGroup(cmd *exec.Cmd) {
	Detach(cmd)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// Detach gives a program a session of its own, away from the terminal and its signals.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

//nolint:unconvert // the fields' types differ between systems
func inspect(path string, follow bool) (Info, error) {
	call := unix.Lstat
	if follow {
		call = unix.Stat
	}
	var s unix.Stat_t
	if err := call(path, &s); err != nil {
		return Info{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return Info{
		Kind: Kind(s.Mode & unix.S_IFMT), Mode: uint32(s.Mode) & 0o7777, UID: int(s.Uid), GID: int(s.Gid),
		Size: s.Size, Links: int(s.Nlink), Inode: s.Ino, Device: uint64(s.Dev), DeviceType: uint64(s.Rdev),
		Blocks: s.Blocks, BlockSize: int64(s.Blksize),
		Accessed: time.Unix(s.Atim.Unix()), Modified: time.Unix(s.Mtim.Unix()), Changed: time.Unix(s.Ctim.Unix()),
	}, nil
}

// Permits reports whether the account may read (4), write (2) or execute (1) a path.
func Permits(path string, access uint32) bool { return unix.Access(path, access) == nil }

// IsReadOnly reports whether a path is on a file system that is mounted read-only.
func IsReadOnly(path string) bool {
	const readOnly = 1 // ST_RDONLY on Linux, MNT_RDONLY on macOS
	var info unix.Statfs_t
	return unix.Statfs(path, &info) == nil && info.Flags&readOnly != 0
}

// TouchNow sets both times of a file to the present, which needs only the right to write it.
func TouchNow(path string) error {
	if err := unix.Utimes(path, nil); err != nil {
		return &fs.PathError{Op: "utimes", Path: path, Err: err}
	}
	return nil
}
