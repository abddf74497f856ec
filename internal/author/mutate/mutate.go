// Package mutate changes a lab's solution in two ways. Breaks show what the checks miss, and rewrites
// that keep the meaning show what the checks demand without need.
package mutate

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/answers"
	"labctl/labs"
)

// Mutant is the solution with one file broken or rewritten.
type Mutant struct {
	File          string // within the submission
	Line          int
	What          string // such as "drop mode"
	Before, After string // the file's text

	absent bool // the file is left out
	added  labs.Files
}

// Apply returns a copy of the solution with the change in it.
func (m Mutant) Apply(solution labs.Files) labs.Files {
	files := maps.Clone(solution)
	maps.Copy(files, m.added)
	files[m.File] = labs.File{Data: []byte(m.After)}
	if m.absent {
		delete(files, m.File)
	}
	return files
}

// Of lists the breaks of a lab's solution, by file and line. Only what the learner is to write is broken:
// not the lines that the starter, or an earlier step's copy of the file, has already. A variable is
// replaced with its value on any line of a file that the learner edits.
func Of(lab *labs.Lab) ([]Mutant, error) {
	starter, solution, err := starterAndSolution(lab)
	if err != nil {
		return nil, err
	}
	known := valuesOf(lab, solution)
	var mutants []Mutant
	for name, text := range changedTexts(starter, solution) {
		if name == answers.FileName {
			mutants = append(mutants, applyEach(name, text, breakAnswers(lab, text))...)
			continue
		}
		given, inStarter := starter[name]
		if !inStarter && (hasCode(text) || strings.HasSuffix(name, labs.DeletedSuffix)) {
			mutants = append(mutants, Mutant{File: name, Line: 1, What: "leave out the file", Before: text, absent: true})
		}
		kind, old := kindOf(lab, name, text), plaintext.Decode(given.Data)
		edits := onNewLines(kind.breaks(text), text, old, replacedText(lab, solution, name))
		edits = append(edits, undoRemovals(text, old)...)
		if kind == hclFile {
			edits = append(edits, known.hardCodeHCL(text)...)
		} else {
			edits = append(edits, known.hardCodeJinja(text)...)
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

func starterAndSolution(lab *labs.Lab) (starter, solution labs.Files, err error) {
	starter, err = lab.Starter()
	if err == nil {
		solution, err = lab.Solution()
	}
	return starter, solution, err
}

// changedTexts yields the name and text of each text file that the solution adds or changes.
func changedTexts(starter, solution labs.Files) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for _, name := range solution.Paths() {
			file := solution[name]
			given, inStarter := starter[name]
			if file.Dir || file.Link != "" || !isText(file.Data) || inStarter && bytes.Equal(file.Data, given.Data) {
				continue
			}
			if !yield(name, plaintext.Decode(file.Data)) {
				return
			}
		}
	}
}

// fileKind is the language of a file.
type fileKind int

const (
	plainText fileKind = iota
	scriptFile
	hclFile
	yamlText
)

func kindOf(lab *labs.Lab, name, text string) fileKind {
	switch ext := path.Ext(name); {
	case ext == ".sh", strings.HasPrefix(text, "#!"), slices.ContainsFunc(lab.Steps, func(s labs.Step) bool { return s.Script == name }):
		return scriptFile
	case ext == ".tf", ext == ".tfvars", ext == ".tofu":
		return hclFile
	case ext == ".yaml", ext == ".yml", ext == "" && strings.Contains(name, "_vars/"):
		return yamlText
	}
	return plainText
}

func (k fileKind) breaks(text string) []edit {
	switch k {
	case scriptFile:
		return breakScript(text)
	case hclFile:
		return breakHCL(text)
	case yamlText:
		return breakYAML(text)
	}
	return breakText(text)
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
