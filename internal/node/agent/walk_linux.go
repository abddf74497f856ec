package agent

import (
	"slices"

	"golang.org/x/sys/unix"
)

// OwnUnderUsr are the folders that stay writable when /usr is not.
var OwnUnderUsr = []string{"/usr/local", "/usr/src"}

// walk visits every path that the node can write to, except under the skipped folders. It goes into a
// folder only if visit says so.
func walk(skipped []string, visit func(path string, info *unix.Stat_t) (enter bool)) {
	var descend func(dir string, device uint64)
	descend = func(dir string, device uint64) {
		list(unix.AT_FDCWD, dir+"/", func(name string, info *unix.Stat_t) {
			switch path := dir + "/" + name; {
			case slices.Contains(skipped, path):
			case info.Dev != device && readOnly(path):
				if path == "/usr" { // the sandbox lays the node's own folders over the host's
					for _, own := range OwnUnderUsr {
						descend(own, device)
					}
				}
			case visit(path, info) && isFolder(info):
				descend(path, info.Dev)
			}
		})
	}
	var root unix.Stat_t
	if unix.Stat("/", &root) == nil {
		descend("", root.Dev)
	}
}

// list visits what one folder holds, as far as it can be read.
func list(from descriptor, dir string, visit func(name string, info *unix.Stat_t)) {
	folder, err := openAt(from, dir, unix.O_DIRECTORY)
	if err != nil {
		return
	}
	defer folder.close()
	var info unix.Stat_t
	for _, name := range folder.names() {
		if unix.Fstatat(int(folder), name, &info, unix.AT_SYMLINK_NOFOLLOW) == nil {
			visit(name, &info)
		}
	}
}

func isFolder(info *unix.Stat_t) bool { return info.Mode&unix.S_IFMT == unix.S_IFDIR }

func readOnly(path string) bool {
	var info unix.Statfs_t
	return unix.Statfs(path, &info) == nil && info.Flags&unix.ST_RDONLY != 0
}
