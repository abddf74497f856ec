package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"labctl/grader"
	"labctl/internal/base/atomicfile"
)

// Journal is a file of results in the json format, to which each is added as it finishes.
type Journal struct {
	path    string
	file    *os.File // nil once a write has failed: results are then kept in memory, so that there is still a report
	size    int64
	scratch bool
	earlier map[string]entry // by submission; the last one counts
}

// OpenJournal starts the journal at path anew, or with resume goes on with what is there.
func OpenJournal(path string, resume bool) (*Journal, error) {
	j := &Journal{path: path, earlier: map[string]entry{}}
	var kept []entry
	if resume {
		old, err := readFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		kept = old.entries
	}
	// Writing the file again drops a torn last line, after which nothing could be added.
	if err := j.rewrite(kept); err != nil {
		return nil, err
	}
	for _, e := range kept {
		j.earlier[e.submission] = e
	}
	var err error
	j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	return j, err
}

// ScratchJournal returns a journal that Close removes.
func ScratchJournal() *Journal {
	file, err := os.CreateTemp("", "labctl-results-*.jsonl")
	if err != nil {
		return &Journal{}
	}
	return &Journal{path: file.Name(), file: file, scratch: true}
}

func (j *Journal) add(result grader.Result) (entry, error) {
	line, err := encode(result)
	if err != nil {
		return entry{}, err
	}
	e := entryOf(result)
	e.path, e.offset, e.size = j.path, j.size, len(line)
	if j.file != nil {
		if _, err := j.file.Write(line); err == nil {
			j.size += int64(len(line))
			return e, nil
		}
		j.closeFile()
	}
	e.data = line
	return e, nil
}

// Finish leaves just these results in the file, in their order.
func (j *Journal) Finish(results *Results) error {
	j.closeFile()
	if j.scratch || j.path == "" {
		return nil
	}
	return j.rewrite(results.entries)
}

// Close removes a scratch journal, after which its results cannot be read.
func (j *Journal) Close() {
	j.closeFile()
	if j.scratch {
		_ = os.Remove(j.path)
	}
}

func (j *Journal) closeFile() {
	if j.file != nil {
		_ = j.file.Close() // Finish reads everything back, and fails if a write was lost
		j.file = nil
	}
}

// rewrite replaces the file with these entries, and points them to their new places.
func (j *Journal) rewrite(entries []entry) error {
	sizes := make([]int, len(entries))
	err := atomicfile.Stream(j.path, modeOf(j.path), func(w io.Writer) error {
		var line bytes.Buffer
		for i, e := range entries {
			data, err := e.read()
			line.Reset()
			if err == nil {
				err = json.Compact(&line, data)
			}
			if err != nil {
				return err
			}
			if sizes[i], err = w.Write(append(line.Bytes(), '\n')); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	j.size = 0
	for i := range entries {
		e := &entries[i]
		e.path, e.offset, e.size, e.data = j.path, j.size, sizes[i], nil
		j.size += int64(sizes[i])
	}
	return nil
}

// modeOf keeps a file of grades as private as its owner has made it.
func modeOf(path string) fs.FileMode {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().Perm()
	}
	return 0o644
}
