package workbench

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"unicode/utf8"

	"labctl/internal/learn/workspace"
)

// largestFile is the most that the editor opens or saves.
const largestFile = 1 << 20

// folderView is what the pages follow of the folder.
type folderView struct {
	Fingerprint uint64                `json:"fingerprint,string"`
	Files       []entryView           `json:"files"`
	Answers     map[string]answerView `json:"answers"`
	Hints       map[string][]string   `json:"hints"` // those that have been shown, by step
}

type entryView struct {
	Path string `json:"path"`
	Dir  bool   `json:"dir,omitempty"`
}

// folderViewOf takes the answers from the last view if no file has changed: finding them reads the whole folder.
func folderViewOf(folder *workspace.Folder, last folderView) folderView {
	view := folderView{Fingerprint: folder.Fingerprint(), Files: []entryView{}, Answers: last.Answers, Hints: map[string][]string{}}
	if view.Fingerprint != last.Fingerprint {
		view.Answers = answerViews(folder.Answers())
	}
	for i, step := range folder.Lab.Steps {
		view.Hints[step.ID] = folder.Hints(&folder.Lab.Steps[i])
	}
	folder.Walk(func(name string, entry fs.DirEntry) { view.Files = append(view.Files, entryView{name, entry.IsDir()}) })
	return view
}

// fileView is a file as the editor has it. Each change names the version that it was made from, and is
// refused if the disk holds another.
type fileView struct {
	Text    string `json:"text"`
	Version string `json:"version"`         // empty if there is no such file
	Unfit   string `json:"unfit,omitempty"` // why it cannot be edited here: "large" or "encoding"
}

func versionOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func fileOf(folder *workspace.Folder, name string) (fileView, error) {
	at, err := folder.Path(name)
	if err != nil {
		return fileView{}, refuse(http.StatusForbidden, "%v.", err)
	}
	if info, err := os.Lstat(at); err == nil && info.Size() > largestFile {
		return fileView{Version: fmt.Sprint(info.Size(), info.ModTime().UnixNano()), Unfit: "large"}, nil
	}
	data, err := folder.Read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fileView{}, nil
	case err != nil:
		return fileView{}, err
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return fileView{Version: versionOf(data), Unfit: "encoding"}, nil
	}
	return fileView{Text: string(data), Version: versionOf(data)}, nil
}

func expect(folder *workspace.Folder, name, version string) error {
	switch file, err := fileOf(folder, name); {
	case err != nil || file.Version == version:
		return err
	case version == "":
		return refuse(http.StatusConflict, "%s exists already.", name)
	}
	return refuse(http.StatusConflict, "%s has changed on disk since it was opened.", name)
}

// edit makes one change to the folder at a time, and tells the pages.
func (b *bench) edit(change func() error) error {
	b.editing.Lock()
	defer b.editing.Unlock()
	defer b.changed()
	return change()
}

func (b *bench) readFile(r *http.Request) (fileView, error) {
	return fileOf(b.folder.Load(), r.URL.Query().Get("path"))
}

func (b *bench) writeFile(r *http.Request) (fileView, error) {
	folder, name := b.folder.Load(), r.URL.Query().Get("path")
	file, err := body[fileView](r)
	if err != nil {
		return fileView{}, err
	}
	if len(file.Text) > largestFile {
		return fileView{}, refuse(http.StatusRequestEntityTooLarge, "%s would be over 1 MB, which is the most that this editor saves.", name)
	}
	return fileView{Version: versionOf([]byte(file.Text))}, b.edit(func() error {
		if err := expect(folder, name, file.Version); err != nil {
			return err
		}
		return folder.Write(name, []byte(file.Text))
	})
}

func (b *bench) deleteFile(r *http.Request) (none, error) {
	folder, name := b.folder.Load(), r.URL.Query().Get("path")
	file, err := body[fileView](r)
	if err != nil {
		return none{}, err
	}
	return none{}, b.edit(func() error {
		if err := expect(folder, name, file.Version); err != nil {
			return err
		}
		return folder.Remove(name)
	})
}

func (b *bench) renameFile(r *http.Request) (none, error) {
	folder, name := b.folder.Load(), r.URL.Query().Get("path")
	request, err := body[struct{ To string }](r)
	if err != nil {
		return none{}, err
	}
	return none{}, b.edit(func() error {
		data, err := folder.Read(name)
		if err == nil {
			err = expect(folder, request.To, "")
		}
		if err == nil {
			err = folder.Write(request.To, data)
		}
		if err != nil {
			return err
		}
		return folder.Remove(name)
	})
}
