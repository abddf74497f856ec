package agent

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// Overlay is the two layers of a node's root: an image, and all that the node has written. Knowing them
// spares a mark the image's tens of thousands of files.
type Overlay struct{ image, written descriptor }

// OpenOverlay opens the layers' folders, which must be done before the overlay covers them.
func OpenOverlay(image, written string) (*Overlay, error) {
	lower, noImage := openAt(unix.AT_FDCWD, image, unix.O_DIRECTORY)
	upper, noDisk := openAt(unix.AT_FDCWD, written, unix.O_DIRECTORY)
	return &Overlay{lower, upper}, errors.Join(noImage, noDisk)
}

// untouched reports whether a path of the node is still the image's, with all that is under it. The
// kernel copies a folder up before anything in it changes. With no overlay, that is never known.
func (o *Overlay) untouched(path string) bool {
	var copied unix.Stat_t
	return o != nil && unix.Fstatat(int(o.written), path[1:], &copied, unix.AT_SYMLINK_NOFOLLOW) == unix.ENOENT
}

// ContainerRoot is an overlay that a container engine made. Its layers are out of reach, so a mark must
// look at every file of the image. But a comparison with the mark can pass over the folders that are untouched.
type ContainerRoot struct {
	device uint64
	made   int64 // in nanoseconds since 1970
}

// FindContainerRoot returns nil unless the root is the kernel's overlay, and tells when it was made.
func FindContainerRoot() *ContainerRoot {
	var system unix.Statfs_t
	var info unix.Statx_t
	if unix.Statfs("/", &system) != nil || system.Type != unix.OVERLAYFS_SUPER_MAGIC ||
		unix.Statx(unix.AT_FDCWD, "/", 0, unix.STATX_BTIME, &info) != nil || info.Mask&unix.STATX_BTIME == 0 {
		return nil
	}
	return &ContainerRoot{unix.Mkdev(info.Dev_major, info.Dev_minor), time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)).UnixNano()}
}

// isMountedOver reports whether a file may be of another file system than the root.
func (r *ContainerRoot) isMountedOver(info *unix.Stat_t) bool {
	return r != nil && info.Dev != r.device
}

// untouched reports whether a marked folder is still the image's, with all that is under it. One that has been
// copied up has a single link, and is younger than the root.
func (r *ContainerRoot) untouched(folder markedFile) bool {
	var info unix.Stat_t
	return r != nil && folder.Kind == wire.Directory && !folder.holdsMount && folder.touched < r.made &&
		unix.Lstat(folder.Path, &info) == nil && info.Ctim.Nano() == folder.touched && info.Dev == r.device && info.Nlink > 1
}
