package workspace

const (
	draftsName = "drafts.json"
	mostDrafts = 200
)

// Draft is text that has been typed in the workbench and not saved. It is never graded.
type Draft struct {
	Text    string `json:"text"`
	Version string `json:"version"` // of the file from which it was edited
}

type draftsFile struct {
	Format int              `json:"format"`
	Drafts map[string]Draft `json:"drafts"`
}

// Drafts returns the folder's drafts, by "file:PATH" or "answer:ID".
func (f *Folder) Drafts() map[string]Draft {
	file := draftsFile{Drafts: map[string]Draft{}}
	_ = Load(f, draftsName, &file) // StoreDrafts keeps a copy of one that is damaged
	return file.Drafts
}

// HasDrafts reports whether the workbench has edits that were never saved.
func (f *Folder) HasDrafts() bool { return len(f.Drafts()) > 0 }

// StoreDrafts takes the drafts that have changed. A nil one has been saved or given up.
func (f *Folder) StoreDrafts(changes map[string]*Draft) error {
	return Update(f, draftsName, func(file *draftsFile) {
		file.Format = Format
		if file.Drafts == nil {
			file.Drafts = map[string]Draft{}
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
