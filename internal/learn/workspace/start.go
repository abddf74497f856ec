package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/labs"
)

// GuideName is the learner's copy of the guide.
const GuideName = "GUIDE.md"

// Started says what Start did with each file of the starter and the guide.
type Started struct {
	Written []string
	Kept    []string // something was there already
	// Of a corrected lab: the files that the learner had not changed, which now have the correction, and
	// those that they had, which lack it.
	Updated, Outdated []string
	New, Corrected    bool // the folder was not started before; its copy of the lab has changed
}

// Start writes a lab's starter and guide into dir, and overwrites nothing. In a folder that has been
// started with the same lab, it puts back what is missing.
func Start(nameOrDir, dir string, options Options) (*Folder, Started, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, Started{}, err
	}
	if _, err := labs.Find(nameOrDir, labs.Options{}); err != nil {
		return nil, Started{}, err
	}
	var old marker
	if err := load(dir, markerName, &old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Started{}, err
	}
	m := old.renewed(nameOrDir, options)
	if !slices.Contains(labs.BuiltinNames(), nameOrDir) {
		if m.Lab, err = filepath.Abs(nameOrDir); err != nil {
			return nil, Started{}, err
		}
		if filepath.Base(m.Lab) == labs.FileName {
			m.Lab = filepath.Dir(m.Lab)
		}
	}
	f, err := open(dir, m, "")
	switch {
	case err != nil:
		return nil, Started{}, err
	case old.Lab != "" && filepath.Base(old.Lab) != f.Lab.Name && !hasMoved(old.Lab, m.Lab):
		return nil, Started{}, holdsAnother(dir, old, f.Lab)
	case old.Lab != "" && !SameValues(f.Lab, old.Learner, m.Learner):
		return nil, Started{}, anotherLearners(dir, old, m)
	case m.Lab == dir:
		return nil, Started{}, message.New("folder.is-the-lab").With("Dir", dir)
	case isCourse(dir):
		return nil, Started{}, message.New("folder.is-a-course").With("Dir", dir)
	}
	started, err := f.writeStarter(m, old)
	return f, started, err
}

// renewed is the marker of a folder that is started, perhaps again.
func (m marker) renewed(lab string, options Options) marker {
	// English is the default anyway. Another language of the locale is recorded, so that feedback comes in it.
	locale := strings.TrimPrefix(LocaleLang(), message.English)
	m.Format, m.Lab, m.Learner, m.Lang = Format, lab, cmp.Or(options.Learner, m.Learner, UserName()), cmp.Or(options.Lang, m.Lang, locale)
	m.Course = cmp.Or(options.course, m.Course)
	return m
}

func holdsAnother(dir string, old marker, lab *labs.Lab) error {
	return message.New("folder.holds-another-lab").With("Dir", dir).With("Other", filepath.Base(old.Lab)).With("Lab", lab.Name)
}

func anotherLearners(dir string, old, m marker) error {
	return message.New("folder.another-learner").With("Dir", dir).With("Other", old.Learner).With("Learner", m.Learner)
}

// hasMoved reports whether a lab's folder is gone, so that another, of any name, may be the same lab.
func hasMoved(from, to string) bool {
	_, err := os.Stat(filepath.Join(from, labs.FileName))
	return filepath.IsAbs(from) && filepath.IsAbs(to) && errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) writeStarter(m, old marker) (started Started, err error) {
	files, err := f.given()
	if err != nil {
		return started, err
	}
	if found, _ := f.Read(GuideName); !bytes.Equal(found, files[GuideName].Data) && f.hasUntouchedGuide(old) {
		_ = f.Remove(GuideName) // to make way for one in another language
	}
	if err := f.mark(m); err != nil {
		return started, err
	}
	started.New = old.Lab == ""
	err = f.writeMissing(files, &started)
	return started, err
}

// mark makes the folder a started one. Git is to see the marker, and the copy of the lab that it may name.
func (f *Folder) mark(m marker) error {
	starter, err := f.Lab.Starter()
	if err != nil {
		return err
	}
	m.Starter = WorkDigest(f.Lab, starter)
	if err := Store(f, markerName, m); err != nil {
		return err
	}
	f.register()
	return f.write(OwnDir+"/.gitignore", []byte("*\n!.gitignore\n!"+markerName+"\n!/lab/\n!/lab/**\n"))
}

func (f *Folder) writeMissing(files labs.Files, started *Started) error {
	for _, name := range files.Paths() {
		file := files[name]
		if isReserved(name) { // a lab from elsewhere must not plant a hook of git's
			continue
		}
		at, err := f.resolve(name)
		if _, absent := os.Lstat(at); err != nil || !errors.Is(absent, fs.ErrNotExist) {
			if !file.Dir {
				started.Kept = append(started.Kept, name)
			}
			continue
		}
		if err := f.create(name, file); err != nil {
			return err
		}
		if !file.Dir {
			started.Written = append(started.Written, name)
		}
	}
	return nil
}

func (f *Folder) create(name string, file labs.File) error {
	at, err := f.resolve(name)
	switch {
	case err != nil:
		return err
	case file.Dir:
		return os.MkdirAll(at, 0o755)
	case file.Link != "":
		return cmp.Or(os.MkdirAll(filepath.Dir(at), 0o755), os.Symlink(file.Link, at))
	}
	return f.write(name, file.Data)
}

// hasUntouchedGuide reports whether the learner's guide is as labctl wrote it, in any of its languages.
func (f *Folder) hasUntouchedGuide(m marker) bool {
	found, err := f.Read(GuideName)
	return err == nil && m.Lab != "" && slices.ContainsFunc([]string{m.Lang, message.English, message.Japanese}, func(lang string) bool {
		before, err := open(f.Dir, m, lang)
		if err != nil {
			return false
		}
		written, _ := before.guideText()
		return string(found) == written
	})
}

// guideText is the whole guide, with its questions written in.
func (f *Folder) guideText() (string, error) {
	guide, err := f.Guide()
	if err != nil {
		return "", err
	}
	parts := []string{guide.Intro}
	if !strings.HasPrefix(guide.Intro, "# ") {
		parts = []string{"# " + f.Lab.Title, guide.Intro}
	}
	for i := range f.Lab.Steps {
		step := &f.Lab.Steps[i]
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("## %d. %s: %s", i+1, step.ID, step.Title), ": "), guide.Text(step))
	}
	parts = slices.DeleteFunc(append(parts, guide.Closing), func(part string) bool { return part == "" })
	return strings.Join(parts, "\n\n") + "\n", nil
}

// Guide is the lab's guide. A lab without one has an empty one, which still asks the questions.
func (f *Folder) Guide() (labs.Guide, error) {
	guide, err := f.Lab.Guide()
	if errors.Is(err, fs.ErrNotExist) {
		return labs.Guide{}, nil
	}
	return guide, err
}

// Notes is what a learner must know of a lab before they begin, besides its guide.
func (f *Folder) Notes() (notes []message.Message) {
	if len(f.Lab.Parameters) > 0 {
		notes = append(notes, message.New("start.own-values").With("Learner", f.Learner))
	}
	if hidden := f.Lab.HiddenMessage(); !hidden.IsZero() {
		notes = append(notes, hidden)
	}
	return append(notes, outwardLinks(f.Lab, message.New("start.outward-link"))...)
}

// UserName is the learner's id unless they give another.
func UserName() string {
	name := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))
	if name == "" {
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	return cmp.Or(name, "learner")
}
