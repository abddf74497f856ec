package labs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"labctl/internal/decode"
	"labctl/internal/plaintext"
)

// FileName is the file that makes a folder a lab.
const FileName = "lab.toml"

// Options choose among the forms of a lab.
type Options struct {
	// Lang is a two-letter language for the guide, titles, hints and questions. What a lab has not
	// translated stays as written. It never changes a grade.
	Lang string
}

// Problem is one thing wrong with a lab.
type Problem struct {
	File    string // within the lab's folder
	Line    int
	Message string
}

// BrokenError lists all that is wrong with a lab.
type BrokenError struct {
	Dir      string // how to name the lab's folder
	Problems []Problem
}

func (e *BrokenError) Error() string {
	var lines []string
	for _, p := range e.Problems {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", path.Join(e.Dir, p.File), p.Line, p.Message))
	}
	return strings.Join(lines, "\n")
}

// Load reads the lab in a folder. If the lab is at fault, the error is a *BrokenError.
func Load(folder fs.FS, name string, options Options) (*Lab, error) {
	text, err := fs.ReadFile(folder, FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a lab: it has no %s", name, FileName)
	} else if err != nil {
		return nil, err
	}
	document := decode.Parse(plaintext.Decode(text))
	document.Lang = options.Lang
	lab := &Lab{
		Name: name, FS: folder, options: options, at: document.Top(),
		Limits: defaultLimits, Generated: []string{"*.tfstate*", ".terraform/"},
	}
	// A newer format's other keys would only be reported as unknown.
	if format, _ := document.Root["format"].(int64); format > Format {
		lab.at.Key("format").Errorf("this lab has format %d, and this labctl reads up to %d: upgrade labctl.", format, Format)
	} else if document.Root != nil {
		decode.Into(lab.at, document.Root, lab)
		lab.validate()
	}
	if problems := document.Problems(); len(problems) > 0 {
		broken := &BrokenError{Dir: name}
		for _, p := range problems {
			broken.Problems = append(broken.Problems, Problem{FileName, p.Line, p.Message})
		}
		return nil, broken
	}
	return lab, nil
}
