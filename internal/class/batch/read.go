package batch

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"labctl/grader"
	"labctl/internal/base/plaintext"
)

// stored is what a file of results holds.
type stored struct {
	entries []entry
	torn    bool // the file ends in the middle of a result, as when labctl was killed while it wrote
}

// readFile reads the results at path, or on standard input if path is "-".
func readFile(path string) (stored, error) {
	if path == "-" {
		return scan(os.Stdin, "standard input", false)
	}
	file, err := os.Open(path)
	if err != nil {
		return stored{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return stored{}, err
	}
	if info.IsDir() {
		return stored{}, fmt.Errorf("%s is a folder. Name the files of results in it, as in %[1]s/*.jsonl.", path)
	}
	return scan(file, path, info.Mode().IsRegular())
}

// scan keeps only the place of each result if the source can be read again, and else the result itself.
func scan(source io.Reader, path string, rereadable bool) (s stored, err error) {
	buffered := bufio.NewReader(source)
	source = buffered
	// PowerShell's > writes a byte-order mark, and may write UTF-16.
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] >= 0xef {
		source, rereadable = plaintext.NewReader(buffered), false
	}
	var lines lineIndex
	var kept bytes.Buffer // what the decoder has read past the last entry
	if !rereadable {
		source = io.TeeReader(source, &kept)
	}
	decoder := json.NewDecoder(io.TeeReader(source, &lines))
	for {
		before := decoder.InputOffset()
		decoder.More() // passes over blank lines, so that the offset is the entry's
		start := decoder.InputOffset()
		var result grader.Result
		err := decoder.Decode(&result)
		end := decoder.InputOffset()
		if errors.Is(err, io.EOF) {
			return s, nil
		}
		if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
			return s, err
		}
		if err != nil && end == start && isTorn(io.MultiReader(decoder.Buffered(), source)) {
			s.torn = true
			return s, nil
		}
		err = faultOf(result, err)
		if newer, ok := errors.AsType[newerFormat](err); ok {
			return s, fmt.Errorf("%s: %w", path, newer)
		} else if err != nil {
			return s, fmt.Errorf("%s:%d: entry %d is not a result (%w). Results are written by labctl grade --format json.", path, lines.at(start), len(s.entries)+1, err)
		}

		e := entryOf(result)
		e.path, e.offset, e.size = path, start, int(end-start)
		if !rereadable {
			e.data = bytes.Clone(kept.Next(int(end - before))[start-before:])
		}
		s.entries = append(s.entries, e)
	}
}

// lineIndex records where the newlines are in what is written to it, to turn an offset into a line number.
type lineIndex struct {
	size     int64
	newlines []int64
}

func (x *lineIndex) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		x.size += int64(len(line))
		if line[len(line)-1] == '\n' {
			x.newlines = append(x.newlines, x.size-1)
		}
	}
	return len(text), nil
}

func (x *lineIndex) at(offset int64) int {
	before, _ := slices.BinarySearch(x.newlines, offset)
	return before + 1
}

// isTorn reports whether all that is left of a file is the start of one result. After a power cut
// it may be zeros instead.
func isTorn(rest io.Reader) bool {
	data, err := io.ReadAll(io.LimitReader(rest, 256<<20))
	data = bytes.TrimSpace(bytes.TrimRight(data, "\x00"))
	start := []byte(`{"format":`)
	if err != nil || bytes.ContainsRune(data, '\n') || !bytes.HasPrefix(data, start[:min(len(start), len(data))]) {
		return false
	}
	return len(data) == 0 || errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(&struct{}{}), io.ErrUnexpectedEOF)
}

type newerFormat int

func (f newerFormat) Error() string {
	return fmt.Sprintf("these results have format %d, and this labctl reads up to %d: upgrade labctl.", int(f), grader.Format)
}

// faultOf says why what was decoded, with this error, is no result.
func faultOf(result grader.Result, err error) error {
	// A field of another type does not stop the decoder, so the format is known even then.
	switch misfit, mistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case result.Format > grader.Format:
		return newerFormat(result.Format)
	case mistyped && misfit.Field == "" && misfit.Value == "array":
		return errors.New("it is a list, which `jq -c '.[]'` turns into lines")
	case mistyped:
		return fmt.Errorf("its %s is a JSON %s, which does not belong there", cmp.Or(misfit.Field, "whole"), misfit.Value)
	case err != nil:
		return err
	case result.Format < 1 || result.Lab == "" || result.Submission == "":
		return errors.New("it lacks a format, a lab or a submission")
	case !slices.Contains([]grader.Status{grader.Passed, grader.Failed, grader.Error}, result.Status):
		return fmt.Errorf("its status is %q", result.Status)
	case result.Score < 0 || result.Score > result.MaxScore:
		return fmt.Errorf("its score is %d of %d", result.Score, result.MaxScore)
	case result.Shard != nil && (result.Shard.Index < 1 || result.Shard.Index > result.Shard.Of || result.Shard.Of > maxShards):
		return fmt.Errorf("it is from shard %d/%d", result.Shard.Index, result.Shard.Of)
	}
	return nil
}
