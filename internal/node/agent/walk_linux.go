package agent

import "golang.org/x/sys/unix"

// OwnUnderUsr are the folders that stay writable when /usr is not.
var OwnUnderUsr = []string{"/usr/local", "/usr/share", "/usr/src"}

// walk visits every path that the node can write to, except those that it is to skip, and what is under them.
func walk(skip func(path string) bool, visit func(path string, info *unix.Stat_t)) {
	var descend func(dir string, device uint64)
	descend = func(dir string, device uint64) {
		folder, err := openAt(unix.AT_FDCWD, dir+"/", unix.O_DIRECTORY)
		if err != nil {
			return
		}
		defer folder.close()
		for _, name := range folder.names() {
			path := dir + "/" + name
			var info unix.Stat_t
			if skip(path) || unix.Fstatat(int(folder), name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
				continue
			}
			if info.Dev != device && readOnly(path) {
				if path == "/usr" {
					// The sandbox lays the node's own folders over the host's /usr.
					for _, own := range OwnUnderUsr {
						descend(own, device)
					}
				}
				continue
			}
			visit(path, &info)
			if info.Mode&unix.S_IFMT == unix.S_IFDIR {
				descend(path, info.Dev)
			}
		}
	}
	var root unix.Stat_t
	if unix.Stat("/", &root) == nil {
		descend("", root.Dev)
	}
}

func readOnly(path string) bool {
	var info unix.Statfs_t
	return unix.Statfs(path, &info) == nil && info.Flags&unix.ST_RDONLY != 0
}
