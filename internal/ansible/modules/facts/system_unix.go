//go:build linux || darwin

package facts

import (
	"golang.org/x/sys/unix"

	"labctl/internal/ansible/modules/kit"
)

func uname() (system, node, release, version, machine string) {
	var u unix.Utsname
	_ = unix.Uname(&u)
	text := unix.ByteSliceToString
	return text(u.Sysname[:]), text(u.Nodename[:]), text(u.Release[:]), text(u.Version[:]), text(u.Machine[:])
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
