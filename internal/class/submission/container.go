package submission

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"labctl/internal/base/message"
)

// maxInnerArchive bounds an archive that lies in another, and so has to be held in memory.
const maxInnerArchive = 128 << 20

// A container is a folder on disk or an archive. As an fs.FS it only lists; its methods read.
type container interface {
	fs.FS
	// folder makes the files under dir readable.
	folder(dir string, options Options) (fs.FS, error)
	// file opens a regular file, of which at most limit bytes may be held in memory.
	file(name string, limit int64) (content, error)
}

// content is an open file.
type content struct {
	*io.SectionReader
	io.Closer
}

func contentOf(file *os.File, err error) (content, error) {
	if err != nil {
		return content{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return content{}, errors.Join(err, file.Close())
	}
	return content{io.NewSectionReader(file, 0, info.Size()), file}, nil
}

// disk is a folder on disk.
type disk struct {
	fs.FS
	root   *os.Root
	search *Found // closes what is opened
}

func (d disk) folder(dir string, _ Options) (fs.FS, error) {
	root, err := d.root.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	d.search.open = append(d.search.open, root)
	return root.FS(), nil
}

func (d disk) file(name string, _ int64) (content, error) {
	if info, err := d.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return content{}, fs.ErrNotExist
	}
	return contentOf(d.root.Open(name))
}

// tree is a listed archive, whose files are read only when they are asked for.
type tree struct {
	*node
	walk  archive
	nodes []*node // one for each entry; nil if it was left out
}

func newTree(walk archive, entries []entry) (*tree, error) {
	t := &tree{node: newFolder("."), walk: walk, nodes: make([]*node, len(entries))}
	for i, e := range entries {
		var err error
		if t.nodes[i], err = t.add(e); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// gathered makes one folder of entries that can be opened in any order. Of two with one name, the last counts.
func gathered(entries []entry) (*tree, error) {
	return newTree(func(visit func(entry) error) error {
		for _, e := range entries {
			if err := visit(e); err != nil {
				return err
			}
		}
		return nil
	}, entries)
}

func (t *tree) folder(dir string, options Options) (fs.FS, error) {
	top, err := t.find("open", dir)
	if err != nil {
		return nil, err
	}
	var wanted selection
	kept, err := wanted.keep(top, "", options)
	if err != nil {
		return nil, err
	}
	return kept, t.load(wanted.bodies)
}

func (t *tree) file(name string, limit int64) (content, error) {
	n, err := t.find("open", name)
	switch {
	case err != nil || !n.mode.IsRegular():
		return content{}, fs.ErrNotExist
	case n.body.path != "":
		return contentOf(os.Open(n.body.path))
	case n.Size() < 0 || n.Size() > limit:
		return content{}, tooLarge(limit, name)
	}
	err = t.load(map[*body]bool{n.body: true})
	return content{io.NewSectionReader(bytes.NewReader(n.body.data), 0, n.Size()), io.NopCloser(nil)}, err
}

// load reads these files in one pass, since a tar can only be read from its start.
func (t *tree) load(wanted map[*body]bool) error {
	next := 0
	return asRefusal(t.walk(func(e entry) error {
		if next == len(t.nodes) {
			return errors.New("it changed while it was read")
		}
		n := t.nodes[next]
		next++
		if n != nil && wanted[n.body] && n.body.data == nil && e.hardLink == "" {
			return n.body.read(e)
		}
		return nil
	}))
}

// selection is the files of an archive that will be read.
type selection struct {
	files  int
	bytes  int64
	bodies map[*body]bool
}

// keep returns a copy of a folder without what is skipped, and selects its files if they are within the limits.
func (s *selection) keep(folder *node, dir string, options Options) (*node, error) {
	kept := newFolder(folder.name)
	if s.bodies == nil {
		s.bodies = map[*body]bool{}
	}
	for _, child := range folder.sorted() {
		name := path.Join(dir, child.name)
		if options.Skip != nil && options.Skip(name) || child.children[virtualEnvFile] != nil {
			continue
		}
		if child.IsDir() {
			inner, err := s.keep(child, name, options)
			if err != nil {
				return nil, err
			}
			kept.children[child.name] = inner
			continue
		}
		s.files++
		if s.files > options.MaxFiles {
			return nil, Refusal{message.New("archive.too-many-files").WithInt("Limit", options.MaxFiles)}
		}
		if child.Size() < 0 || child.Size() > options.MaxBytes-s.bytes {
			return nil, tooLarge(options.MaxBytes, name)
		}
		s.bytes += child.Size()
		kept.children[child.name], s.bodies[child.body] = child, true
	}
	return kept, nil
}

// virtualEnvFile marks a Python virtual environment, whatever its folder is called.
const virtualEnvFile = "pyvenv.cfg"
