package submission

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/litter"
)

// HandIn is all that one learner handed in.
type HandIn struct {
	// Path stands for it in results. Within a download's zip, it is the zip's path and then the entry's name.
	Path string
	// Upload is what the LMS's name for Path tells.
	Upload Upload
	parts  []part
}

// part is one file or folder of a hand-in.
type part struct {
	path    string
	name    string // as the learner called it, where that is known
	upload  Upload
	onDisk  bool
	isDir   bool
	entries []entry // of a part in a download's zip: the file itself, or all that the folder holds
}

// source is the download that the part came in.
func (p part) source() string {
	dir := filepath.Dir(p.path)
	if ParseUpload(filepath.Base(dir)).LMS == Moodle {
		return filepath.Dir(dir)
	}
	return dir
}

// Join adds another hand-in of the same learner. The latest upload that may hold work gives the Path.
func (h *HandIn) Join(other *HandIn) {
	h.parts = append(h.parts, other.parts...)
	rank := func(p part) int {
		if strings.Contains(p.path, "_assignsubmission_onlinetext") || !p.isDir && !IsArchive(p.name) {
			return 0
		}
		return 1
	}
	first := slices.MaxFunc(h.parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.upload.Number, b.upload.Number), strings.Compare(b.path, a.path))
	})
	h.Path, h.Upload = first.path, first.upload
}

// Download is the LMS's download that the hand-in came in, or the first of them.
func (h *HandIn) Download() string { return h.parts[0].source() }

// Class is the hand-ins that some arguments name.
type Class struct {
	HandIns []*HandIn
	// Strays are the entries of a download that are not named as anybody's.
	Strays []string
	// Unopened are the paths that look like downloads, and were taken for hand-ins since others do not.
	Unopened []string

	byUser map[string]*HandIn
	open   []io.Closer
}

// Collect makes a hand-in of each path, and joins those that an LMS has named as one learner's. If every
// path is an LMS's download of a class, as a zip or a folder, it takes what they hold. It looks for no
// download among hand-ins, since a learner could then hand in files under a classmate's name.
func Collect(paths []string) *Class {
	c := &Class{byUser: map[string]*HandIn{}}
	var parts []part
	var downloads []string
	doubtful := 0
	for _, name := range paths {
		held, sure := c.openDownload(name)
		if parts = append(parts, held...); sure {
			downloads = append(downloads, name)
		} else if held != nil {
			doubtful++
		}
	}
	if downloads == nil || len(downloads)+doubtful < len(paths) {
		c.Unopened = downloads
		for _, name := range paths {
			c.add(partOnDisk(name))
		}
		return c
	}
	for _, p := range parts {
		if p.upload.LMS == NoLMS {
			c.Strays = append(c.Strays, p.path)
		} else {
			c.add(p)
		}
	}
	return c
}

// Close releases the downloads.
func (c *Class) Close() error { return closeAll(c.open) }

func closeAll(open []io.Closer) (err error) {
	for _, closer := range open {
		err = errors.Join(err, closer.Close())
	}
	return err
}

func (c *Class) add(p part) {
	one := &HandIn{Path: p.path, Upload: p.upload, parts: []part{p}}
	if earlier := c.byUser[p.upload.ID()]; earlier != nil {
		earlier.Join(one)
		return
	}
	if p.upload.LMS != NoLMS {
		c.byUser[p.upload.ID()] = one
	}
	c.HandIns = append(c.HandIns, one)
}

func partOnDisk(name string) part {
	absolute, _ := filepath.Abs(name)
	info, err := os.Stat(name)
	p := part{path: name, onDisk: true, isDir: err == nil && info.IsDir(), upload: ParseUpload(filepath.Base(absolute))}
	p.name = cmp.Or(p.upload.Original, filepath.Base(absolute))
	if folder := ParseUpload(filepath.Base(filepath.Dir(absolute))); folder.LMS == Moodle {
		p.upload, p.name = folder, filepath.Base(absolute)
	}
	return p
}

// openDownload returns the parts in an LMS's download, or nil if this is none. A folder with one learner's
// uploads is not sure to be one: a learner's own folder may hold a file that has kept the LMS's name.
func (c *Class) openDownload(name string) (parts []part, sure bool) {
	whole := partOnDisk(name)
	if whole.upload.LMS != NoLMS {
		return nil, false
	}
	if whole.isDir {
		for _, child := range visible(os.DirFS(name), ".") {
			parts = append(parts, partOnDisk(filepath.Join(name, child.Name())))
		}
		if !isDownload(parts, 1) {
			return nil, false
		}
		return parts, isDownload(parts, 2)
	}
	// What cannot be read here is taken for a hand-in, and its fault is told when it is graded.
	file, err := contentOf(openRegular(name))
	if err != nil {
		return nil, false
	}
	parts = zipParts(name, file)
	if !isDownload(parts, 1) {
		_ = file.Close() // it was only read
		return nil, false
	}
	c.open = append(c.open, file)
	return parts, true
}

// isDownload reports whether most parts are named by an LMS, for at least so many learners.
func isDownload(parts []part, learners int) bool {
	named, users := 0, map[string]bool{}
	for _, p := range parts {
		if p.upload.LMS != NoLMS {
			named++
			users[p.upload.ID()] = true
		}
	}
	return len(users) >= learners && 2*named >= len(parts)
}

// zipParts groups a zip's entries by the first folder or file in their path that an LMS has named.
func zipParts(name string, file content) []part {
	entries, err := listDownload(file)
	if err != nil {
		return nil
	}
	var parts []part
	byPath := map[string]int{}
	for _, e := range entries {
		names := strings.Split(e.name, "/")
		if e.mode.IsDir() || litter.Is(e.name) {
			continue
		}
		// The download may have been unpacked and packed again, with a folder around it.
		at := 0
		if len(names) > 1 && ParseUpload(names[0]).LMS == NoLMS && ParseUpload(names[1]).LMS != NoLMS {
			at = 1
		}
		top := filepath.Join(name, path.Join(names[:at+1]...))
		if _, known := byPath[top]; !known {
			upload := ParseUpload(names[at])
			byPath[top] = len(parts)
			parts = append(parts, part{path: top, name: cmp.Or(upload.Original, names[at]), upload: upload, isDir: at+1 < len(names)})
		}
		p := &parts[byPath[top]]
		e.name = cmp.Or(path.Join(names[at+1:]...), p.name)
		p.entries = append(p.entries, e)
	}
	return parts
}

// entry is a part that is a file, under the name that the learner gave it.
func (p part) entry() (entry, error) {
	if !p.onDisk {
		return p.entries[0], nil
	}
	info, err := os.Stat(p.path)
	if err != nil {
		return entry{}, err
	}
	return entry{name: p.name, mode: info.Mode() & fs.ModeType, size: info.Size(), path: p.path,
		open: func() (io.ReadCloser, error) { return os.Open(p.path) }}, nil
}
