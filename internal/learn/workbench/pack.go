package workbench

import (
	"net/http"
	"strings"

	"labctl/internal/learn/handin"
)

// packedView is what `labctl pack` prints.
type packedView struct {
	Scores  string `json:"scores"`
	Written string `json:"written"`
}

// pack writes the zip to hand in: of the lab that the request names, or else of the course.
func (s *Server) pack(r *http.Request) (packedView, error) {
	dir, lang := s.options.Dir, s.Language()
	if r.PathValue("lab") != "" {
		b, err := s.bench(r)
		if err != nil {
			return packedView{}, err
		}
		dir = b.folder.Load().Dir
	}
	plan, err := handin.Of(dir, lang)
	if err != nil {
		return packedView{}, err
	}
	var scores strings.Builder
	err = plan.Write(r.Context(), &scores, s.options.Nodes)
	return packedView{strings.TrimSpace(scores.String()), plan.Written(plan.Zip).In(lang)}, err
}
