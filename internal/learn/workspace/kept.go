package workspace

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
)

const (
	keptDir   = OwnDir + "/kept"
	keptIndex = "kept.json"
	// largestDeletion bounds what Delete copies.
	largestDeletion = 64 << 20
)

// Kept is a copy of a version of a file that was replaced or deleted.
type Kept struct {
	ID   string    // the copy's name under .labctl/kept
	Name string    // the file's; empty if it is not known
	Time time.Time // when the copy was made
}

// keptNames says which file each copy is of, since a copy's own name has no folders.
type keptNames struct {
	Format int               `json:"format"`
	Names  map[string]string `json:"names"`
}

// Update changes a JSON file of OwnDir. One that is missing starts as the zero value, and so does one
// that cannot be read, of which a copy is kept.
func Update[T any](f *Folder, name string, change func(*T)) error {
	defer lockChanges(f.Dir)()
	var value T
	if err := Load(f, name, &value); err != nil {
		value = *new(T)
		if data, err := os.ReadFile(filepath.Join(f.Dir, OwnDir, name)); err == nil {
			if err := f.write(keptDir+"/"+keptID(name, data), data); err != nil {
				return err
			}
		}
	}
	change(&value)
	return Store(f, name, value)
}

func keptID(name string, data []byte) string {
	const longest = 200 // file systems take names of 255 bytes
	flat := strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", "_")
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%s.%x", strings.ToValidUTF8(flat[max(len(flat)-longest, 0):], ""), sum[:3])
}

// Keep copies a version of a file to .labctl/kept before it is overwritten, and returns the copy's path.
func (f *Folder) Keep(name string, data []byte) (string, error) {
	id := keptID(name, data)
	if err := f.write(keptDir+"/"+id, data); err != nil {
		return "", err
	}
	return keptDir + "/" + id, Update(f, keptIndex, func(index *keptNames) {
		if index.Names == nil {
			index.Names = map[string]string{}
		}
		index.Format, index.Names[id] = Format, name
	})
}

// KeptCopies lists the copies, the newest first.
func (f *Folder) KeptCopies() []Kept {
	var index keptNames
	_ = Load(f, keptIndex, &index)
	dir, _ := f.resolve(keptDir)
	entries, _ := os.ReadDir(dir)
	var all []Kept
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			all = append(all, Kept{entry.Name(), index.Names[entry.Name()], info.ModTime()})
		}
	}
	slices.SortFunc(all, func(a, b Kept) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID)) })
	return all
}

// ReadKept returns what a copy holds.
func (f *Folder) ReadKept(copied Kept) ([]byte, error) {
	at, err := f.resolve(keptDir + "/" + copied.ID)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(at)
}

// Replace is Write, after keeping a copy of what the file held. It returns the copy's path, if it made one.
func (f *Folder) Replace(name string, data []byte) (kept string, err error) {
	switch old, err := f.Read(name); {
	case errors.Is(err, fs.ErrPermission): // it could be written over, but not copied
		return "", plainly(name, err)
	case err == nil && !bytes.Equal(old, data):
		if kept, err = f.Keep(name, old); err != nil {
			return "", err
		}
	}
	return kept, f.Write(name, data)
}

// Delete removes a file or a whole folder, after keeping a copy of each file.
func (f *Folder) Delete(name string) error {
	at, err := f.Path(name)
	if err != nil {
		return err
	}
	var files []string
	var size int64
	err = fs.WalkDir(os.DirFS(f.Dir), name, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files, size = append(files, file), size+info.Size()
		if len(files) > f.Lab.Limits.Files || size > largestDeletion {
			return message.New("folder.too-much-to-keep").With("Name", name)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return plainly(name, err)
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(f.Dir, file))
		if err == nil {
			_, err = f.Keep(file, data)
		}
		if err != nil {
			return plainly(file, err)
		}
	}
	return plainly(name, os.RemoveAll(at))
}

// Given returns a file as the lab gave it, the guide included. The layers are steps' folders that lie over it, in order.
func (f *Folder) Given(name string, layers ...string) ([]byte, error) {
	given, err := f.given()
	if err != nil {
		return nil, err
	}
	for _, dir := range slices.Backward(append([]string{""}, layers...)) {
		if file, found := given[path.Join(dir, name)]; found && !file.Dir && file.Link == "" {
			return file.Data, nil
		}
	}
	return nil, message.Sentences(message.New("folder.not-in-starter").With("Name", name), suggest.Worded(name, given.Paths()))
}
