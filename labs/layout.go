package labs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"labctl/internal/base/glob"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
)

// unlimited is for a lab's own folders, which are trusted.
var unlimited = Limits{Submission: math.MaxInt64 - 1, Files: math.MaxInt}

// Folder reads one of the lab's own folders, with the parameters' values written into names and texts.
// One that does not exist is empty.
func (l *Lab) Folder(dir string) (Files, error) {
	files, err := l.rawFolder(dir)
	if err != nil || len(l.values) == 0 {
		return files, err
	}
	expanded := Files{}
	for name, file := range files {
		file.Link = l.expand(file.Link)
		if file.Data != nil && bytes.IndexByte(file.Data, 0) < 0 {
			file.Data = []byte(l.expand(string(file.Data)))
		}
		if !fs.ValidPath(l.expand(name)) || isOfAnotherProgram(l.expand(name)) {
			return nil, fmt.Errorf("%s/%s would be named %q, which is no path that the folder may hold: give its parameter other choices.", dir, name, l.expand(name))
		}
		expanded[l.expand(name)] = file
	}
	return expanded, nil
}

func (l *Lab) rawFolder(dir string) (Files, error) {
	if _, err := fs.Stat(l.FS, dir); errors.Is(err, fs.ErrNotExist) {
		return Files{}, nil
	}
	folder, err := fs.Sub(l.FS, dir)
	if err != nil {
		return nil, err
	}
	return read(folder, func(path string, _ bool) bool { return isOfAnotherProgram(path) }, unlimited)
}

// isOfAnotherProgram reports whether a path is in neverGraded, also on a disk that ignores case.
// A lab must not write there: git runs what .git tells it to.
func isOfAnotherProgram(path string) bool {
	return glob.Any(neverGraded, path) || glob.Any(neverGraded, strings.ToLower(path))
}

// Starter is what a learner begins with. If the lab asks questions, it has a sheet for the answers.
func (l *Lab) Starter() (Files, error) {
	files, err := l.Folder("starter")
	if _, own := files[answers.FileName]; err == nil && !own {
		if sheet := l.blankSheet(); sheet != "" {
			files[answers.FileName] = File{Data: []byte(sheet)}
		}
	}
	return files, err
}

// Solution is the solution, laid over the starter.
func (l *Lab) Solution() (Files, error) { return l.over(l.Starter, "solution") }

// AlternativeNames lists the folders under alternatives/.
func (l *Lab) AlternativeNames() []string {
	entries, _ := fs.ReadDir(l.FS, "alternatives") // most labs have none
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && !glob.Any(neverGraded, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Alternative is an honest answer in another style than the solution's, laid over the starter.
func (l *Lab) Alternative(name string) (Files, error) { return l.over(l.Starter, "alternatives/"+name) }

// Mistake is one of the mistakes, laid over the solution.
func (l *Lab) Mistake(name string) (Files, error) { return l.over(l.Solution, "mistakes/"+name) }

func (l *Lab) over(base func() (Files, error), dir string) (Files, error) {
	below, err := base()
	if err != nil {
		return nil, err
	}
	layer, err := l.Folder(dir)
	if err == nil && len(layer) == 0 {
		err = fmt.Errorf("the lab %s has no files in %s/", l.Name, dir)
	}
	if sheet, answered := layer[answers.FileName]; answered && strings.HasPrefix(dir, "mistakes/") {
		// A later answer corrects an earlier one, so a mistake need hold only those that it gets wrong.
		layer[answers.FileName] = File{Data: fmt.Appendf(nil, "%s\n%s", below[answers.FileName].Data, sheet.Data)}
	}
	return below.Overlay(layer), err
}

func (l *Lab) blankSheet() string {
	var sheet strings.Builder
	for _, step := range l.Steps {
		for _, question := range step.Questions() {
			text := question.Text
			for i, choice := range question.Choices {
				text += fmt.Sprintf("\n  %s) %s", check.Letter(i), choice)
			}
			fmt.Fprintf(&sheet, "# [%s] %s\n%s:\n\n", step.ID, strings.ReplaceAll(text, "\n", "\n# "), question.ID)
		}
	}
	return strings.TrimSuffix(sheet.String(), "\n")
}

// Digest changes whenever something that decides a grade does: the lab file, or a node's files.
// It is the same for every learner.
func (l *Lab) Digest() (string, error) {
	text, err := fs.ReadFile(l.FS, FileName)
	if err != nil {
		return "", err
	}
	graded := Files{FileName: {Data: text}}
	for _, node := range l.Nodes {
		for _, dir := range node.Files {
			files, err := l.rawFolder(dir)
			if err != nil {
				return "", err
			}
			graded[dir] = File{Data: []byte(files.Digest())}
		}
	}
	return graded.Digest(), nil
}
