// Package workspace is the learner's folder, which is the only store of their work and progress.
//
// What labctl adds lies under .labctl/, which is never graded and never copied to a node.
package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/base/suggest"
	"labctl/labs"
)

const (
	// Format is the version of every file under OwnDir.
	Format = 1
	// OwnDir holds what labctl remembers about a folder.
	OwnDir     = ".labctl"
	markerName = "folder.json"
)

// ErrNotStarted means that neither a folder nor any above it has been started.
var ErrNotStarted = errors.New("no lab has been started")

// worded gives one of the errors that callers test for a message of its own.
type worded struct {
	message.Message
	kind error
}

func (w worded) Worded() message.Message { return w.Message }
func (w worded) Is(target error) bool    { return target == w.kind }

// Folder is a started lab. It holds no state of its own, so any number may be open on one folder.
type Folder struct {
	Dir     string // absolute
	Lab     *labs.Lab
	Learner string
	Lang    string

	course string // as in its marker
}

// Options say who takes a lab, and in which language. What is empty is as the folder remembers it,
// or else the user's name and the locale's language.
type Options struct {
	Learner string
	Lang    string

	course string // the name of the course that the lab comes with
}

type marker struct {
	Format  int            `json:"format"`
	Lab     string         `json:"lab"` // a built-in lab's name, an absolute path, or its copy's from this folder
	Learner string         `json:"learner"`
	Lang    string         `json:"lang,omitempty"`  // only if it was asked for
	Hints   map[string]int `json:"hints,omitempty"` // how many have been shown, by step
	// Starter is the WorkDigest of the starter that the folder was last given. By it, a grade knows an untouched
	// folder after the instructor has corrected the lab.
	Starter string `json:"starter,omitempty"`
	// Course is the course that the lab came with, if any. The instructor's copy then has the same name as Lab.
	Course string `json:"course,omitempty"`
}

// Open finds the started folder at or above dir, and loads its lab. An empty lang is the folder's own.
func Open(dir, lang string) (*Folder, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		return nil, worded{message.New("folder.no-such-folder").With("Dir", dir), ErrNotStarted}
	}
	for at := start; ; at = filepath.Dir(at) {
		var m marker
		switch err := load(at, markerName, &m); {
		case err == nil:
			f, err := open(at, m, lang)
			if err != nil {
				return nil, message.New("folder.lab-moved").WithMessage("Cause", message.Of(err)).With("Dir", at)
			}
			return f, nil
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case isCourse(at):
			return nil, worded{message.New("folder.is-a-course").With("Dir", at), ErrNotStarted}
		case at == filepath.Dir(at):
			return nil, worded{message.New("folder.not-started").With("Dir", start), ErrNotStarted}
		}
	}
}

func open(dir string, m marker, lang string) (*Folder, error) {
	lang = cmp.Or(lang, m.Lang, LocaleLang())
	lab, err := labs.Find(locate(dir, m.Lab), labs.Options{Lang: lang, Learner: m.Learner})
	if err != nil {
		return nil, err
	}
	return &Folder{Dir: dir, Lab: lab, Learner: m.Learner, Lang: lang, course: m.Course}, nil
}

// Load reads a JSON file of OwnDir, which has a format field. One that is not there gives fs.ErrNotExist.
func Load[T any](f *Folder, name string, into *T) error { return load(f.Dir, name, into) }

func load[T any](dir, name string, into *T) error {
	path := filepath.Join(dir, OwnDir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data = []byte(plaintext.Decode(data))
	var head struct{ Format int }
	err = json.Unmarshal(data, &head)
	if head.Format > Format {
		return message.New("folder.newer-format").With("Path", path).WithInt("Found", head.Format).WithInt("Known", Format)
	}
	if err != nil || head.Format < 1 || json.Unmarshal(data, into) != nil {
		return message.New("folder.damaged").With("Path", path).With("Dir", dir)
	}
	return nil
}

// Store writes a JSON file of OwnDir.
func Store[T any](f *Folder, name string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return f.write(OwnDir+"/"+name, append(data, '\n'))
}

// MarkerToHandIn is the file at MarkerPath, less the lab's path on this machine and the hints that were shown.
func (f *Folder) MarkerToHandIn() ([]byte, error) {
	data, err := json.MarshalIndent(marker{Format: Format, Lab: f.Lab.Name, Learner: f.Learner, Lang: f.Lang, Course: f.course}, "", "  ")
	return append(data, '\n'), err
}

// Step finds a step of the lab by its id.
func (f *Folder) Step(id string) (*labs.Step, error) { return StepOf(f.Lab, id) }

// StepOf finds a step by an id that someone typed.
func StepOf(lab *labs.Lab, id string) (*labs.Step, error) {
	if step := lab.Step(id); step != nil {
		return step, nil
	}
	ids := lab.StepIDs()
	return nil, message.Sentences(
		message.New("folder.no-such-step").With("Lab", lab.Name).With("Step", id),
		suggest.Worded(id, ids),
		message.New("folder.steps-are").With("Steps", strings.Join(ids, ", ")))
}

// Index is a step's place in the lab, from 0. For nil it is the number of steps.
func (f *Folder) Index(step *labs.Step) int {
	if step == nil {
		return len(f.Lab.Steps)
	}
	return slices.Index(f.Lab.StepIDs(), step.ID)
}

// Submission reads the learner's files as they are now. Its name and learner are set even on an error,
// which is a *labs.RefusedError if the folder is over the lab's limits.
func (f *Folder) Submission() (grader.Submission, error) {
	submission := grader.Submission{Name: filepath.Base(f.Dir), Learner: f.Learner}
	files, err := f.Lab.ReadSubmission(os.DirFS(f.Dir))
	if err == nil {
		submission.Files = files
	}
	return submission, err
}

// IsStarted reports whether a lab has been started in this very folder, and not only above it.
func IsStarted(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, OwnDir, markerName))
	return err == nil
}
