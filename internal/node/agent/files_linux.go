package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

func describe(from descriptor, name string, info *unix.Stat_t) wire.File {
	file := wire.File{
		Path: name, Kind: wire.Special, Mode: info.Mode & 0o7777, UID: int(info.Uid), GID: int(info.Gid),
		Size: info.Size, Modified: info.Mtim.Nano(),
	}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		file.Kind = wire.Regular
	case unix.S_IFDIR:
		file.Kind = wire.Directory
	case unix.S_IFLNK:
		target := make([]byte, unix.PathMax)
		size, _ := unix.Readlinkat(int(from), name, target)
		file.Kind, file.Target = wire.Link, string(target[:max(size, 0)])
	}
	return file
}

func (a *agent) stat(_ *wire.Conn, lookup wire.Lookup) (wire.File, error) {
	look := unix.Lstat
	if lookup.Follow {
		look = unix.Stat
	}
	var info unix.Stat_t
	if look(lookup.Path, &info) != nil {
		return wire.File{Path: lookup.Path, Kind: wire.Absent}, nil
	}
	file := describe(unix.AT_FDCWD, lookup.Path, &info)
	file.Owner, file.Group = readUsers().NameOf(file.UID), readGroups().NameOf(file.GID)
	if file.Kind == wire.Regular && lookup.Read > 0 {
		var err error
		if file.Data, err = readRegular(lookup.Path, lookup.Read); err != nil {
			file.Kind = wire.Special
		}
		file.Cut = file.Size > lookup.Read
	}
	return file, nil
}

func (a *agent) put(_ *wire.Conn, upload wire.Upload) (wire.None, error) {
	var owner *account
	if upload.Owner != "" {
		found, err := a.account(upload.Owner)
		if err != nil {
			return wire.None{}, err
		}
		owner = &found
	}
	root, err := os.OpenRoot(upload.Dir)
	if err != nil {
		return wire.None{}, err
	}
	defer root.Close()
	for _, file := range upload.Files {
		if owner != nil {
			file.UID, file.GID, file.Modified = owner.uid, owner.gid, 0
		}
		if err := lay(root, file, owner == nil); err != nil {
			return wire.None{}, &wire.Fault{Message: fmt.Sprintf("cannot write %s: %v", path.Join(upload.Dir, file.Path), err), Content: a.contentsFault(err)}
		}
	}
	return wire.None{}, nil
}

// contentsFault tells a write that the files themselves, or those in their way, made fail from one that the machine did.
func (a *agent) contentsFault(err error) bool {
	errno, fromKernel := errors.AsType[unix.Errno](err)
	return !fromKernel || // a link that leads out of the folder
		errno == unix.ENOSPC && a.OwnDisk ||
		slices.Contains([]unix.Errno{unix.ENAMETOOLONG, unix.ENOTDIR, unix.ENOENT, unix.ELOOP, unix.EEXIST, unix.EINVAL, unix.EFBIG}, errno)
}

// lay puts one file in place of whatever is at its path. A folder that exists is kept, and unless the
// copy is to be exact, so are its owner and mode.
func lay(root *os.Root, file wire.File, exact bool) error {
	if file.Kind == wire.Directory {
		if info, err := root.Stat(file.Path); err == nil && info.IsDir() {
			if !exact {
				return nil
			}
			return stamp(root, file)
		}
	}
	switch err := root.RemoveAll(file.Path); {
	case errors.Is(err, unix.EBUSY) && file.Kind == wire.Regular: // Docker mounts /etc/hosts and its like
	case errors.Is(err, unix.ENOTDIR) && file.Kind == wire.Absent:
	case err != nil:
		return err
	}
	create := func() error {
		switch file.Kind {
		case wire.Directory:
			return root.Mkdir(file.Path, 0o755)
		case wire.Link:
			return root.Symlink(file.Target, file.Path)
		}
		return root.WriteFile(file.Path, file.Data, 0o600)
	}
	if file.Kind == wire.Absent || file.Kind == wire.Special {
		return nil
	}
	err := create()
	if errors.Is(err, fs.ErrNotExist) {
		parent := wire.File{Path: path.Dir(file.Path), Kind: wire.Directory, Mode: 0o755, UID: file.UID, GID: file.GID}
		if parent.Path != "." && lay(root, parent, false) == nil {
			err = create()
		}
	}
	if err != nil {
		return err
	}
	return stamp(root, file)
}

func stamp(root *os.Root, file wire.File) error {
	if err := root.Lchown(file.Path, file.UID, file.GID); err != nil || file.Kind == wire.Link {
		return err
	}
	// Root.Chmod needs /proc on many kernels, and a chroot has none.
	opened, err := root.OpenFile(file.Path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(opened.Chmod(file.FileMode()), opened.Close()); err != nil || file.Modified == 0 {
		return err
	}
	return root.Chtimes(file.Path, time.Time{}, time.Unix(0, file.Modified))
}
