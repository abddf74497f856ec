package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"labctl/grader"
	"labctl/internal/base/atomicfile"
)

// Journal is a file of results in the json format, to which each is added as it finishes.
// A result that cannot be written is kept in memory, so that there is still a report.
type Journal struct {
	path    string
	file    *os.File
	size    int64
	scratch bool
	earlier map[journalKey]entry // the last one counts
	// byOwner has a course's results again, with the owner for the submission.
	byOwner map[journalKey]entry
}

// OpenJournal starts the journal at path anew, or with resume goes on with what is there.
func OpenJournal(path string, resume bool) (*Journal, error) {
	j := &Journal{path: path, earlier: map[journalKey]entry{}, byOwner: map[journalKey]entry{}}
	var kept []entry
	if resume {
		old, err := readFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		kept = old.entries
	}
	// A file in UTF-8 is continued where it is, since a full disk has no room for a copy.
	inPlace := len(kept) > 0 && kept[0].data == nil
	if !inPlace {
		if err := j.rewrite(kept); err != nil {
			return nil, err
		}
	}
	for _, e := range kept {
		j.earlier[e.key()] = e
		if e.outline.Course != nil {
			j.byOwner[journalKey{e.outline.Lab, e.outline.Owner}] = e
		}
	}
	var err error
	if j.file, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil || !inPlace {
		return j, err
	}
	// This drops a torn last line, after which nothing could be added.
	last := kept[len(kept)-1]
	j.size = last.offset + int64(last.size) + 1
	_, err = j.file.WriteAt([]byte("\n"), j.size-1)
	return j, errors.Join(err, j.file.Truncate(j.size))
}

// ScratchJournal returns a journal that lasts until Close.
func ScratchJournal() *Journal {
	file, err := os.CreateTemp("", "labctl-results-*.jsonl")
	if err != nil {
		return &Journal{scratch: true}
	}
	// With no name, it is not left behind however labctl ends. Windows refuses this, and Close tries again.
	_ = os.Remove(file.Name())
	return &Journal{path: file.Name(), file: file, scratch: true}
}

func (j *Journal) add(result grader.Result) (entry, error) {
	line, err := encode(result)
	if err != nil {
		return entry{}, err
	}
	e := entryOf(result)
	e.size, e.data = len(line), line
	j.store(&e)
	return e, nil
}

// store moves an entry from memory to the file, if the disk has room now.
func (j *Journal) store(e *entry) {
	if j.file == nil || e.data == nil {
		return
	}
	if _, err := j.file.WriteAt(e.data, j.size); err != nil {
		_ = j.file.Truncate(j.size) // if this fails, the next write covers the torn line, or a reader drops it
		return
	}
	e.path, e.offset, e.data = j.path, j.size, nil
	j.size += int64(e.size)
	if j.scratch {
		e.file = j.file
	}
}

// Finish leaves just these results in the file, in their order. If it cannot, its error says where they are.
func (j *Journal) Finish(results *Results) error {
	if j.scratch {
		return nil
	}
	unsaved := 0
	for i := range results.entries {
		j.store(&results.entries[i])
		if results.entries[i].data != nil {
			unsaved++
		}
	}
	j.closeFile()
	err := j.rewrite(results.entries)
	if err == nil {
		return nil
	}
	if unsaved == 0 {
		return fmt.Errorf("%w\nNo grade is lost: all are in %s. Make room, and give the same command with --resume.", err, j.path)
	}
	if spare, spareErr := saveElsewhere(results.entries); spareErr == nil {
		return fmt.Errorf("%w\nAll the results are saved in %s. Make room, move that file to %s, and give the same command with --resume.", err, spare, j.path)
	}
	return fmt.Errorf("%w\n%s has all but %d of the results. Make room, and give the same command with --resume.", err, j.path, unsaved)
}

// saveElsewhere writes the results to the temporary folder, which may be on another disk.
func saveElsewhere(entries []entry) (string, error) {
	file, err := os.CreateTemp("", "labctl-saved-results-*.jsonl")
	if err != nil {
		return "", err
	}
	_ = file.Close() // it only takes the name
	spare := Journal{path: file.Name()}
	if err := spare.rewrite(slices.Clone(entries)); err != nil {
		return "", errors.Join(err, os.Remove(spare.path))
	}
	return spare.path, nil
}

// Close removes a scratch journal, after which its results cannot be read.
func (j *Journal) Close() {
	j.closeFile()
	if j.scratch && j.path != "" {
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
