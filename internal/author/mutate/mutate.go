// Package mutate breaks a lab's solution in many small ways, so that grading them shows what the checks miss.
package mutate

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/answers"
	"labctl/labs"
)

// Mutant is the solution with one thing broken.
type Mutant struct {
	File          string // within the submission
	Line          int
	What          string // such as "drop mode"
	Before, After string // the file's text

	absent bool // the file is left out
}

// Apply returns a copy of the solution with the break in it.
func (m Mutant) Apply(solution labs.Files) labs.Files {
	files := maps.Clone(solution)
	files[m.File] = labs.File{Data: []byte(m.After)}
	if m.absent {
		delete(files, m.File)
	}
	return files
}

// Of lists the mutants of a lab's solution, by file and line. Only what the learner is to write is
// broken: not the lines that the starter, or an earlier step's copy of the file, has already.
func Of(lab *labs.Lab) ([]Mutant, error) {
	starter, err := lab.Starter()
	if err != nil {
		return nil, err
	}
	solution, err := lab.Solution()
	if err != nil {
		return nil, err
	}
	var mutants []Mutant
	for _, name := range solution.Paths() {
		file := solution[name]
		given, inStarter := starter[name]
		if file.Dir || file.Link != "" || !isText(file.Data) || inStarter && bytes.Equal(file.Data, given.Data) {
			continue
		}
		text, old := plaintext.Decode(file.Data), plaintext.Decode(given.Data)
		var edits []edit
		if name == answers.FileName {
			edits = breakAnswers(lab, text)
		} else {
			edits = breakerOf(lab, name, text)(text)
			edits = onNewLines(edits, text, old, replacedText(lab, solution, name))
			edits = append(edits, undoRemovals(text, old)...)
			if !inStarter && (hasCode(text) || strings.HasSuffix(name, labs.DeletedSuffix)) {
				mutants = append(mutants, Mutant{File: name, Line: 1, What: "leave out the file", Before: text, absent: true})
			}
		}
		mutants = append(mutants, applyEach(name, text, edits)...)
	}
	for _, name := range starter.Paths() {
		if _, kept := solution[name]; !kept && len(starter[name].Data) > 0 {
			mutants = append(mutants, Mutant{File: name, Line: 1, What: "keep the starter's file", After: string(starter[name].Data)})
		}
	}
	return mutants, nil
}

func isText(data []byte) bool {
	return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) && !bytes.HasPrefix(data, []byte("$ANSIBLE_VAULT"))
}

// breakers holds the way to break each kind of file, by its extension. Any other goes to breakText.
var breakers = map[string]func(text string) []edit{
	".sh":     breakScript,
	".tf":     breakHCL,
	".tfvars": breakHCL,
	".tofu":   breakHCL,
	".yaml":   breakYAML,
	".yml":    breakYAML,
}

func breakerOf(lab *labs.Lab, name, text string) func(string) []edit {
	if strings.HasPrefix(text, "#!") || slices.ContainsFunc(lab.Steps, func(s labs.Step) bool { return s.Script == name }) {
		return breakScript
	}
	if breaker := breakers[path.Ext(name)]; breaker != nil {
		return breaker
	}
	if path.Ext(name) == "" && strings.Contains(name, "_vars/") {
		return breakYAML
	}
	return breakText
}

// replacedText returns what /workspace holds under a file's name before its step's folder is laid over it.
func replacedText(lab *labs.Lab, solution labs.Files, name string) string {
	for i, step := range lab.Steps {
		within, found := strings.CutPrefix(name, step.Files+"/")
		if !found {
			continue
		}
		for _, earlier := range slices.Backward(lab.Steps[:i]) {
			if file, laid := solution[earlier.Files+"/"+within]; laid {
				return plaintext.Decode(file.Data)
			}
		}
		return plaintext.Decode(solution[within].Data)
	}
	return ""
}

func applyEach(name, text string, edits []edit) []Mutant {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(lineAt(text, a.start), lineAt(text, b.start)) })
	var mutants []Mutant
	seen := map[string]bool{text: true}
	for _, e := range edits {
		if after := text[:e.start] + e.text + text[e.end:]; !seen[after] {
			seen[after] = true
			mutants = append(mutants, Mutant{File: name, Line: lineAt(text, e.start), What: e.what, Before: text, After: after})
		}
	}
	return mutants
}
