package batch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/grader/report"
	"labctl/internal/base/atomicfile"
	"labctl/internal/base/filelock"
	"labctl/internal/base/term"
)

// Output is where a report goes, and in what form.
type Output struct {
	Format  string
	Path    string // "" for standard output
	Options report.Options
	// Feedback is a folder for a page for each learner, or "".
	Feedback string
}

// Settle fills in the format from the file's name if need be, and refuses a path that cannot be written
// or is one of the inputs.
func (o *Output) Settle(inputs []string) error {
	if o.Path == "-" || o.Path == "/dev/stdout" {
		o.Path = ""
	}
	if info, err := os.Stat(o.Feedback); err == nil && !info.IsDir() {
		return fmt.Errorf("--feedback %s is a file. Name a folder, which gets a page for each learner.", o.Feedback)
	}
	ending := strings.ToLower(filepath.Ext(o.Path))
	switch {
	case o.Format == "" && ending == ".csv":
		return errors.New("Say which CSV to write: --format csv, --format canvas or --format moodle.")
	case slices.Contains([]string{".xlsx", ".xls", ".ods"}, ending):
		return fmt.Errorf("labctl writes no %s file. A spreadsheet opens the .csv of --format csv.", ending)
	case ending == ".pdf":
		return errors.New("labctl writes no PDF. Write an .html file, and print it from a browser.")
	}
	byEnding := map[string]string{".json": "json", ".jsonl": "json", ".html": "html", ".htm": "html", ".xml": "junit", ".md": "markdown"}
	o.Format = cmp.Or(o.Format, byEnding[ending], "terminal")
	info, err := os.Stat(o.Path)
	switch {
	case err != nil:
		return nil // it is made when it is written
	case info.IsDir():
		return fmt.Errorf("--output %s is a folder. Name a file in it.", o.Path)
	case !info.Mode().IsRegular():
		return nil
	case slices.ContainsFunc(slices.Concat(inputs, []string{o.Options.Roster}), func(input string) bool {
		other, err := os.Stat(input)
		return err == nil && os.SameFile(info, other)
	}):
		return fmt.Errorf("--output %s would be written over one of the files to read. Name another.", o.Path)
	}
	o.Path, err = filepath.EvalSymlinks(o.Path) // replacing the file must not replace a link to it
	return err
}

// IsFile reports whether the report goes to an ordinary file, and not to a device or a pipe.
func (o *Output) IsFile() bool {
	info, err := os.Stat(o.Path)
	return o.Path != "" && (err != nil || info.Mode().IsRegular())
}

// JournalPath is where results are kept while they come in: the report itself if it is JSON, or beside it.
func (o *Output) JournalPath() string {
	if o.Format == "json" {
		return o.Path
	}
	return o.Path + ".results.jsonl"
}

// Lock refuses a second run with the same file, which would lose the first one's results.
func (o *Output) Lock() (unlock func(), err error) {
	if !o.IsFile() {
		return func() {}, nil
	}
	if err := o.makeFolder(); err != nil {
		return nil, err
	}
	file, err := filelock.Lock(filepath.Join(filepath.Dir(o.Path), "."+filepath.Base(o.Path)+".lock"))
	if errors.Is(err, filelock.ErrLocked) {
		return nil, fmt.Errorf("Another labctl is writing %s. Wait until it ends, or name another --output.", o.Path)
	} else if err != nil {
		// Some network file systems have no locks. If the folder cannot be written, the report's own file says so.
		return func() {}, nil
	}
	return func() { filelock.Unlock(file) }, nil
}

// OpenJournal opens the journal of this report. Only a report in a file has one that stays.
func (o *Output) OpenJournal(resume bool) (*Journal, error) {
	if !o.IsFile() {
		return ScratchJournal(), nil
	}
	if err := o.makeFolder(); err != nil {
		return nil, err
	}
	return OpenJournal(o.JournalPath(), resume)
}

func (o *Output) makeFolder() error { return os.MkdirAll(filepath.Dir(o.Path), 0o755) }

// Write writes the report. A file is replaced whole or not at all.
func (o *Output) Write(stdout io.Writer, results *Results) error {
	write := func(w io.Writer) error {
		var err error
		switch labs := results.Labs(); {
		case o.Format == "html" && o.IsFile() && len(labs) > 1:
			err = o.writeCourse(w, results)
		case o.Format == "html" && len(labs) == 1:
			err = report.Write(w, o.Format, results.OfLab(labs[0]), o.Options)
		default:
			err = report.Write(w, o.Format, results.All(), o.Options)
		}
		return cmp.Or(results.Err(), err)
	}
	switch {
	case o.Path == "":
		return write(stdout)
	case o.IsFile():
		return cmp.Or(o.makeFolder(), atomicfile.Stream(o.Path, modeOf(o.Path), write))
	}
	device, err := os.OpenFile(o.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(device), device.Close())
}

// writeCourse writes a course's page, and each lab's own in a folder beside it. In one file, a term's
// transcripts would be too much for a browser.
func (o *Output) writeCourse(w io.Writer, results *Results) error {
	dir := strings.TrimSuffix(o.Path, filepath.Ext(o.Path)) + "-labs"
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	course := report.CoursePages{Name: filepath.Base(o.Path), LabsDir: filepath.Base(dir), Roster: o.Options.Roster}
	for _, lab := range results.Labs() {
		err := atomicfile.Stream(filepath.Join(dir, report.PageName(lab)), modeOf(o.Path), func(w io.Writer) error {
			return cmp.Or(course.WriteLab(w, results.OfLab(lab)), results.Err())
		})
		if err != nil {
			return err
		}
	}
	return course.Write(w)
}

// WriteFeedback writes a page for each learner, if that was asked for. lang is for those whose work names no language.
func (o *Output) WriteFeedback(results *Results, lang string) error {
	if o.Feedback == "" {
		return nil
	}
	learners, err := report.Learners(results.Outlines(), o.Options)
	if err = cmp.Or(err, os.MkdirAll(o.Feedback, 0o755)); err != nil {
		return err
	}
	taken := map[string]bool{} // in lower case, since the disk may ignore case
	for _, learner := range learners {
		name := report.PageName(learner.ID)
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = report.PageName(fmt.Sprintf("%s (%d)", learner.ID, n))
		}
		taken[strings.ToLower(name)] = true
		var page bytes.Buffer
		if err := cmp.Or(report.Feedback(&page, learner, results.At(learner.Results), lang), results.Err()); err != nil {
			return err
		}
		path := filepath.Join(o.Feedback, name)
		if err := atomicfile.Swap(path, page.Bytes(), modeOf(path)); err != nil {
			return err
		}
	}
	if o.Options.Notify != nil {
		o.Options.Notify(fmt.Sprintf("Wrote feedback for %s to %s.", term.Plural(len(learners), "learner"), o.Feedback))
	}
	return nil
}
