package workbench

import (
	"net/http"

	"labctl/internal/learn/workspace"
)

func (b *bench) drafts(*http.Request) (map[string]workspace.Draft, error) {
	return b.folder.Load().Drafts(), nil
}

func (b *bench) storeDrafts(r *http.Request) (none, error) {
	changes, err := body[map[string]*workspace.Draft](r)
	if err != nil {
		return none{}, err
	}
	return none{}, b.folder.Load().StoreDrafts(changes)
}
