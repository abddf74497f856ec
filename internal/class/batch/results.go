// Package batch grades a class: many at a time, each result stored as it finishes, in shards that are
// merged later, and from where an earlier run stopped.
package batch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"slices"

	"labctl/grader"
	"labctl/grader/report"
)

// Results is a list of results that stay on disk until they are asked for, so that memory does not
// grow with a class's transcripts.
type Results struct {
	entries []entry
	err     error
	// Amend, if set, changes each result as it is read.
	Amend func(*grader.Result)
}

// entry is where a result is stored, and what a merge needs to know of it.
type entry struct {
	path   string
	file   *os.File // read in place of path, if it is set
	offset int64
	size   int
	data   []byte // the result itself, where it cannot be read again from path

	outline grader.Result // without its steps, and whatever else is large
}

func entryOf(result grader.Result) entry {
	result.Steps, result.Wording, result.Fingerprints, result.Unnamed = nil, grader.Wording{}, nil, nil
	return entry{outline: result}
}

// shard is zero if the result is of none.
func (e entry) shard() grader.Shard {
	if e.outline.Shard == nil {
		return grader.Shard{}
	}
	return *e.outline.Shard
}

// journalKey tells a result from the others in a journal. It has a lab only in a course.
type journalKey struct{ lab, submission string }

func (e entry) key() journalKey {
	if e.outline.Course == nil {
		return journalKey{submission: e.outline.Submission}
	}
	return journalKey{e.outline.Lab, e.outline.Submission}
}

// outcome is the status, except that missing work is no error: it is Blocked.
func (e entry) outcome() grader.Status {
	if e.outline.Withheld == grader.NotHandedIn {
		return grader.Blocked
	}
	return e.outline.Status
}

// holds reports whether the entry has just this result.
func (e entry) holds(result grader.Result) bool {
	stored, readErr := e.read()
	line, err := encode(result)
	return readErr == nil && err == nil && bytes.Equal(bytes.TrimSpace(stored), bytes.TrimSpace(line))
}

// read opens the file anew each time: Windows cannot replace a file that is open.
func (e entry) read() ([]byte, error) {
	if e.data != nil {
		return e.data, nil
	}
	file := e.file
	if file == nil {
		var err error
		if file, err = os.Open(e.path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	data := make([]byte, e.size)
	if _, err := file.ReadAt(data, e.offset); err != nil {
		return nil, fmt.Errorf("%s changed while it was in use: %w", e.path, err)
	}
	return data, nil
}

func (e entry) result() (result grader.Result, err error) {
	data, err := e.read()
	if err != nil {
		return result, err
	}
	if json.Unmarshal(data, &result) != nil || result.Submission != e.outline.Submission {
		return result, fmt.Errorf("%s changed while it was in use", e.path)
	}
	return result, nil
}

// All reads the results in order. It stops at one that it cannot read, which Err then tells.
func (r *Results) All() iter.Seq[grader.Result] { return r.read(r.entries) }

// maxHeld bounds the results, by their size in JSON, that OfLab keeps in memory.
const maxHeld = 24 << 20

// OfLab is All for one lab's results. Unless they are very large, it reads them once for any number of passes.
func (r *Results) OfLab(name string) iter.Seq[grader.Result] {
	entries := slices.DeleteFunc(slices.Clone(r.entries), func(e entry) bool { return e.outline.Lab != name })
	size := 0
	for _, e := range entries {
		size += e.size
	}
	if size > maxHeld {
		return r.read(entries)
	}
	return slices.Values(slices.Collect(r.read(entries)))
}

// Outlines is All without the steps and the fingerprints. It reads nothing from disk.
func (r *Results) Outlines() iter.Seq[grader.Result] {
	return func(yield func(grader.Result) bool) {
		for _, e := range r.entries {
			if !yield(r.amended(e.outline)) {
				return
			}
		}
	}
}

func (r *Results) amended(result grader.Result) grader.Result {
	result = withHandIn(result)
	if r.Amend != nil {
		r.Amend(&result)
	}
	return result
}

// At is All for the results at these positions.
func (r *Results) At(positions []int) iter.Seq[grader.Result] {
	entries := make([]entry, len(positions))
	for i, position := range positions {
		entries[i] = r.entries[position]
	}
	return r.read(entries)
}

func (r *Results) read(entries []entry) iter.Seq[grader.Result] {
	return func(yield func(grader.Result) bool) {
		for _, e := range entries {
			result, err := e.result()
			if err != nil {
				r.err = err
				return
			}
			if !yield(r.amended(result)) {
				return
			}
		}
	}
}

// Labs lists the labs that there are results of, in the order of their first results.
func (r *Results) Labs() (names []string) {
	for _, e := range r.entries {
		if !slices.Contains(names, e.outline.Lab) {
			names = append(names, e.outline.Lab)
		}
	}
	return names
}

// Len is the number of results.
func (r *Results) Len() int { return len(r.entries) }

// Err returns the error that cut All short, if any.
func (r *Results) Err() error { return r.err }

// Status is the worst among the results: error, then failed, then passed. Missing work has failed.
func (r *Results) Status() grader.Status {
	worst := grader.Passed
	for _, e := range r.entries {
		if e.outcome() == grader.Error {
			return grader.Error
		} else if e.outcome() != grader.Passed {
			worst = grader.Failed
		}
	}
	return worst
}

// encode returns a result's line in the json format.
func encode(result grader.Result) ([]byte, error) {
	var line bytes.Buffer
	err := report.Write(&line, "json", slices.Values([]grader.Result{result}), report.Options{})
	return line.Bytes(), err
}
