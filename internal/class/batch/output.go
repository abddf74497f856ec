package batch

import (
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
)

// Output is where a report goes, and in what form.
type Output struct {
	Format  string
	Path    string // "" for standard output
	Options report.Options
}

// Settle fills in the format from the file's name if need be, and refuses a path that cannot be written
// or is one of the inputs.
func (o *Output) Settle(inputs []string) error {
	if o.Path == "-" || o.Path == "/dev/stdout" {
		o.Path = ""
	}
	ending := strings.ToLower(filepath.Ext(o.Path))
	switch {
	case o.Format == "" && ending == ".csv":
		return errors.New("Say which CSV to write: --format canvas or --format moodle.")
	case slices.Contains([]string{".xlsx", ".xls", ".ods"}, ending):
		return fmt.Errorf("labctl writes no %s file. A spreadsheet opens the .csv of --format canvas or --format moodle.", ending)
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
		err := report.Write(w, o.Format, results.All(), o.Options)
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
