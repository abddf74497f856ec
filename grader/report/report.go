// Package report renders results: for a terminal, for CI systems and for gradebooks.
//
// In every format a learner's text stays text, and a submission that could not be graded gets no score.
package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"labctl/grader"
	"labctl/internal/suggest"
	"labctl/internal/term"
)

// formats is every format, in the order in which help lists them.
var formats = []format{
	{name: "terminal", write: writeTerminal},
	{name: "json", write: writeJSON, forStaff: true},
}

type format struct {
	name  string
	write func(*job) error
	// forStaff formats always show hidden checks. The others may reach a learner.
	forStaff bool
	// single formats hold one submission.
	single bool
}

// Options adjusts a report. The zero value suits a learner.
type Options struct {
	// Verbose adds each step's command, output and passed checks to the terminal format.
	Verbose bool
	// ShowHidden tells what hidden checks ask and why they failed. Without it only json and html do.
	ShowHidden bool
}

// job is one report in the writing. Its writer keeps the first error, so formats need not check each write.
type job struct {
	*bufio.Writer
	Options
	results iter.Seq[grader.Result]
	palette term.Palette
	columns int // 0 if unknown
	getenv  func(string) string
}

// Formats returns the names of the formats.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// Write renders the results of one lab. It may range over them several times and keeps none, so a
// class can be read from disk as it goes.
func Write(w io.Writer, formatName string, results iter.Seq[grader.Result], options Options) error {
	f, err := find(formatName)
	if err != nil {
		return err
	}
	if f.single {
		if n := count(results); n != 1 {
			return fmt.Errorf("The %s format holds one submission, and there are %d. Grade one at a time, or choose another --format.", f.name, n)
		}
	}
	if !f.forStaff && !options.ShowHidden {
		results = concealed(results)
	}
	j := &job{bufio.NewWriter(w), options, results, term.For(w), term.Columns(w), os.Getenv}
	if err := f.write(j); err != nil {
		return err
	}
	return j.Flush()
}

// Terminal writes one result in the terminal format.
func Terminal(w io.Writer, result grader.Result, options Options) error {
	return Write(w, "terminal", func(yield func(grader.Result) bool) { yield(result) }, options)
}

func find(name string) (format, error) {
	for _, f := range formats {
		if f.name == name {
			return f, nil
		}
	}
	return format{}, fmt.Errorf("There is no format %q.%s The formats are %s.",
		name, suggest.Hint(name, Formats()), strings.Join(Formats(), ", "))
}

func (j *job) printf(format string, args ...any) { fmt.Fprintf(j, format, args...) }

// first returns the first result, which is the only one of a single format.
func (j *job) first() grader.Result {
	for result := range j.results {
		return result
	}
	return grader.Result{}
}

func count(results iter.Seq[grader.Result]) (n int) {
	for range results {
		n++
	}
	return n
}

func writeJSON(j *job) error {
	encoder := json.NewEncoder(j)
	encoder.SetEscapeHTML(false)
	for result := range j.results {
		if result.Steps == nil {
			result.Steps = []grader.StepResult{}
		}
		if err := encoder.Encode(result); err != nil {
			return err
		}
	}
	return nil
}
