package agent

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// descriptor is a file or a folder that is open for reading. The agent reads hundreds of small ones in
// a replay, and an os.File would double the system calls by trying to make each pollable.
type descriptor int

func openAt(dir descriptor, name string, flags int) (descriptor, error) {
	for {
		fd, err := unix.Openat(int(dir), name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC|flags, 0)
		if err == nil {
			return descriptor(fd), nil
		} else if err != unix.EINTR {
			return -1, &os.PathError{Op: "open", Path: name, Err: err}
		}
	}
}

func (d descriptor) close() { _ = unix.Close(int(d)) }

func (d descriptor) Read(into []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(d), into); {
		case err == unix.EINTR:
		case err != nil:
			return 0, err
		case n == 0 && len(into) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// names lists a folder, as far as it can be read.
func (d descriptor) names() (names []string) {
	for entries := make([]byte, 4096); ; {
		n, err := unix.Getdents(int(d), entries)
		if n <= 0 && err != unix.EINTR {
			return names
		}
		_, _, names = unix.ParseDirent(entries[:max(n, 0)], -1, names)
	}
}

// openRegular opens a file, unless it is a pipe, a device or a view of the agent's own process.
func openRegular(name string) (descriptor, error) {
	file, err := openAt(unix.AT_FDCWD, name, 0)
	if err != nil {
		return -1, err
	}
	var info unix.Stat_t
	var system unix.Statfs_t
	if unix.Fstat(int(file), &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG ||
		unix.Fstatfs(int(file), &system) != nil || system.Type == unix.PROC_SUPER_MAGIC {
		file.close()
		return -1, fmt.Errorf("%s is not a regular file", name)
	}
	return file, nil
}

func readRegular(name string, most int64) ([]byte, error) {
	file, err := openRegular(name)
	if err != nil {
		return nil, err
	}
	defer file.close()
	return io.ReadAll(io.LimitReader(file, most))
}
