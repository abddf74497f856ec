package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/labs"
)

// copyDir holds a folder's own copy of its lab, under the lab's name.
const copyDir = OwnDir + "/lab"

// locate turns a marker's lab into an argument for labs.Find. A lab whose own folder is gone, as on
// another machine, is read from its copy if there is one.
func locate(dir, lab string) string {
	if slices.Contains(labs.BuiltinNames(), lab) {
		return lab
	}
	copied := filepath.Join(dir, copyDir, path.Base(strings.ReplaceAll(lab, `\`, "/")))
	_, gone := os.Stat(filepath.Join(lab, labs.FileName))
	if _, absent := os.Stat(copied); strings.HasPrefix(lab, "./"+copyDir) || gone != nil && absent == nil {
		return copied
	}
	return lab
}

// KeepLabCopy puts a learner's copy of the lab in the folder, to fall back on if the lab's own is gone.
// If the lab has changed since the last copy, its corrections are brought in.
func (f *Folder) KeepLabCopy(started *Started) error {
	defer lockStart(f.Dir)()
	var before labs.Files
	if previous, err := open(f.Dir, marker{Lab: "./" + path.Join(copyDir, f.Lab.Name), Learner: f.Learner}, f.Lang); err == nil {
		before, _ = previous.given()
	}
	changed, err := f.install(f.Lab)
	if err != nil || !changed || before == nil {
		return err
	}
	started.Corrected, started.Kept = true, nil
	return f.merge(before, started)
}

// install replaces the folder's copy of its lab, and reports whether it differs from the one before.
func (f *Folder) install(lab *labs.Lab) (changed bool, err error) {
	files, err := lab.Export()
	if err != nil {
		return false, err
	}
	for name, file := range files {
		if file.Link != "" && !mayBeLink(lab, name) {
			return false, message.New("start.link").With("Lab", lab.Name).With("Name", name)
		}
	}
	const digestName = copyDir + "/digest"
	current, err := f.resolve(copyDir)
	if err != nil {
		return false, err
	}
	old, _ := os.ReadFile(filepath.Join(f.Dir, digestName))
	if _, err := labs.Find(filepath.Join(current, lab.Name), labs.Options{}); err == nil && string(old) == files.Digest() {
		return false, nil
	}
	// The new copy is whole before it takes the old one's place.
	const newDir = copyDir + ".new"
	if err := os.RemoveAll(current + ".new"); err != nil {
		return false, err
	}
	for _, name := range files.Paths() {
		if isReserved(name) {
			continue
		}
		if err := f.create(path.Join(newDir, lab.Name, name), files[name]); err != nil {
			return false, err
		}
	}
	if err := f.write(newDir+"/digest", []byte(files.Digest())); err != nil {
		return false, err
	}
	if err := os.RemoveAll(current); err != nil {
		return false, err
	}
	return true, os.Rename(current+".new", current)
}

// mayBeLink reports whether a path of a lab is one that is only ever copied, and never followed, on this machine.
func mayBeLink(lab *labs.Lab, name string) bool {
	roots := []string{"starter"}
	for _, node := range lab.Nodes {
		roots = append(roots, node.Files...)
	}
	isAbove := func(dir, other string) bool { return strings.HasPrefix(other+"/", dir+"/") }
	return slices.ContainsFunc(roots, func(root string) bool { return isAbove(root, name) }) &&
		!slices.ContainsFunc(roots, func(root string) bool { return isAbove(name, root) })
}

// StartCopy is Start for a lab that will not stay where it is, as one from a zip: the folder gets a
// learner's copy of it. In a folder that is started already, it brings in the lab's corrections.
func StartCopy(lab *labs.Lab, dir string, options Options) (*Folder, Started, error) {
	f, started, err := bringIn(lab, "./"+path.Join(copyDir, lab.Name), dir, options)
	if err == nil && !started.New && !started.Corrected {
		var files labs.Files
		if files, err = f.given(); err == nil {
			err = f.writeMissing(files, &started)
		}
	}
	return f, started, err
}

// bringIn starts a lab, or else brings in what has changed in it. It puts back nothing that the learner has deleted.
func bringIn(lab *labs.Lab, location, dir string, options Options) (f *Folder, started Started, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, started, err
	}
	if err := fitForFolder(lab.Name); err != nil {
		return nil, started, err
	}
	if refused := outwardLinks(lab, message.New("start.outward-link-refused")); len(refused) > 0 {
		return nil, started, refused[0]
	}
	if err := os.MkdirAll(filepath.Join(dir, OwnDir), 0o755); err != nil {
		return nil, started, err
	}
	defer os.Remove(filepath.Join(dir, OwnDir)) // it is empty only if the lab was refused
	defer lockStart(dir)()
	var old marker
	if err := load(dir, markerName, &old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, started, err
	}
	m := old.renewed(location, options)
	switch {
	case isCourse(dir):
		return nil, started, message.New("folder.is-a-course").With("Dir", dir)
	case old.Lab != "" && filepath.Base(old.Lab) != lab.Name:
		return nil, started, holdsAnother(dir, old, lab)
	case old.Lab != "" && !SameValues(lab, old.Learner, m.Learner):
		return nil, started, anotherLearners(dir, old, m)
	}
	var before labs.Files
	if previous, err := open(dir, old, ""); old.Lab != "" && err == nil {
		if before, _ = previous.given(); before != nil && previous.hasUntouchedGuide(old) {
			guide, _ := previous.Read(GuideName)
			before[GuideName] = labs.File{Data: guide}
		}
	}
	changed := false
	if location != lab.Name {
		if changed, err = (&Folder{Dir: dir, Lab: lab}).install(lab); err != nil {
			return nil, started, err
		}
	}
	if f, err = open(dir, m, ""); err != nil {
		return nil, started, err
	}
	if before == nil {
		started, err = f.writeStarter(m, old)
		return f, started, err
	}
	started.Corrected = changed
	if changed {
		_ = os.Remove(filepath.Join(dir, OwnDir, progressName)) // it was a grade of the lab as it was
	}
	err = cmp.Or(f.mark(m), f.merge(before, &started))
	return f, started, err
}

func fitForFolder(name string) error {
	if _, err := filepath.Localize(name); err != nil || strings.HasPrefix(name, ".") || isReserved(name) {
		return message.New("start.bad-lab-name").With("Name", name)
	}
	return nil
}

// given is the files that a start writes: the starter's, and the guide.
func (f *Folder) given() (labs.Files, error) {
	files, err := f.Lab.Starter()
	if _, own := files[GuideName]; err != nil || own {
		return files, err
	}
	guide, err := f.guideText()
	files[GuideName] = labs.File{Data: []byte(guide)}
	return files, err
}

// merge brings in what the lab gives now and did not give before, except where the learner has made changes of their own.
func (f *Folder) merge(before labs.Files, started *Started) error {
	now, err := f.given()
	if err != nil {
		return err
	}
	all := union(before, now)
	added := labs.Files{}
	for _, name := range all.Paths() {
		old, had := before[name]
		file, has := now[name]
		mine, absent := f.Read(name)
		switch {
		case has && absent == nil && bytes.Equal(mine, file.Data):
		case !had:
			added[name] = file
		case all[name].Dir || all[name].Link != "" || has && sameText(old.Data, file.Data): // git on Windows rewrites the copy too
		case absent != nil || !sameText(mine, old.Data):
			if has {
				started.Outdated = append(started.Outdated, name)
			}
		case has:
			err, started.Updated = f.Write(name, file.Data), append(started.Updated, name)
		default:
			err, started.Updated = f.Delete(name), append(started.Updated, name)
		}
		if err != nil {
			return err
		}
	}
	err = f.writeMissing(added, started)
	started.Outdated, started.Kept = append(started.Outdated, started.Kept...), nil
	return err
}
