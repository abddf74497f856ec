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
)

// These bound a search, whatever was handed in.
const (
	maxDepth    = 8 // of folders and archives
	maxFolders  = 5000
	maxArchives = 64
	maxUnpacked = 256 << 20 // of all the archives that lie in others
	maxMarker   = 64 << 10
)

// Query describes the work to search for.
type Query struct {
	Options
	// Expects reports whether a lab has a file or folder of this name at its top. It is nil if the lab names none.
	Expects func(name string) bool
	// Nested holds the names, without their folders, of the lab's files that are not at its top.
	Nested []string
	// Marker is the path of a file by which a folder says what it was started as.
	Marker string
	// LabOf returns the lab that a folder or an archive is for, by its name or its marker, or "" if neither tells.
	LabOf func(name string, marker []byte) string
	// LabOfDownload is LabOf for an LMS's download, which may be named for the lab's assignment.
	LabOfDownload func(name string) string
	// Lab is the one to find.
	Lab string
}

// Unreadable is an archive that was refused.
type Unreadable struct {
	Path    string
	Lab     string
	Upload  Upload
	Refusal Refusal
}

// Found is what a search came to.
type Found struct {
	Places     []*Place // those nearer the top first
	Unreadable []Unreadable
	// Seen names what lies at the top of the hand-in, or of the one folder or archive that wraps it.
	Seen   []string
	SeenIn string
	// InNamed names what lies in the first folder, archive or download that is named for the lab and is not empty, if any.
	InNamed []string
	// HoldsLab says that the hand-in has a lab's own folder, with its lab.toml.
	HoldsLab bool
	// CutShort says that the hand-in was too large to search to its end.
	CutShort bool

	query             Query
	queue             []visit
	folders, archives int
	unpacked          int64
	open              []io.Closer
}

// visit is a folder that is yet to be searched.
type visit struct {
	Place
	name    string
	depth   int
	uploads map[string]part // the loose files, by name
}

// Close releases the files that the search opened.
func (f *Found) Close() error { return closeAll(f.open) }

// Search looks through a hand-in's folders and archives for the places that may hold the work.
func (h *HandIn) Search(query Query) (*Found, error) {
	f := &Found{query: query}
	err := f.begin(h.parts)
	for err == nil && len(f.queue) > 0 {
		next := f.queue[0]
		f.queue = f.queue[1:]
		err = f.search(next)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// begin queues each part, and one folder for the files of each download.
func (f *Found) begin(parts []part) error {
	loose := map[string][]part{}
	var sources []string
	for _, p := range parts {
		v := visit{Place: Place{Path: ".", Upload: p.upload, dir: ".", parts: []string{p.path}}, name: Stem(p.name)}
		if len(parts) > 1 {
			v.Path = filepath.Base(p.path)
		}
		if p.upload.LMS != NoLMS {
			f.cameIn(&v, p.source())
			v.name = Stem(p.upload.Original) // the rest is the learner's name
			v.Uploaded = p.isDir && p.upload.LMS == Moodle && p.upload.Original == ""
		}
		var err error
		switch {
		case !p.isDir && p.upload.LMS != NoLMS:
			if loose[p.source()] == nil {
				sources = append(sources, p.source())
			}
			loose[p.source()] = append(loose[p.source()], p)
		case !p.isDir:
			err = f.beginFile(p, v)
		case p.onDisk:
			err = f.beginFolder(p, v, len(parts) == 1)
		default:
			v.container, err = gathered(p.entries)
			err = f.enqueue(v, err)
		}
		if err != nil {
			return err
		}
	}
	for _, source := range sources {
		if err := f.beginLoose(source, loose[source]); err != nil {
			return err
		}
	}
	return nil
}

func (f *Found) cameIn(v *visit, download string) {
	v.Download, v.Assigned = download, f.query.LabOfDownload(Stem(filepath.Base(download)))
	v.Lab = v.Assigned
}

func (f *Found) beginFolder(p part, v visit, alone bool) error {
	root, err := os.OpenRoot(p.path)
	if err != nil {
		return err
	}
	f.open = append(f.open, root)
	v.container = disk{root.FS(), root, f}
	if alone {
		v.Dir = "."
	}
	return f.enqueue(v, nil)
}

func (f *Found) beginFile(p part, v visit) error {
	file, err := contentOf(openRegular(p.path))
	if err != nil {
		return f.enqueue(v, err)
	}
	f.open = append(f.open, file)
	if !IsArchive(p.name) && kindOf(file) == notAnArchive {
		f.Seen = append(f.Seen, p.name)
		return nil
	}
	v.container, err = readArchive(file, file.Size())
	return f.enqueue(v, err)
}

func (f *Found) beginLoose(source string, parts []part) error {
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.upload.Number, b.upload.Number) })
	v := visit{Place: Place{Path: ".", Loose: true, Uploaded: true, dir: "."}, uploads: map[string]part{}}
	f.cameIn(&v, source)
	var entries []entry
	for _, p := range parts {
		e, err := p.entry()
		if err != nil {
			return err
		}
		e.name = f.uploadedName(e.name)
		entries, v.uploads[e.name] = append(entries, e), p
	}
	for name, p := range v.uploads {
		if f.query.Expects == nil || f.query.Expects(name) || IsSource(name) {
			v.parts = append(v.parts, p.path)
			if p.upload.Number >= v.Upload.Number {
				v.Upload = p.upload
			}
		}
	}
	var err error
	v.container, err = gathered(entries)
	return f.enqueue(v, err)
}

// uploadedName takes off the number that Canvas adds to a name that the learner has used before: site-1.yml.
func (f *Found) uploadedName(name string) string {
	ending := path.Ext(name)
	stem := strings.TrimSuffix(name, ending)
	i := strings.LastIndex(stem, "-")
	expects := func(name string) bool {
		return f.query.Expects != nil && f.query.Expects(name) || slices.Contains(f.query.Nested, name)
	}
	if i > 0 && isNumber(stem[i+1:]) && !expects(name) && expects(stem[:i]+ending) {
		return stem[:i] + ending
	}
	return name
}

// enqueue takes the outcome of opening a folder or an archive. A refusal is recorded, and ends nothing.
func (f *Found) enqueue(v visit, err error) error {
	if refusal, refused := errors.AsType[Refusal](err); refused {
		f.Unreadable = append(f.Unreadable, Unreadable{v.Name(), cmp.Or(f.query.LabOf(v.name, nil), v.Lab), v.Upload, refusal})
		return nil
	} else if err != nil {
		return err
	}
	f.queue = append(f.queue, v)
	return nil
}

func (f *Found) search(v visit) error {
	f.folders++
	if f.folders > maxFolders {
		f.CutShort, f.queue = true, nil
		return nil
	}
	all, err := fs.ReadDir(v.container, v.dir)
	if err != nil && v.Within == nil {
		return err // the work may be in it
	}
	has := func(name string) bool {
		return slices.ContainsFunc(all, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has(virtualEnvFile) {
		return nil
	}
	if markerDir, _, _ := strings.Cut(f.query.Marker, "/"); has(markerDir) {
		v.Marker = readMarker(v.container, path.Join(v.dir, f.query.Marker))
	}
	// A lab's starter and solution look like work, and are nobody's.
	isLab := has("lab.toml")
	f.HoldsLab = f.HoldsLab || isLab
	entries := slices.DeleteFunc(all, func(e fs.DirEntry) bool {
		return isHidden(e) || e.Name() == "node_modules" || isLab && slices.Contains([]string{"starter", "solution", "mistakes", "alternatives"}, e.Name())
	})
	if v.Within == nil || v.Marker != nil || v.Within.Lab == "" {
		v.Lab = cmp.Or(f.query.LabOf(v.name, v.Marker), v.Lab)
	}
	if len(f.Seen) == 0 && !isWrapper(entries) {
		f.SeenIn, f.Seen = v.Path, namesOf(entries)
	}
	labs, within := f.labsOf(entries), v.Within
	if f.holdsWork(&v, entries) {
		v.options, within = f.query.Options, &v.Place
		f.Places = append(f.Places, within)
	} else if v.Lab != "" && v.Lab != f.query.Lab && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsSource(e.Name()) }) {
		return nil // another lab's work, in which a role may be named like this lab
	} else if within == nil && slices.ContainsFunc(labs, func(lab string) bool { return lab != "" && lab != v.Lab }) {
		v.Lab = "" // a course's folder, though a lab's name may be part of its own
	}
	if v.Lab == f.query.Lab && f.InNamed == nil {
		f.InNamed = namesOf(entries)
	}
	return f.descend(v, entries, labs, within)
}

func namesOf(entries []fs.DirEntry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// labsOf gives, for each of a folder's entries, the lab that it is named for, or "".
func (f *Found) labsOf(entries []fs.DirEntry) []string {
	labs := make([]string, len(entries))
	for i, e := range entries {
		if e.IsDir() || IsArchive(e.Name()) {
			labs[i] = f.query.LabOf(Stem(e.Name()), nil)
		}
	}
	return labs
}

func readMarker(c container, name string) []byte {
	file, err := c.file(name, maxMarker)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxMarker))
	return data
}

func isWrapper(entries []fs.DirEntry) bool {
	return len(entries) == 1 && (entries[0].IsDir() || IsArchive(entries[0].Name()))
}

// IsSource reports whether a file is named like one that Ansible, OpenTofu or a shell reads.
func IsSource(name string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".j2", ".ini", ".cfg", ".tf", ".tfvars", ".tftpl", ".tofu", ".hcl", ".sh"}, strings.ToLower(path.Ext(name)))
}

// holdsWork counts the lab's names in a folder.
func (f *Found) holdsWork(v *visit, entries []fs.DirEntry) bool {
	if f.query.Expects == nil {
		// With nothing to go by, the work is in the first folder that does not merely wrap others.
		holdsLab := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return f.query.LabOf(Stem(e.Name()), nil) == f.query.Lab })
		uploadsArchive := v.Loose && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsArchive(e.Name()) })
		wraps := isWrapper(entries) && (!entries[0].IsDir() || v.Dir == "" && v.dir == ".")
		return v.Within == nil && (v.Marker != nil || !wraps && !holdsLab && !uploadsArchive)
	}
	for _, e := range entries {
		switch {
		case v.Uploaded && !e.IsDir() && slices.Contains(f.query.Nested, e.Name()):
			v.Files++
		case !f.query.Expects(e.Name()):
		case e.IsDir():
			v.Folders++
		default:
			v.Files++
		}
	}
	return v.Held() > 0 || v.Marker != nil
}

// descend queues the folders and archives in a folder, less the lab's own.
func (f *Found) descend(v visit, entries []fs.DirEntry, labs []string, within *Place) error {
	hasOwn := slices.Contains(labs, f.query.Lab)
	for i, e := range entries {
		isArchive := e.Type().IsRegular() && IsArchive(e.Name())
		expected := f.query.Expects != nil && f.query.Expects(e.Name()) && labs[i] != f.query.Lab
		if !e.IsDir() && !isArchive || expected || v.depth == maxDepth || hasOwn && labs[i] != "" && labs[i] != f.query.Lab {
			continue
		}
		child := visit{name: Stem(e.Name()), depth: v.depth + 1, Place: Place{
			Path: path.Join(v.Path, e.Name()), Lab: v.Lab, Upload: v.Upload, Download: v.Download, Assigned: v.Assigned, Within: within,
			Beside:    within != v.Within && isArchive || within == v.Within && v.Beside,
			container: v.container, dir: path.Join(v.dir, e.Name()), parts: v.parts,
		}}
		if p, loose := v.uploads[e.Name()]; loose {
			child.Upload, child.parts, child.Within, child.Beside = p.upload, []string{p.path}, nil, false
		}
		var err error
		if isArchive {
			child.container, err = f.unpack(v.container, child.dir)
			child.dir = "."
		} else if v.Dir != "" {
			child.Dir = child.Path
		}
		if errors.Is(err, errEnough) {
			f.CutShort = true
		} else if err := f.enqueue(child, err); err != nil {
			return err
		}
	}
	return nil
}

var errEnough = errors.New("too many archives")

func (f *Found) unpack(c container, name string) (container, error) {
	f.archives++
	if f.archives > maxArchives || f.unpacked > maxUnpacked {
		return nil, errEnough
	}
	file, err := c.file(name, maxInnerArchive)
	if err != nil {
		return nil, err
	}
	f.open = append(f.open, file)
	if _, onDisk := file.Closer.(*os.File); !onDisk {
		f.unpacked += file.Size()
	}
	return readArchive(file, file.Size())
}
