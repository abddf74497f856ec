package workbench

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// labView is all that a learner may know of a lab before asking for a hint or a solution.
type labView struct {
	Title       string     `json:"title"`
	Lang        string     `json:"lang"`
	Dir         string     `json:"dir"`
	MaxScore    int        `json:"max_score"`
	Intro       string     `json:"intro"`
	Closing     string     `json:"closing"`
	Notes       []string   `json:"notes,omitempty"` // what `labctl start` says besides the introduction
	HasSolution bool       `json:"has_solution"`
	Nodes       []nodeView `json:"nodes"`
	Steps       []stepView `json:"steps"`
}

type nodeView struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
}

type stepView struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	Guide     string         `json:"guide"` // with a marker for each question
	Run       string         `json:"run,omitempty"`
	Script    string         `json:"script,omitempty"`
	Files     string         `json:"files,omitempty"`
	Hints     int            `json:"hints"`
	Questions []questionView `json:"questions"`
}

type questionView struct {
	check.Question
	Check int `json:"check"` // its index among the step's checks
}

func labViewOf(folder *workspace.Folder) labView {
	lab := folder.Lab
	guide, err := folder.Guide()
	if err != nil {
		guide.Intro = err.Error()
	}
	if strings.HasPrefix(guide.Intro, "# ") {
		_, guide.Intro, _ = strings.Cut(guide.Intro, "\n") // the page has the title already
	}
	view := labView{Title: lab.Title, Lang: folder.Lang, Dir: folder.Dir, MaxScore: lab.MaxScore(), Intro: guide.Intro, Closing: guide.Closing}
	view.HasSolution = folder.HasSolution()
	for _, note := range folder.Notes() {
		view.Notes = append(view.Notes, note.In(folder.Lang))
	}
	for _, name := range lab.NodeNames() {
		view.Nodes = append(view.Nodes, nodeView{name, lab.Nodes[name].Aliases})
	}
	for i := range lab.Steps {
		view.Steps = append(view.Steps, stepViewOf(&lab.Steps[i], guide.Sections[lab.Steps[i].ID]))
	}
	return view
}

func stepViewOf(step *labs.Step, guide string) stepView {
	view := stepView{
		ID: step.ID, Title: cmp.Or(step.Title, step.ID), Guide: guide, Run: step.Run, Script: step.Script, Files: step.Files,
		Hints: len(step.Hints), Questions: []questionView{},
	}
	for _, question := range step.Questions() {
		index := slices.IndexFunc(step.Checks, func(c labs.Check) bool {
			asked, _ := check.QuestionOf(c.Spec)
			return asked.ID == question.ID
		})
		view.Questions = append(view.Questions, questionView{question, index})
		if marker := answers.Marker(question.ID); !strings.Contains(view.Guide, marker) {
			view.Guide += "\n\n" + marker
		}
	}
	return view
}

type answerView struct {
	Text    string   `json:"text"`
	Letters []string `json:"letters,omitempty"`
}

func answerViews(sheet answers.Sheet) map[string]answerView {
	views := map[string]answerView{}
	for _, id := range sheet.Answered() {
		views[id] = answerView{sheet[id].Text, sheet[id].Letters()}
	}
	return views
}

func (b *bench) answer(r *http.Request) (map[string]answerView, error) {
	request, err := body[struct{ Text string }](r)
	if err != nil {
		return nil, err
	}
	folder, id := b.folder.Load(), r.PathValue("question")
	if !slices.ContainsFunc(folder.Lab.Steps, func(step labs.Step) bool {
		return slices.ContainsFunc(step.Questions(), func(question check.Question) bool { return question.ID == id })
	}) {
		return nil, refuse(http.StatusNotFound, message.New("shell.no-such-question").With("ID", id))
	}
	err = b.edit(func() error { return folder.Answer(id, request.Text) })
	return answerViews(folder.Answers()), err
}

func (b *bench) hint(r *http.Request) (none, error) {
	folder := b.folder.Load()
	step, err := folder.Step(r.PathValue("step"))
	if err != nil {
		return none{}, err
	}
	// A page says how many hints it has shown, so that a second click for the same hint spends no other.
	shown, unsaid := strconv.Atoi(r.URL.Query().Get("shown"))
	return none{}, b.edit(func() error {
		if unsaid == nil && shown < len(folder.Hints(step)) {
			return nil
		}
		_, err := folder.NextHint(step)
		return err
	})
}

type differenceView struct {
	Path string `json:"path"`
	Diff string `json:"diff"` // its hunks
}

func (b *bench) solution(r *http.Request) ([]differenceView, error) {
	folder := b.folder.Load()
	step, err := folder.Step(r.PathValue("step"))
	if err != nil {
		return nil, err
	}
	differences, err := folder.Solution(step)
	views := []differenceView{}
	for _, difference := range differences {
		views = append(views, differenceView{difference.Path, hunks(difference.Diff)})
	}
	return views, err
}

// hunks is a unified diff less its header.
func hunks(diff string) string {
	if at := strings.Index(diff, "\n@@"); at >= 0 {
		return diff[at+1:]
	}
	return ""
}
