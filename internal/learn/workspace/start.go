package workspace

import (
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
	m := marker{Format, nameOrDir, cmp.Or(options.Learner, old.Learner, userName()), cmp.Or(options.Lang, old.Lang), old.Hints}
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
		return nil, Started{}, message.New("folder.holds-another-lab").With("Dir", dir).With("Other", filepath.Base(old.Lab)).With("Lab", f.Lab.Name)
	case old.Lab != "" && !SameValues(f.Lab, old.Learner, m.Learner):
		return nil, Started{}, message.New("folder.another-learner").With("Dir", dir).With("Other", old.Learner).With("Learner", m.Learner)
	case m.Lab == dir:
		return nil, Started{}, message.New("folder.is-the-lab").With("Dir", dir)
	}
	started, err := f.writeStarter(m, old)
	return f, started, err
}

// hasMoved reports whether a lab's folder is gone, so that another, of any name, may be the same lab.
func hasMoved(from, to string) bool {
	_, err := os.Stat(filepath.Join(from, labs.FileName))
	return filepath.IsAbs(from) && filepath.IsAbs(to) && errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) writeStarter(m, old marker) (started Started, err error) {
	files, err := f.Lab.Starter()
	if err != nil {
		return started, err
	}
	guide, err := f.guideText()
	if err != nil {
		return started, err
	}
	if _, own := files[GuideName]; !own {
		files[GuideName] = labs.File{Data: []byte(guide)}
		if found, _ := f.Read(GuideName); string(found) != guide && f.hasUntouchedGuide(old) {
			_ = f.Remove(GuideName) // to make way for one in another language
		}
	}
	if err := Store(f, markerName, m); err != nil {
		return started, err
	}
	if err := f.write(OwnDir+"/.gitignore", []byte("*\n!.gitignore\n!"+markerName+"\n")); err != nil {
		return started, err
	}
	for _, name := range files.Paths() {
		file := files[name]
		at, err := f.resolve(name)
		if _, absent := os.Lstat(at); err != nil || !errors.Is(absent, fs.ErrNotExist) {
			if !file.Dir {
				started.Kept = append(started.Kept, name)
			}
			continue
		}
		switch {
		case file.Dir:
			err = os.MkdirAll(at, 0o755)
		case file.Link != "":
			err = os.Symlink(file.Link, at)
		default:
			err = f.write(name, file.Data)
		}
		if err != nil {
			return started, err
		}
		if !file.Dir {
			started.Written = append(started.Written, name)
		}
	}
	f.register()
	return started, nil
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

func userName() string {
	name := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))
	if name == "" {
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	return cmp.Or(name, "learner")
}
