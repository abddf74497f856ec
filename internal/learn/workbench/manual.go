package workbench

import (
	"net/http"

	"labctl/internal/engine/ansible/manual"
)

// manualView is what the editor completes and explains: the same pages as ansible-doc's.
type manualView struct {
	Modules  []manual.Page       `json:"modules"`
	Keywords map[string][]string `json:"keywords"`
}

func ansibleManual(*http.Request) (manualView, error) {
	return manualView{manual.Pages(), manual.Keywords()}, nil
}
