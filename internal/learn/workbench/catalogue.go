package workbench

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

type catalogue struct {
	Dir   string `json:"dir"`
	Labs  []card `json:"labs"`
	Title string `json:"title,omitempty"` // of the course, if Dir is one's
	Next  string `json:"next,omitempty"`  // the course's lab to work on
}

type card struct {
	ID        string `json:"id"` // its folder's name
	Title     string `json:"title"`
	Summary   string `json:"summary"`
	Course    string `json:"course"`
	Minutes   int    `json:"minutes"`
	Steps     int    `json:"steps"`
	Started   bool   `json:"started"`
	Score     int    `json:"score"`
	MaxScore  int    `json:"max_score"`
	Problem   string `json:"problem,omitempty"`   // why a started folder does not open
	Untouched bool   `json:"untouched,omitempty"` // its folder is as it was started
	Due       string `json:"due,omitempty"`
	Overdue   bool   `json:"overdue,omitempty"`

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
		c.Started, c.Score, c.Untouched = true, folder.Progress().Score, folder.Progress().Score == 0 && folder.Untouched()
		all.Labs, begun[folder.Lab.Name] = append(all.Labs, c), true
	}
	if course, err := workspace.OpenCourse(s.options.Dir); err == nil && !s.single {
		all.arrange(course, lang)
	} else if !s.single {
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

// arrange makes the catalogue that of a course: its labs in its order, and then any other that is started there.
func (c *catalogue) arrange(course *workspace.Course, lang string) {
	now := time.Now()
	c.Title, c.Next = course.Title(lang), course.Next(now)
	for i := range c.Labs {
		c.Labs[i].Course, c.Labs[i].order = "", math.MaxInt
	}
	for order, entry := range course.Labs {
		// A folder that holds another lab must not pass for this one.
		c.Labs = slices.DeleteFunc(c.Labs, func(other card) bool {
			return other.ID == entry.Name && other.lab != nil && other.lab.Name != entry.Name
		})
		i := slices.IndexFunc(c.Labs, func(other card) bool { return other.ID == entry.Name })
		if i < 0 {
			_, err := course.Open(entry, lang)
			i, c.Labs = len(c.Labs), append(c.Labs, card{ID: entry.Name, Title: entry.Name, Problem: message.Of(err).In(lang)})
		}
		lab := &c.Labs[i]
		done := lab.Started && lab.Score == lab.MaxScore
		lab.Course, lab.order, lab.Due = c.Title, order, entry.DueNote(now, done).In(lang)
		lab.Overdue = !done && !entry.Due.IsZero() && entry.Due.Before(now)
	}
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
			tried[kind] = runner.Check(r.Context(), c.lab, s.options.Nodes)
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

// kindOfNodes is the same for labs that ask the same of a runtime.
func kindOfNodes(lab *labs.Lab) string {
	needs := []string{lab.Runtime, fmt.Sprint(lab.Network, runner.NeedsImages(lab)), lab.Engine}
	for _, node := range lab.Nodes {
		needs = append(needs, fmt.Sprint(node.Image, node.Server, len(node.Users) > 0, node.Setup != ""))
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
