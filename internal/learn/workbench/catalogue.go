package workbench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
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
	lab   *labs.Lab
}

func cardOf(id string, lab *labs.Lab) card {
	return card{
		ID: id, Title: lab.Title, Summary: lab.Summary, Course: lab.Course, Minutes: lab.Minutes,
		Steps: len(lab.Steps), MaxScore: lab.MaxScore(), order: cmp.Or(lab.Order, math.MaxInt), lab: lab,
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
	all, lang, started := catalogue{Dir: s.options.Dir}, s.Language(), s.started()
	begun := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(started)) {
		folder, err := workspace.Open(started[id], lang)
		if err != nil {
			all.Labs = append(all.Labs, card{ID: id, Title: id, Problem: message.Of(err).In(lang), order: math.MaxInt})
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

// obstacles says, by id, why labs of the catalogue cannot run on this machine. Finding out starts nodes,
// so the page asks after it has drawn the catalogue.
func (s *Server) obstacles(r *http.Request) (map[string]string, error) {
	all, err := s.catalogue(r)
	found, tried := map[string]string{}, map[string]error{}
	for _, c := range all.Labs {
		if c.lab == nil {
			continue
		}
		kind := kindOfNodes(c.lab)
		if _, worked := s.probed.Load(kind); worked {
			continue
		}
		if _, known := tried[kind]; !known {
			tried[kind] = tryNodes(r.Context(), c.lab, s.options.Nodes)
		}
		if tried[kind] == nil {
			s.probed.Store(kind, true)
		} else {
			// The reason may come from another lab of the kind, whose name is in its first line.
			reason := message.Of(tried[kind]).In(s.Language())
			_, rest, _ := strings.Cut(reason, "\n")
			found[c.ID] = cmp.Or(rest, reason)
		}
	}
	return found, err
}

func tryNodes(ctx context.Context, lab *labs.Lab, options runner.Options) error {
	nodes, err := runner.New(ctx, lab, options)
	if err == nil {
		_ = nodes.Close()
	}
	return err
}

// kindOfNodes is the same for labs that ask the same of a runtime.
func kindOfNodes(lab *labs.Lab) string {
	needs := []string{lab.Runtime, fmt.Sprint(lab.Network)}
	for _, node := range lab.Nodes {
		needs = append(needs, fmt.Sprint(node.Image, len(node.Users) > 0, node.Setup != ""))
	}
	slices.Sort(needs)
	return strings.Join(slices.Compact(needs), "|")
}

// start begins a built-in lab in a folder of its name.
func (s *Server) start(r *http.Request) (none, error) {
	name := r.PathValue("lab")
	if s.single || !slices.Contains(labs.BuiltinNames(), name) {
		return none{}, refuse(http.StatusNotFound, message.New("workbench.no-such-lab").With("Lab", name))
	}
	dir := filepath.Join(s.options.Dir, name)
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return none{}, refuse(http.StatusConflict, message.New("workbench.in-the-way").With("Path", dir))
	}
	_, _, err := workspace.Start(name, dir, workspace.Options{Lang: s.Language()})
	return none{}, err
}
