package labs

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/plaintext"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/decode"
)

// Lint lists all that is wrong with a lab, found as Find finds it: what stops it from loading, and what
// would trip a learner. Each problem's File starts with the lab's folder. The error means that there is no such lab.
func Lint(nameOrDir string) ([]Problem, error) {
	folder, name, dir, err := locate(nameOrDir)
	if err != nil {
		return nil, err
	}
	source, err := readLabFile(folder, name)
	if err != nil {
		return nil, err
	}
	parsed := parse(folder, name, source, Options{})
	l := &linter{Lab: parsed.lab, found: parsed.problems()}
	if len(l.Steps) > 0 {
		if err := cmp.Or(l.guides(), l.starter(), l.mistakes(), l.alternatives(), l.parameters(), l.lockFile()); err != nil {
			return nil, err
		}
		l.steps()
	}
	slices.SortStableFunc(l.found, func(a, b Problem) int {
		if (a.File == FileName) != (b.File == FileName) {
			return cmp.Compare(strings.TrimSuffix(a.File, FileName), strings.TrimSuffix(b.File, FileName))
		}
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	for i := range l.found {
		l.found[i] = l.found[i].within(dir)
	}
	return l.found, nil
}

type linter struct {
	*Lab
	found []Problem
}

func (l *linter) report(file string, line int, format string, args ...any) {
	l.found = append(l.found, Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (l *linter) errorf(at decode.At, format string, args ...any) {
	l.report(FileName, at.Span().First, format, args...)
}

func (l *linter) warnf(at decode.At, format string, args ...any) {
	l.warnAt(FileName, at.Span().First, format, args...)
}

func (l *linter) warnAt(file string, line int, format string, args ...any) {
	l.report(file, line, format, args...)
	l.found[len(l.found)-1].Warning = true
}

func (l *linter) stepAt(i int) decode.At { return l.at.Key("steps").Index(i) }

func (l *linter) steps() {
	for i, step := range l.Steps {
		if len(step.Hints) == 0 && len(step.Checks) > 0 {
			l.warnf(l.stepAt(i), `the step %q has no hints: add hints = ["..."] for whoever is stuck.`, step.ID)
		}
	}
}

func (l *linter) guides() error {
	names := l.guideNames()
	if !slices.Contains(names, "guide.md") {
		l.errorf(l.at, "the lab has no guide.md: write an introduction there, then a \"## <step id>\" section for each step.")
	}
	for _, name := range names {
		guide, err := l.readGuide(name)
		if err != nil {
			return err
		}
		for i, step := range l.Steps {
			if _, found := guide.Sections[step.ID]; !found && answers.ValidID(step.ID) {
				l.errorf(l.stepAt(i).Key("id"), "%s has no section for this step: add the heading \"## %s\".", name, step.ID)
			}
		}
		data, err := fs.ReadFile(l.FS, name)
		if err != nil {
			return err
		}
		text := plaintext.Decode(data)
		if i := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
			l.report(name, i+1, "this line is not UTF-8, so learners cannot read it: save the file as UTF-8.")
		}
		l.markers(name, text, guide)
	}
	return nil
}

// markers reports each question marker that labctl would not replace with its question.
func (l *linter) markers(file, text string, guide Guide) {
	askedIn := map[string]string{}
	for _, step := range l.Steps {
		if slices.ContainsFunc(step.Checks, func(c Check) bool { return c.Spec == nil }) {
			return // a check that could not be read may be the question
		}
		for _, question := range step.Questions() {
			askedIn[question.ID] = step.ID
		}
	}
	placed := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		_, comment, _ := strings.Cut(line, "<!--")
		comment, _, _ = strings.Cut(comment, "-->")
		id, isMarker := strings.CutPrefix(strings.TrimSpace(comment), "question:")
		id = strings.TrimSpace(id)
		section, hasSection := guide.Sections[askedIn[id]]
		switch {
		case !isMarker:
		case askedIn[id] == "":
			l.report(file, i+1, "no answer check has the id %q.%s", id, suggest.Hint(id, slices.Sorted(maps.Keys(askedIn))))
		case !strings.Contains(line, answers.Marker(id)):
			l.report(file, i+1, "write this marker exactly as %s", answers.Marker(id))
		case hasSection && !strings.Contains(section, answers.Marker(id)):
			l.report(file, i+1, "the question %q belongs to the step %s: move its marker to that section.", id, askedIn[id])
		case placed[id]:
			l.report(file, i+1, "the question %q is placed twice: remove one marker.", id)
		}
		placed[id] = true
	}
}

func (l *linter) starter() error {
	starter, err := l.Folder("starter")
	if err != nil {
		return err
	}
	solution, err := l.Folder("solution")
	guide, _ := l.readGuide("guide.md")
	for i, step := range l.Steps {
		if file, found := starter[step.Script]; fs.ValidPath(step.Script) && (!found || file.Dir) {
			l.errorf(l.stepAt(i).Key("script"), "there is no starter/%s: add it, with a comment that says what belongs there.%s", step.Script, suggest.Hint(step.Script, starter.Paths()))
		}
		switch at := l.stepAt(i).Key("files"); {
		case !fs.ValidPath(step.Files) || holdsFile(starter, step.Files):
		case len(solution) > 0 && !holdsFile(solution, step.Files):
			l.errorf(at, "there is no file in starter/%s/ or solution/%[1]s/: add those that the learner is to edit in this step.", step.Files)
		case path.Base(step.Files) == step.ID && strings.Contains(guide.Intro, path.Dir(step.Files)+"/"): // the introduction says where every step's files go
		case !strings.Contains(guide.Intro+guide.Sections[step.ID], step.Files):
			l.warnf(at, "there is no file in starter/%s/, and the guide does not name that folder: do either, so that learners find it.", step.Files)
		}
	}
	if len(solution) == 0 && l.HiddenPoints == 0 {
		l.warnf(l.at, "the lab has no files in solution/, so `labctl test` cannot prove it.")
	}
	if _, answered := solution[answers.FileName]; !answered && len(solution) > 0 && l.blankSheet() != "" {
		l.errorf(l.at, "the lab asks questions, and there is no solution/%s: write a line \"id: answer\" there for each.", answers.FileName)
	}
	return err
}

// holdsFile reports whether there is a file under dir. Empty folders do not count, because git drops them.
func holdsFile(files Files, dir string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(files.Under(dir))), func(f File) bool { return !f.Dir })
}

func (l *linter) mistakes() error {
	files, err := l.Folder("mistakes")
	var folders []string
	for _, name := range files.Paths() {
		if files[name].Dir && !strings.Contains(name, "/") {
			folders = append(folders, name)
		}
	}
	at := l.at.Key("mistakes")
	for _, name := range l.MistakeNames() {
		if len(files.Under(name)) == 0 {
			l.errorf(at.Key(name), "there is no file in mistakes/%s/: add those that differ from the solution.%s", name, suggest.Hint(name, slices.DeleteFunc(slices.Clone(folders), func(f string) bool { return f == name })))
		}
	}
	for _, name := range folders {
		if _, listed := l.Mistakes[name]; !listed {
			l.errorf(at, "mistakes/%s is never tested: under [mistakes], add %s = \"<the step that it must fail>\".", name, name)
		}
	}
	return err
}

// alternatives reports what labctl test would pass over, or could not give full marks.
func (l *linter) alternatives() error {
	files, err := l.Folder("alternatives")
	for _, name := range files.Paths() {
		_, answered := files[name+"/"+answers.FileName]
		switch folder := "alternatives/" + name; {
		case strings.Contains(name, "/"):
		case !files[name].Dir:
			l.warnAt(folder, 1, "this file is never tested: give each alternative a folder, such as alternatives/with-a-role/.")
		case !holdsFile(files, name):
			l.errorf(l.at, "there is no file in %s/: add a whole answer, which is laid over the starter.", folder)
		case !answered && l.blankSheet() != "":
			l.errorf(l.at, "there is no %s/%s: an alternative is laid over the starter, so it needs its own answers.", folder, answers.FileName)
		}
	}
	return err
}
