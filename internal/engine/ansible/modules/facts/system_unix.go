//go:build linux || darwin

package facts

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"labctl/internal/engine/ansible/modules/kit"
)

func uname() (system, node, release, version, machine string) {
	var u unix.Utsname
	_ = unix.Uname(&u)
	text := unix.ByteSliceToString
	node = text(u.Nodename[:])
	// A chroot has no /proc, and no name of its own in the kernel.
	if unix.Access("/proc/self", 0) != nil {
		if own, _ := os.ReadFile("/etc/hostname"); len(own) > 0 {
			node = strings.TrimSpace(string(own))
		}
	}
	return text(u.Sysname[:]), node, text(u.Release[:]), text(u.Version[:]), text(u.Machine[:])
}

func usage(path string) kit.Result {
	var s unix.Statfs_t
	if unix.Statfs(path, &s) != nil {
		return nil
	}
	size := uint64(s.Bsize)
	return kit.Result{
		"size_total": s.Blocks * size, "size_available": s.Bavail * size, "block_size": size,
		"block_total": s.Blocks, "block_available": s.Bavail, "block_used": s.Blocks - s.Bavail,
		"inode_total": s.Files, "inode_available": s.Ffree, "inode_used": s.Files - s.Ffree,
	}
}
