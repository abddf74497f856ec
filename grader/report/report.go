// Package report renders results: for a terminal, for CI systems and for gradebooks.
//
// In every format a learner's text stays text, and a submission that could not be graded gets no score.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/base/term"
	"labctl/internal/class/roster"
)

// formats is every format, in the order in which help lists them.
var formats = []format{
	{name: "terminal", write: writeTerminal},
	{name: "json", write: writeJSON, keepsHidden: true},
	{name: "html", write: writeHTML, keepsHidden: true},
	{name: "junit", write: writeJUnit},
	{name: "markdown", write: writeMarkdown},
	{name: "github", write: writeGitHub},
	{name: "classroom50", write: writeClassroom50, single: true},
	{name: "gradescope", write: writeGradescope, single: true, keepsHidden: true},
	{name: "prairielearn", write: writePrairieLearn, single: true},
	{name: "canvas", write: writeCanvas, check: checkCanvas},
	{name: "moodle", write: writeMoodle, check: checkGradebook},
	{name: "csv", write: writeCSV, check: checkGradebook},
}

type format struct {
	name  string
	write func(*job) error
	// keepsHidden formats get hidden checks whole: they are for staff, or hide them by their own means.
	keepsHidden bool
	// single formats hold one submission.
	single bool
	// check, which gradebook formats have, finds what is wrong with the roster before anything is graded.
	check func(*job) error
}

// Options adjusts a report. The zero value suits a learner.
type Options struct {
	// Verbose adds each step's command, output and passed checks to the terminal format.
	Verbose bool
	// ShowHidden tells what hidden checks ask and why they failed. Without it only json and html do.
	ShowHidden bool
	// Roster is the path of a CSV file of learners, which gives gradebooks their rows. Without
	// one, a submission's name is taken for the learner's login.
	Roster string
	// Assignment heads the column of scores in a gradebook of one lab. It is the lab's name if empty.
	Assignment string
	// Notify, if set, is told whom a gradebook leaves out, and why.
	Notify func(message string)
	// LabPages is the folder, from a course's html report, that has each lab's own report under its PageName.
	// CoursePage is the path from a lab's html report back to the course's. CoursePages writes both kinds in one pass.
	LabPages, CoursePage string
}

// job is a report that is being written. Its writer keeps the first error, so formats need not check each write.
type job struct {
	*bufio.Writer
	Options
	results iter.Seq[grader.Result]
	palette term.Palette
	columns int // 0 if unknown
}

// Formats returns the names of the formats.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// Write renders results, of one lab or several. It may range over them several times and keeps none, so a
// class can be read from disk as it goes.
func Write(w io.Writer, formatName string, results iter.Seq[grader.Result], options Options) error {
	f, err := choose(formatName, results, options)
	if err != nil {
		return err
	}
	if !f.keepsHidden && !options.ShowHidden {
		results = each(results, Conceal)
	}
	if f.single {
		results = each(results, withoutWithheldScore)
	}
	j := &job{bufio.NewWriter(w), options, results, term.For(w), term.Columns(w)}
	if err := f.write(j); err != nil {
		return err
	}
	return j.Flush()
}

// Check returns the error, if any, with which Write would refuse these submissions, so that it can be
// told before they are graded. Of each result it needs only Lab, Submission and Learner.
func Check(formatName string, results iter.Seq[grader.Result], options Options) error {
	f, err := choose(formatName, results, options)
	switch {
	case err != nil:
	case f.check != nil:
		err = f.check(&job{Options: options, results: results})
	case options.Roster != "":
		_, err = roster.Read(options.Roster)
	}
	return err
}

// Terminal writes one result in the terminal format.
func Terminal(w io.Writer, result grader.Result, options Options) error {
	return Write(w, "terminal", func(yield func(grader.Result) bool) { yield(result) }, options)
}

func choose(name string, results iter.Seq[grader.Result], options Options) (format, error) {
	f, err := find(name)
	switch {
	case err != nil:
		return f, err
	case f.check == nil && options.Assignment != "":
		return f, fmt.Errorf("--assignment goes with --format canvas, moodle or csv, not %s.", name)
	case f.single && count(results) != 1:
		return f, fmt.Errorf("The %s format holds one submission, and there are %d. Grade one at a time, or choose another --format.", name, count(results))
	}
	return f, nil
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
func first(results iter.Seq[grader.Result]) grader.Result {
	for result := range results {
		return result
	}
	return grader.Result{}
}

// each changes results as they are read.
func each(results iter.Seq[grader.Result], change func(grader.Result) grader.Result) iter.Seq[grader.Result] {
	return func(yield func(grader.Result) bool) {
		for result := range results {
			if !yield(change(result)) {
				return
			}
		}
	}
}

// withoutWithheldScore is for the formats that put a score straight into a gradebook.
func withoutWithheldScore(result grader.Result) grader.Result {
	if result.Withheld != "" && result.Status != grader.Error {
		result.Status = grader.Error
		result.Message = cmp.Or(result.Message, message.New("report.withheld").In(result.Lang))
	}
	return result
}

// isAlone reports whether there is just one result.
func (j *job) isAlone() bool {
	n := 0
	for range j.results {
		n++
		if n > 1 {
			break
		}
	}
	return n == 1
}

func count(results iter.Seq[grader.Result]) (n int) {
	for range results {
		n++
	}
	return n
}
