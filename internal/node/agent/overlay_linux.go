package agent

import (
	"errors"

	"golang.org/x/sys/unix"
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
