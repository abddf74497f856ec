package submission

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// node is a file, link or folder of an archive, in memory. A folder is an fs.ReadLinkFS that never follows a link.
type node struct {
	name     string
	mode     fs.FileMode
	body     *body // of a file, or a link's target; hard links share one
	children map[string]*node
}

type body struct {
	size int64
	path string // of a file on disk
	data []byte // nil until it is read
}

func newFolder(name string) *node {
	return &node{name: name, mode: fs.ModeDir | 0o755, children: map[string]*node{}}
}

func (n *node) Name() string       { return n.name }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) Sys() any           { return nil }

func (n *node) Size() int64 {
	if n.body == nil {
		return 0
	}
	return n.body.size
}

func (n *node) sorted() []*node {
	return slices.SortedFunc(maps.Values(n.children), func(a, b *node) int { return strings.Compare(a.name, b.name) })
}

func (n *node) find(op, name string) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	if name == "." {
		return n, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		n = n.children[part]
		if n == nil {
			return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
		}
	}
	return n, nil
}

func (n *node) Lstat(name string) (fs.FileInfo, error) {
	found, err := n.find("lstat", name)
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (n *node) ReadLink(name string) (string, error) {
	found, err := n.find("readlink", name)
	if err != nil {
		return "", err
	}
	if found.mode&fs.ModeSymlink == 0 {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return string(found.body.data), nil
}

func (n *node) Open(name string) (fs.File, error) {
	found, err := n.find("open", name)
	switch {
	case err != nil:
		return nil, err
	case found.mode&fs.ModeSymlink != 0:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	case found.IsDir():
		return &openFolder{opened{found}, found.sorted()}, nil
	}
	return &openFile{opened{found}, bytes.NewReader(found.body.data)}, nil
}

type opened struct{ node *node }

func (o opened) Stat() (fs.FileInfo, error) { return o.node, nil }
func (o opened) Close() error               { return nil }

type openFile struct {
	opened
	*bytes.Reader
}

type openFolder struct {
	opened
	unread []*node
}

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count <= 0 {
		count = len(f.unread)
	} else if len(f.unread) == 0 {
		return nil, io.EOF
	}
	entries := make([]fs.DirEntry, min(count, len(f.unread)))
	for i := range entries {
		entries[i] = fs.FileInfoToDirEntry(f.unread[i])
	}
	f.unread = f.unread[len(entries):]
	return entries, nil
}
