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
}

// entry is where a result is stored, and what a merge needs to know of it.
type entry struct {
	path   string
	offset int64
	size   int
	data   []byte // the result itself, where it cannot be read again from path

	submission     string
	status         grader.Status
	lab, labDigest string
	shard          grader.Shard // zero if there is none
}

func entryOf(result grader.Result) entry {
	e := entry{submission: result.Submission, status: result.Status, lab: result.Lab, labDigest: result.LabDigest}
	if result.Shard != nil {
		e.shard = *result.Shard
	}
	return e
}

// read opens the file anew each time: Windows cannot replace a file that is open.
func (e entry) read() ([]byte, error) {
	if e.data != nil {
		return e.data, nil
	}
	file, err := os.Open(e.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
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
	if json.Unmarshal(data, &result) != nil || result.Submission != e.submission {
		return result, fmt.Errorf("%s changed while it was in use", e.path)
	}
	return result, nil
}

// All reads the results in order. It stops at one that it cannot read, which Err then tells.
func (r *Results) All() iter.Seq[grader.Result] {
	return func(yield func(grader.Result) bool) {
		for _, e := range r.entries {
			result, err := e.result()
			if err != nil {
				r.err = err
			}
			if err != nil || !yield(result) {
				return
			}
		}
	}
}

// Err returns the error that cut All short, if any.
func (r *Results) Err() error { return r.err }

// Status is the worst among the results: error, then failed, then passed.
func (r *Results) Status() grader.Status {
	for _, status := range []grader.Status{grader.Error, grader.Failed} {
		if slices.ContainsFunc(r.entries, func(e entry) bool { return e.status == status }) {
			return status
		}
	}
	return grader.Passed
}

// encode returns a result's line in the json format.
func encode(result grader.Result) ([]byte, error) {
	var line bytes.Buffer
	err := report.Write(&line, "json", slices.Values([]grader.Result{result}), report.Options{})
	return line.Bytes(), err
}
