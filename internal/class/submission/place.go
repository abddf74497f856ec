package submission

import (
	"io/fs"
	"path/filepath"
	"slices"
)

// Place is a folder that holds some of the lab's files.
type Place struct {
	Path   string // from the top of the hand-in, with archives as folders; "." for the top
	Dir    string // Path if no archive lies on the way, and else ""
	Lab    string // what LabOf said of it or of the nearest folder above it
	Marker []byte
	// Files and Folders count the names in it that the lab expects.
	Files, Folders int
	// Within is the nearest place that holds this one, if any. Beside says that it does so only in an archive at its top.
	Within *Place
	Beside bool
	// Upload is of the part that it came in. Loose says that it is the files that were uploaded one by one.
	Upload Upload
	Loose  bool
	// Uploaded says that the files in it were uploaded one by one: it is Loose, or is one of Moodle's folders.
	Uploaded bool
	// Download is the LMS's download that it came in, if any. Assigned is the lab which that download is named for.
	Download, Assigned string

	container container
	dir       string
	options   Options
	parts     []string // the paths of the parts that it is made of
}

// Held is the number of names in the place that the lab expects.
func (p *Place) Held() int { return p.Files + p.Folders }

// Name is Path, except that the top of a hand-in goes by the name of its file or folder.
func (p *Place) Name() string {
	if p.Path == "." && len(p.parts) > 0 {
		return filepath.Base(p.parts[0])
	}
	return p.Path
}

// IsIn reports whether the place lies within another.
func (p *Place) IsIn(other *Place) bool {
	return p.Within != nil && (p.Within == other || p.Within.IsIn(other))
}

// Absorb records that another place's files are graded with this one's.
func (p *Place) Absorb(other *Place) {
	p.parts = slices.Concat(p.parts, other.parts)
	p.Upload.Late = p.Upload.Late || other.Upload.Late
}

// Unused names the hand-in's parts that have no share in a place.
func (h *HandIn) Unused(p *Place) (names []string) {
	for _, part := range h.parts {
		if !slices.Contains(p.parts, part.path) {
			names = append(names, filepath.Base(part.path))
		}
	}
	return names
}

// Open makes the place's files readable, until the search is closed.
func (p *Place) Open() (fs.FS, error) { return p.container.folder(p.dir, p.options) }
