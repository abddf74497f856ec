package workbench

import (
	"cmp"
	"net/http"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/learn/workspace"
)

// versionView is another version of a file, which the learner can read and put back: the starter's, or a kept copy.
type versionView struct {
	ID         string    `json:"id"`
	Path       string    `json:"path"`
	Starter    bool      `json:"starter,omitempty"`
	Time       time.Time `json:"time,omitzero"` // when a copy was kept
	Restorable bool      `json:"restorable"`    // it has a place in the folder

	read func() ([]byte, error)
}

func versionsOf(folder *workspace.Folder) ([]versionView, error) {
	all := []versionView{}
	for _, kept := range folder.KeptCopies() {
		_, err := folder.Path(kept.Name)
		all = append(all, versionView{
			ID: "kept/" + kept.ID, Path: cmp.Or(kept.Name, kept.ID), Time: kept.Time, Restorable: err == nil,
			read: func() ([]byte, error) { return folder.ReadKept(kept) },
		})
	}
	changed, err := folder.ChangedStarter()
	for _, name := range changed.Paths() {
		all = append(all, versionView{
			ID: "starter/" + name, Path: name, Starter: true, Restorable: true,
			read: func() ([]byte, error) { return changed[name].Data, nil },
		})
	}
	return all, err
}

func (b *bench) versions(*http.Request) ([]versionView, error) { return versionsOf(b.folder.Load()) }

// version finds the one that a request names, and reads it.
func (b *bench) version(r *http.Request) (versionView, []byte, error) {
	all, err := versionsOf(b.folder.Load())
	for _, version := range all {
		if version.ID == r.URL.Query().Get("id") {
			data, err := version.read()
			return version, data, err
		}
	}
	return versionView{}, nil, cmp.Or(err, refuse(http.StatusNotFound, message.New("workbench.no-such-version")))
}

type versionText struct {
	Text string `json:"text"`
	Diff string `json:"diff"` // from the file as it is now
}

func (b *bench) readVersion(r *http.Request) (versionText, error) {
	version, data, err := b.version(r)
	text := plaintext.Decode(data[:min(len(data), largestFile)])
	return versionText{text, b.diffFromDisk(version.Path, text)}, err
}

// restoreVersion keeps a copy of what it replaces, so it can itself be undone.
func (b *bench) restoreVersion(r *http.Request) (none, error) {
	version, data, err := b.version(r)
	if err != nil {
		return none{}, err
	}
	return none{}, b.edit(func() error {
		if !version.Restorable {
			return message.New("workbench.not-restorable")
		}
		_, err := b.folder.Load().Replace(version.Path, data)
		return err
	})
}

// keepVersion keeps text that the editor is about to drop.
func (b *bench) keepVersion(r *http.Request) (none, error) {
	folder, name := b.folder.Load(), r.URL.Query().Get("path")
	file, err := body[fileView](r)
	if err := cmp.Or(reachable(folder, name), err); err != nil {
		return none{}, err
	}
	_, err = folder.Keep(name, []byte(file.Text))
	return none{}, err
}

// diff holds the editor's text against the file on disk.
func (b *bench) diff(r *http.Request) (differenceView, error) {
	name := r.URL.Query().Get("path")
	file, err := body[fileView](r)
	if err := cmp.Or(reachable(b.folder.Load(), name), err); err != nil {
		return differenceView{}, err
	}
	return differenceView{name, b.diffFromDisk(name, file.Text)}, nil
}

func (b *bench) diffFromDisk(name, text string) string {
	file, _ := fileOf(b.folder.Load(), name)
	return hunks(udiff.Unified(name, name, plaintext.Decode([]byte(file.Text)), text))
}
