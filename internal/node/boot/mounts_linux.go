package boot

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// mount is a copy of part of the file tree, not yet attached anywhere.
type mount struct {
	fd int
	at string // in the node
}

const readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID

func cloneTree(source, at string, attributes uint64) (mount, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil && attributes != 0 {
		err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	if err != nil {
		return mount{}, fmt.Errorf("borrowing %s: %w", source, err)
	}
	return mount{fd, at}, nil
}

func (m mount) attach() error {
	target := newRoot + m.at
	var info unix.Stat_t
	err := unix.Fstat(m.fd, &info)
	if _, absent := os.Lstat(target); err == nil && absent != nil {
		if info.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = os.MkdirAll(target, 0o755)
		} else {
			err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
		}
	}
	if err == nil {
		err = unix.MoveMount(m.fd, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return fmt.Errorf("mounting %s: %w", m.at, err)
	}
	return unix.Close(m.fd)
}

// borrow clones the mounts that the node takes from the host: its base, which is an image or /usr, and
// then harmless devices and the rest. Where /bin and its like are links into /usr, it returns those links.
func borrow(plan Plan) (base mount, others []mount, links map[string]string, err error) {
	paths := []string{cmp.Or(plan.Image, "/usr"), "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	links = map[string]string{}
	if plan.Image == "" {
		wanted := []string{"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ld.so.cache"}
		if plan.AllPrograms {
			wanted = append(wanted, "/etc/alternatives") // many of Debian's programs are links through it
		}
		for _, path := range wanted {
			if target, err := os.Readlink(path); err == nil {
				links[path] = target
			} else if errors.Is(err, unix.EINVAL) {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range append(paths, plan.Mounts...) {
		m, err := cloneTree(path, path, readOnly)
		if err != nil {
			return mount{}, nil, nil, err
		}
		others = append(others, m)
	}
	return others[0], others[1:], links, nil
}

// borrowSelf returns the function that puts the running binary into the node.
func borrowSelf(singleID bool) (func() error, error) {
	const self = "/proc/self/exe"
	running, err := os.Stat(self)
	if err != nil {
		return nil, err
	}
	path, _ := os.Readlink(self)
	if named, err := os.Stat(path); err == nil && os.SameFile(running, named) && (singleID || running.Mode()&0o005 == 0o005) {
		if m, err := cloneTree(path, wire.Binary, readOnly); err == nil {
			return m.attach, nil
		}
	}
	// It has been replaced since it started, or other users may not run it: the node gets a copy.
	source, err := os.Open(self)
	return func() error {
		defer source.Close()
		const dir = newRoot + wire.OwnDir + "/copy"
		if err := errors.Join(os.Mkdir(dir, 0o755), unix.Mount("labctl", dir, "tmpfs", unix.MS_NOSUID, "mode=755")); err != nil {
			return err
		}
		copied, err := os.OpenFile(dir+"/labctl", os.O_WRONLY|os.O_CREATE, 0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(copied, source)
		return errors.Join(err, copied.Close(), os.Symlink("copy/labctl", newRoot+wire.Binary),
			unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_set: readOnly}))
	}, err
}
