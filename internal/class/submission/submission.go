// Package submission opens what learners handed in: folders, archives, and an LMS's download of them all.
// Nothing is unpacked to disk, and no link is followed out of a submission.
package submission

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"labctl/internal/base/litter"
	"labctl/internal/base/message"
)

// Options says what the lab expects.
type Options struct {
	// MaxBytes and MaxFiles bound what is read from an archive.
	MaxBytes int64
	MaxFiles int
	// Skip, if set, names the files of an archive that are neither read nor counted.
	Skip func(name string) bool
}

// Submission is the files of a folder or an archive.
type Submission struct {
	FS   fs.FS // also an fs.ReadLinkFS
	root *os.Root
}

// Refusal is a fault in the submission itself. Any other error is the machine's.
type Refusal struct{ Reason message.Message }

func (r Refusal) Error() string { return r.Reason.String() }

// Worded gives the reason in any language.
func (r Refusal) Worded() message.Message { return r.Reason }

// Open opens a folder as it is, or an archive less a single folder that wraps all its files.
// To find a learner's work in what they handed in, use Search.
func Open(name string, options Options) (*Submission, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		root, err := os.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		return &Submission{FS: root.FS(), root: root}, nil
	}
	file, err := contentOf(openRegular(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole, err := readArchive(file, file.Size())
	if err != nil {
		return nil, err
	}
	dir := "."
	if top := visible(whole, "."); len(top) == 1 && top[0].IsDir() {
		dir = top[0].Name()
	}
	folder, err := whole.folder(dir, options)
	if err != nil {
		return nil, err
	}
	return &Submission{FS: folder}, nil
}

// Close releases the folder.
func (s *Submission) Close() error {
	if s.root == nil {
		return nil
	}
	return s.root.Close()
}

// openRegular does not open a pipe, which would wait for ever.
func openRegular(name string) (*os.File, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, Refusal{message.New("archive.no-file")}
	}
	return os.Open(name)
}

// visible lists a folder without litter and dot files. One that cannot be read seems empty.
func visible(fsys fs.FS, dir string) []fs.DirEntry {
	entries, _ := fs.ReadDir(fsys, dir)
	return slices.DeleteFunc(entries, isHidden)
}

func isHidden(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") || litter.Is(e.Name()) }
