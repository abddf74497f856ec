package workbench

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"syscall"
	"unicode/utf8"

	"labctl/internal/base/message"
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
	// Keep asks a save to keep a copy of the version that it replaces.
	Keep bool `json:"keep,omitempty"`
}

func versionOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func fileOf(folder *workspace.Folder, name string) (fileView, error) {
	at, err := folder.Path(name)
	if err != nil {
		return fileView{}, refuse(http.StatusForbidden, message.Of(err))
	}
	switch info, err := os.Lstat(at); {
	case errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG):
		return fileView{}, nil // no such file; a save says why there cannot be one
	case err == nil && info.IsDir():
		return fileView{}, workspace.Exists(name)
	case err == nil && info.Size() > largestFile:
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
		return workspace.Exists(name)
	}
	return refuse(http.StatusConflict, message.New("workbench.changed-on-disk").With("Name", name))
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
		return fileView{}, tooLarge(name)
	}
	return fileView{Version: versionOf([]byte(file.Text))}, b.edit(func() error {
		if err := expect(folder, name, file.Version); err != nil {
			return err
		}
		if file.Keep {
			_, err := folder.Replace(name, []byte(file.Text))
			return err
		}
		return folder.Write(name, []byte(file.Text))
	})
}

func tooLarge(name string) error {
	return refuse(http.StatusRequestEntityTooLarge, message.New("workbench.too-large").With("Name", name))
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
		return folder.Delete(name)
	})
}

// renameFile moves a file or a folder.
func (b *bench) renameFile(r *http.Request) (none, error) {
	folder, name := b.folder.Load(), r.URL.Query().Get("path")
	request, err := body[struct{ To string }](r)
	if err != nil {
		return none{}, err
	}
	return none{}, b.edit(func() error {
		if err := reachable(folder, request.To); err != nil {
			return err
		}
		return folder.Rename(name, request.To)
	})
}

func (b *bench) makeFolder(r *http.Request) (none, error) {
	return b.editFolder(r, (*workspace.Folder).MakeFolder)
}

func (b *bench) deleteFolder(r *http.Request) (none, error) {
	return b.editFolder(r, (*workspace.Folder).Delete)
}

func (b *bench) editFolder(r *http.Request, change func(*workspace.Folder, string) error) (none, error) {
	folder, name := b.folder.Load(), r.URL.Query().Get("path")
	if err := reachable(folder, name); err != nil {
		return none{}, err
	}
	return none{}, b.edit(func() error { return change(folder, name) })
}

// reachable refuses names that are outside the learner's files.
func reachable(folder *workspace.Folder, names ...string) error {
	for _, name := range names {
		if _, err := folder.Path(name); err != nil {
			return refuse(http.StatusForbidden, message.Of(err))
		}
	}
	return nil
}
