package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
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
	// inImage stands for all the rest, where the path and what is under it were still as the image has them.
	inImage bool
	// holdsMount is set for a folder under which a file can change while the folder stays the image's.
	holdsMount bool
}

// foldersAbove leaves out the root.
func foldersAbove(path string) (folders []string) {
	for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		folders = append(folders, path[:end])
	}
	return folders
}

// recall takes a path out of a mark. If it has to be looked up in the image, what it held there is put
// into the mark, and returned.
func (a *agent) recall(files map[string]markedFile, path string) (file markedFile, held []string) {
	file = files[path]
	delete(files, path)
	var info unix.Stat_t
	if !file.inImage || unix.Fstatat(int(a.Overlay.image), path[1:], &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
		file.Path, file.Kind = path, cmp.Or(file.Kind, wire.Absent)
		return file, nil
	}
	file = markedFile{File: describe(a.Overlay.image, path[1:], &info), touched: info.Ctim.Nano()}
	file.Path = path
	if folder, err := openAt(a.Overlay.image, path[1:], unix.O_DIRECTORY|unix.O_NOFOLLOW); err == nil {
		defer folder.close()
		for _, name := range folder.names() {
			files[path+"/"+name], held = markedFile{inImage: true}, append(held, path+"/"+name)
		}
	}
	return file, held
}

func (a *agent) mark(_ *wire.Conn, name string) (wire.None, error) {
	files := map[string]markedFile{}
	skip := func(path string) bool {
		if slices.Contains(unwatched, path) {
			return true
		}
		untouched := a.Overlay.untouched(path)
		if untouched {
			files[path] = markedFile{inImage: true}
		}
		return untouched
	}
	walk(skip, func(path string, info *unix.Stat_t) {
		file := markedFile{File: describe(unix.AT_FDCWD, path, info), touched: info.Ctim.Nano()}
		// The image's own files are not read: they are many, and any write to one shows in touched.
		if file.Kind == wire.Regular && file.touched >= a.started.UnixNano() {
			file.sum = a.checksum(path, file.Size)
		}
		files[path] = file
		if a.ContainerRoot.isMountedOver(info) {
			for _, above := range foldersAbove(path) {
				folder := files[above]
				folder.holdsMount = true
				files[above] = folder
			}
		}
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
	passedOver := map[string]bool{}
	skip := func(path string) bool {
		file := files[path]
		untouched := file.inImage && a.Overlay.untouched(path) || a.ContainerRoot.untouched(file)
		if untouched {
			delete(files, path)
			passedOver[path] = true
		}
		return untouched || slices.Contains(unwatched, path)
	}
	walk(skip, func(path string, info *unix.Stat_t) {
		before, _ := a.recall(files, path)
		change := wire.Change{Before: before.File, After: describe(unix.AT_FDCWD, path, info)}
		switch {
		case before.Kind == wire.Absent:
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
	maps.DeleteFunc(files, func(path string, _ markedFile) bool {
		return slices.ContainsFunc(foldersAbove(path), func(folder string) bool { return passedOver[folder] })
	})
	for gone := slices.Collect(maps.Keys(files)); len(gone) > 0; gone = gone[1:] {
		before, held := a.recall(files, gone[0])
		changes = append(changes, wire.Change{Before: before.File, After: wire.File{Path: before.Path, Kind: wire.Absent}})
		gone = append(gone, held...)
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
