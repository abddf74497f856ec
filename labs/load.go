package labs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/decode"
)

// FileName is the file that makes a folder a lab.
const FileName = "lab.toml"

// Options choose among the forms of a lab.
type Options struct {
	// Lang is a two-letter language for the guide, titles, hints and questions. What a lab has not
	// translated stays as written. It never changes a grade.
	Lang string
	// Learner is the id from which the lab's parameters are drawn.
	Learner string
}

// Problem is one thing wrong with a lab.
type Problem struct {
	File    string // within the lab's folder
	Line    int
	Message string
	Warning bool // the lab works in spite of it
}

func (p Problem) String() string {
	if p.Warning {
		p.Message = "warning: " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

func (p Problem) within(dir string) Problem {
	p.File = path.Join(dir, p.File)
	return p
}

// BrokenError lists all that is wrong with a lab.
type BrokenError struct {
	Dir      string // how to name the lab's folder
	Problems []Problem
}

func (e *BrokenError) Error() string {
	var lines []string
	for _, p := range e.Problems {
		lines = append(lines, p.within(e.Dir).String())
	}
	return strings.Join(lines, "\n")
}

// Load reads the lab in a folder. If the lab is at fault, the error is a *BrokenError.
func Load(folder fs.FS, name string, options Options) (*Lab, error) {
	source, err := readLabFile(folder, name)
	if err != nil {
		return nil, err
	}
	return parse(folder, name, source, options).orBroken()
}

func readLabFile(folder fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(folder, FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is not a lab: it has no %s", name, FileName)
	}
	return plaintext.Decode(data), err
}

// parsed is a lab that may have problems, with the document that lists them.
type parsed struct {
	lab      *Lab
	document *decode.Document
}

func parse(folder fs.FS, name, source string, options Options) parsed {
	document := decode.Parse(source)
	document.Lang = options.Lang
	lab := &Lab{
		Name: name, FS: folder, source: source, options: options, at: document.Top(),
		Limits: defaultLimits, Generated: []string{"*.tfstate*", ".terraform/"},
	}
	// A newer format's other keys would only be reported as unknown.
	if format, _ := document.Root["format"].(int64); format > Format {
		lab.at.Key("format").Errorf("this lab has format %d, and this labctl reads up to %d: upgrade labctl.", format, Format)
	} else if document.Root != nil {
		lab.drawValues(document)
		decode.Into(lab.at, document.Root, lab)
		lab.validate()
	}
	return parsed{lab, document}
}

func (p parsed) problems() []Problem {
	var problems []Problem
	for _, problem := range p.document.Problems() {
		problems = append(problems, Problem{File: FileName, Line: problem.Line, Message: problem.Message})
	}
	return problems
}

func (p parsed) orBroken() (*Lab, error) {
	if problems := p.problems(); problems != nil {
		return nil, &BrokenError{Dir: p.lab.Name, Problems: problems}
	}
	return p.lab, nil
}
