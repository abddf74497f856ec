package workbench

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"labctl/internal/learn/workspace"
	"labctl/labs"
)

type catalogue struct {
	Dir  string `json:"dir"`
	Labs []card `json:"labs"`
}

type card struct {
	ID       string `json:"id"` // its folder's name
	Title    string `json:"title"`
	Summary  string `json:"summary"`
	Course   string `json:"course"`
	Minutes  int    `json:"minutes"`
	Steps    int    `json:"steps"`
	Started  bool   `json:"started"`
	Score    int    `json:"score"`
	MaxScore int    `json:"max_score"`
	Problem  string `json:"problem,omitempty"` // why a started folder does not open

	order int
}

func cardOf(id string, lab *labs.Lab) card {
	return card{
		ID: id, Title: lab.Title, Summary: lab.Summary, Course: lab.Course, Minutes: lab.Minutes,
		Steps: len(lab.Steps), MaxScore: lab.MaxScore(), order: cmp.Or(lab.Order, math.MaxInt),
	}
}

// started maps the name of each started folder that is served onto its path. A link is none.
func (s *Server) started() map[string]string {
	if s.single {
		return map[string]string{filepath.Base(s.options.Dir): s.options.Dir}
	}
	found := map[string]string{}
	entries, _ := os.ReadDir(s.options.Dir)
	for _, entry := range entries {
		if dir := filepath.Join(s.options.Dir, entry.Name()); entry.IsDir() && workspace.IsStarted(dir) {
			found[entry.Name()] = dir
		}
	}
	return found
}

func (s *Server) catalogue(*http.Request) (catalogue, error) {
	all, lang, started := catalogue{Dir: s.options.Dir}, s.language(), s.started()
	begun := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(started)) {
		folder, err := workspace.Open(started[id], lang)
		if err != nil {
			all.Labs = append(all.Labs, card{ID: id, Title: id, Problem: err.Error(), order: math.MaxInt})
			continue
		}
		c := cardOf(id, folder.Lab)
		c.Started, c.Score = true, folder.Progress().Score
		all.Labs, begun[folder.Lab.Name] = append(all.Labs, c), true
	}
	if !s.single {
		builtin, err := labs.Builtin(labs.Options{Lang: lang})
		if err != nil {
			return all, err
		}
		for _, lab := range builtin {
			if !begun[lab.Name] && started[lab.Name] == "" {
				all.Labs = append(all.Labs, cardOf(lab.Name, lab))
			}
		}
	}
	slices.SortStableFunc(all.Labs, func(a, b card) int { return cmp.Compare(a.order, b.order) })
	return all, nil
}

// start begins a built-in lab in a folder of its name.
func (s *Server) start(r *http.Request) (none, error) {
	name := r.PathValue("lab")
	if s.single || !slices.Contains(labs.BuiltinNames(), name) {
		return none{}, refuse(http.StatusNotFound, "There is no lab called %q to start here.", name)
	}
	dir := filepath.Join(s.options.Dir, name)
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return none{}, refuse(http.StatusConflict, "%s is in the way of the lab's folder. Move it.", dir)
	}
	_, _, err := workspace.Start(name, dir, workspace.Options{Lang: s.language()})
	return none{}, err
}
