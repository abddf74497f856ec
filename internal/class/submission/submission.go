// Package submission opens what a learner handed in: a folder, or an archive as an LMS hands it out.
// Nothing is unpacked to disk, and no link is followed out of the submission.
package submission

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Options says what the lab expects.
type Options struct {
	// Names are the files and folders at the top of a submission. They tell it from a folder wrapped around it.
	Names []string
	// MaxBytes and MaxFiles bound what is read from an archive.
	MaxBytes int64
	MaxFiles int
	// Skip, if set, names the files of an archive that are neither read nor counted.
	Skip func(name string) bool
}

// Submission is a learner's files.
type Submission struct {
	FS    fs.FS  // also an fs.ReadLinkFS
	Dir   string // where FS starts in a folder on disk, if not at its top
	Notes []string
	root  *os.Root
}

// Refusal is a fault in the submission itself. Any other error is the machine's.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Open opens a folder, an archive, or a folder that holds just an archive.
func Open(name string, options Options) (*Submission, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return openArchive(func() (*os.File, error) { return os.Open(name) }, options)
	case !info.IsDir():
		return nil, refuse("This is neither a folder nor a file.")
	}
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	entries := visible(root.FS(), ".")
	if len(entries) == 1 && entries[0].Type().IsRegular() && IsArchive(entries[0].Name()) && !slices.Contains(options.Names, entries[0].Name()) {
		defer root.Close()
		return openArchive(func() (*os.File, error) { return root.Open(entries[0].Name()) }, options)
	}
	top, notes := findTop(root.FS(), options.Names)
	s := &Submission{root: root, Notes: notes}
	if top != "." {
		defer root.Close()
		s.Dir, s.Notes = top, []string{fmt.Sprintf("The files were read from the folder %q.", top)}
		if s.root, err = root.OpenRoot(top); err != nil {
			return nil, err
		}
	}
	s.FS = s.root.FS()
	return s, nil
}

// Close releases the folder.
func (s *Submission) Close() error {
	if s.root == nil {
		return nil
	}
	return s.root.Close()
}

const (
	wrappingDepth = 4
	foldersTried  = 5000
)

// findTop returns the folder nearest the top that holds one of the names, if there is just one such.
func findTop(fsys fs.FS, names []string) (top string, notes []string) {
	level := []string{"."}
	for range wrappingDepth + 1 {
		var holders, below []string
		for _, dir := range level[:min(len(level), foldersTried)] {
			entries := visible(fsys, dir)
			if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(names, e.Name()) }) {
				holders = append(holders, dir)
			}
			// A lab's starter and solution look like work, and are nobody's.
			isLab := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lab.toml" })
			for _, entry := range entries {
				if entry.IsDir() && !(isLab && slices.Contains([]string{"starter", "solution", "mistakes"}, entry.Name())) {
					below = append(below, path.Join(dir, entry.Name()))
				}
			}
		}
		if len(holders) == 1 {
			return holders[0], nil
		} else if len(holders) > 1 {
			return ".", []string{fmt.Sprintf("The lab's files are not at the top, but in %d folders, such as %q and %q. "+
				"If these are a class's submissions, name each of them, as in FOLDER/*.", len(holders), holders[0], holders[1])}
		}
		level = below
	}
	return ".", nil
}

// visible lists a folder without litter and dot files. One that cannot be read is left for the grader to report.
func visible(fsys fs.FS, dir string) []fs.DirEntry {
	entries, _ := fs.ReadDir(fsys, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") || isLitter(e.Name()) })
}

// isLitter reports whether a name is one that macOS or Windows puts among people's files.
func isLitter(name string) bool {
	return name == "__MACOSX" || name == ".DS_Store" || strings.HasPrefix(name, "._") ||
		strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}
