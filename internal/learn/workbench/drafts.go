package workbench

import (
	"net/http"

	"labctl/internal/learn/workspace"
)

const (
	draftsName = "drafts.json"
	mostDrafts = 200
)

// draft is text that has been typed in the page and not saved. It is never graded.
type draft struct {
	Text    string `json:"text"`
	Version string `json:"version"` // of the file from which it was edited
}

type draftsFile struct {
	Format int              `json:"format"`
	Drafts map[string]draft `json:"drafts"` // by "file:PATH" or "answer:ID"
}

func draftsOf(folder *workspace.Folder) map[string]draft {
	file := draftsFile{Drafts: map[string]draft{}}
	_ = workspace.Load(folder, draftsName, &file) // storeDrafts keeps a copy of one that is damaged
	return file.Drafts
}

// HasDrafts reports whether the page has edits of a folder that were never saved.
func HasDrafts(folder *workspace.Folder) bool { return len(draftsOf(folder)) > 0 }

func (b *bench) drafts(*http.Request) (map[string]draft, error) {
	return draftsOf(b.folder.Load()), nil
}

// storeDrafts takes the drafts that have changed. A null one has been saved or given up.
func (b *bench) storeDrafts(r *http.Request) (none, error) {
	changes, err := body[map[string]*draft](r)
	if err != nil {
		return none{}, err
	}
	return none{}, workspace.Update(b.folder.Load(), draftsName, func(file *draftsFile) {
		file.Format = workspace.Format
		if file.Drafts == nil {
			file.Drafts = map[string]draft{}
		}
		for key, changed := range changes {
			if _, known := file.Drafts[key]; changed == nil {
				delete(file.Drafts, key)
			} else if known || len(file.Drafts) < mostDrafts {
				file.Drafts[key] = *changed
			}
		}
	})
}
