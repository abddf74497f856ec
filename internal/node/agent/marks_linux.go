package agent

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// unwatched are the folders whose changes say nothing about a node's state.
var unwatched = []string{"/proc", "/sys", "/dev", "/run", wire.OwnDir}

// marks hold the state of every file at chosen moments.
type marks struct {
	mu    sync.Mutex
	named map[string]map[string]markedFile
}

type markedFile struct {
	wire.File
	touched int64 // the inode's change time, which no program can set
	sum     [sha256.Size]byte
}

func (a *agent) mark(_ *wire.Conn, name string) (wire.None, error) {
	files := map[string]markedFile{}
	walk(unwatched, func(path string, info *unix.Stat_t) {
		file := markedFile{File: describe(path, info), touched: info.Ctim.Nano()}
		// The image's own files are not read: they are many, and any write to one shows in touched.
		if file.Kind == wire.Regular && file.touched >= a.started.UnixNano() {
			file.sum = a.checksum(path, file.Size)
		}
		files[path] = file
	})
	a.marks.mu.Lock()
	defer a.marks.mu.Unlock()
	if a.marks.named == nil {
		a.marks.named = map[string]map[string]markedFile{}
	}
	a.marks.named[name] = files
	return wire.None{}, nil
}

func (a *agent) changes(_ *wire.Conn, name string) ([]wire.Change, error) {
	a.marks.mu.Lock()
	files, found := a.marks.named[name]
	delete(a.marks.named, name)
	a.marks.mu.Unlock()
	if !found {
		return nil, fmt.Errorf("no mark %q", name)
	}
	var changes []wire.Change
	walk(unwatched, func(path string, info *unix.Stat_t) {
		before, existed := files[path]
		delete(files, path)
		change := wire.Change{Before: before.File, After: describe(path, info)}
		switch {
		case !existed:
			change.Before = wire.File{Path: path, Kind: wire.Absent}
		case change.After.Kind == wire.Regular && before.Kind == wire.Regular:
			// An inode's time may not have ticked between a write and the mark, so a sum is always compared.
			known := before.sum != [sha256.Size]byte{}
			change.Content = before.Size != change.After.Size || (known || before.touched != info.Ctim.Nano()) && before.sum != a.checksum(path, before.Size)
			change.Appended = before.Size < change.After.Size && (!known || before.sum == a.checksum(path, before.Size))
		default:
			change.Content = before.Target != change.After.Target
		}
		was, is := change.Before, change.After
		if change.Content || was.Kind != is.Kind || was.Mode != is.Mode || was.UID != is.UID || was.GID != is.GID ||
			was.Modified != is.Modified && is.Kind != wire.Directory {
			changes = append(changes, change)
		}
	})
	for path, before := range files {
		changes = append(changes, wire.Change{Before: before.File, After: wire.File{Path: path, Kind: wire.Absent}})
	}
	slices.SortFunc(changes, func(x, y wire.Change) int { return strings.Compare(x.After.Path, y.After.Path) })
	users, groups := readUsers(), readGroups()
	for i := range changes {
		for _, file := range []*wire.File{&changes[i].Before, &changes[i].After} {
			file.Owner, file.Group = users.NameOf(file.UID), groups.NameOf(file.GID)
		}
	}
	return changes, nil
}

// checksum covers the start of a file. It reads no more than the node's disk holds: a sparse file can claim any size.
func (a *agent) checksum(path string, size int64) (sum [sha256.Size]byte) {
	file, err := openRegular(path)
	if err != nil {
		return sum
	}
	defer file.close()
	hash := sha256.New()
	_, _ = io.CopyBuffer(hash, io.LimitReader(file, min(size, a.Limits.Disk)), make([]byte, 8<<10))
	return [sha256.Size]byte(hash.Sum(nil))
}

// walk visits every path that the node can write to, except under the skipped folders.
func walk(skipped []string, visit func(path string, info *unix.Stat_t)) {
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
			if slices.Contains(skipped, path) || unix.Fstatat(int(folder), name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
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

// OwnUnderUsr are the folders that stay writable when /usr is not.
var OwnUnderUsr = []string{"/usr/local", "/usr/src"}

func readOnly(path string) bool {
	var info unix.Statfs_t
	return unix.Statfs(path, &info) == nil && info.Flags&unix.ST_RDONLY != 0
}
