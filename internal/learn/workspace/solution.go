package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/lab/answers"
	"labctl/labs"
)

// Difference is how one of the learner's files differs from the solution.
type Difference struct {
	Path string
	Diff string // unified, from the learner's file to b/Path
}

// HasSolution reports whether this copy of the lab came with its solution.
func (f *Folder) HasSolution() bool {
	_, err := fs.Stat(f.Lab.FS, "solution")
	return err == nil
}

// Solution holds the learner's files against the solution of one step: its script, its folder, its
// answers, the shared files that it is the first to speak of, and the starter's files that are gone. If all
// of those agree, it looks at what else the step runs with: the other starter files that have been edited.
func (f *Folder) Solution(step *labs.Step) ([]Difference, error) {
	if !f.HasSolution() {
		return nil, message.New("folder.no-solution")
	}
	solution, err := f.Lab.Solution()
	if err != nil {
		return nil, err
	}
	starter, err := f.Lab.Starter()
	if err != nil {
		return nil, err
	}
	mine, err := f.normalised()
	if err != nil {
		return nil, err
	}
	all := union(union(starter, mine.Files), solution)
	var own, others []Difference
	for _, name := range all.Paths() {
		have, had := mine.Files[name]
		want, wanted := solution[name]
		from, to := plaintext.Decode(have.Data), plaintext.Decode(want.Data)
		_, begun := starter[name]
		untouchedBySolution := begun == wanted && bytes.Equal(starter[name].Data, want.Data)
		into := &own
		switch owner := f.Owner(name); {
		case all[name].Dir || IsEditorFile(name):
			continue
		case name == answers.FileName:
			to, wanted = withAnswers(from, answers.Parse(want.Data), step), had
		case owner != nil && owner.ID != step.ID:
			continue
		case owner != nil, !untouchedBySolution && f.concerns(step, name, solution):
		case begun && wanted && !had:
			to = plaintext.Decode(starter[name].Data)
		case begun && wanted && f.firstToName(name, solution) <= f.Index(step), begun && untouchedBySolution:
			into = &others
		default:
			continue
		}
		saved := mine.Saved(name)
		before, after := "a/"+saved, "b/"+saved
		var header string
		if source := f.beneath(step, name, mine.Files); !had && wanted && source != "" {
			// What matters is how the step changes the file, not all that is in it.
			before, from, had = "a/"+mine.Saved(source), plaintext.Decode(mine.Files[source].Data), true
			header = fmt.Sprintf("diff --git %s %s\ncopy from %s\ncopy to %s\n", before, after, mine.Saved(source), saved)
		} else if !had {
			before = "/dev/null"
		} else if !wanted {
			after = "/dev/null"
		}
		if from != to || had != wanted {
			// An empty file, such as NAME.deleted, has no lines to show.
			diff := cmp.Or(udiff.Unified(before, after, from, to), "--- "+before+"\n+++ "+after+"\n")
			*into = append(*into, Difference{saved, header + diff})
		}
	}
	// Wrong answers are no reason to hide why the work fails, but a step that passes needs nothing of the others.
	onlyAnswers := !slices.ContainsFunc(own, func(d Difference) bool { return d.Path != mine.Saved(answers.FileName) })
	if unfinished, known := f.Unfinished(); onlyAnswers && (!known || f.Index(unfinished) <= f.Index(step)) {
		own = append(own, others...)
	}
	return own, nil
}

// beneath is the file that one in a step's folder would be laid over, or "".
func (f *Folder) beneath(step *labs.Step, name string, files labs.Files) string {
	within, laid := strings.CutPrefix(name, step.Files+"/")
	if !laid {
		return ""
	}
	source := ""
	for _, earlier := range append([]labs.Step{{}}, f.Lab.Steps[:f.Index(step)]...) {
		if _, found := files[path.Join(earlier.Files, within)]; found && (earlier.Files != "" || earlier.ID == "") {
			source = path.Join(earlier.Files, within)
		} else if _, deleted := files[earlier.Files+"/"+within+labs.DeletedSuffix]; deleted {
			source = ""
		}
	}
	return source
}

// Owner is the step whose script a path is, or in whose folder it lies, or else nil.
func (f *Folder) Owner(name string) *labs.Step {
	for i, step := range f.Lab.Steps {
		if name == step.Script || step.Files != "" && strings.HasPrefix(name, step.Files+"/") {
			return &f.Lab.Steps[i]
		}
	}
	return nil
}

func withAnswers(sheet string, key answers.Sheet, step *labs.Step) string {
	given := answers.Parse([]byte(sheet))
	for _, question := range step.Questions() {
		// Any prediction is right, so one that has been made stays.
		made := question.Kind == "prediction" && len(given[question.ID].Items) > 0
		if want := key[question.ID]; !made && !answers.Same(given[question.ID].Items, want.Items, false) {
			sheet = string(answers.Set([]byte(sheet), question.ID, want.Text))
		}
	}
	return sheet
}

// concerns guesses whether a file that every step shares is part of one step's solution. It is the work
// of the first step that names it, and of any later one that has nothing else for the learner to write.
func (f *Folder) concerns(step *labs.Step, name string, solution labs.Files) bool {
	first, index := f.firstToName(name, solution), f.Index(step)
	return first == index || first < index && step.Run != "" && step.Files == ""
}

// firstToName is the index of the first step that speaks of a file, or else of the first that runs anything.
func (f *Folder) firstToName(name string, solution labs.Files) int {
	guide, _ := f.Guide()
	// Another file may have the same base name, so the whole path is looked for first.
	for _, spelling := range []string{name, path.Base(name)} {
		for i, step := range f.Lab.Steps {
			said := append([]string{step.Run, string(solution[step.Script].Data), guide.Sections[step.ID]}, step.Hints...)
			if strings.Contains(strings.Join(said, "\n"), spelling) {
				return i
			}
		}
	}
	return max(0, slices.IndexFunc(f.Lab.Steps, func(step labs.Step) bool { return step.Run != "" || step.Script != "" }))
}
