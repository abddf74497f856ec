package python

import (
	"compress/gzip"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/quick"
)

type recording struct {
	Files       []string
	Environment map[string]string
	Cases       [][3]any // the function, its arguments, and Python's answer, which is nil for an error
}

func readRecording(t *testing.T) (r recording) {
	t.Helper()
	file, err := os.Open("testdata/recorded.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(&r)
	}
	if err != nil || len(r.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return r
}

func listOrNil[T any](items []T, err error) any {
	if err != nil {
		return nil
	}
	return append([]T{}, items...)
}

func iniRows(text string, dialect INIDialect) (rows [][]any, err error) {
	file, err := ParseINI(text, dialect)
	if err != nil {
		return nil, err
	}
	for _, section := range file.Sections {
		options, _ := file.Options(section.Name)
		for _, option := range options {
			row := []any{section.Name, option.Key, nil, nil}
			if !option.NoValue {
				row[2] = option.Value
				if value, err := file.Interpolate(option.Value, options); err == nil {
					row[3] = value
				}
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func TestAnswersAreThoseOfPython(t *testing.T) {
	t.Parallel()
	recorded, dir := readRecording(t), t.TempDir()
	for _, name := range recorded.Files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	env := func(name string) (string, bool) {
		value, isSet := recorded.Environment[name]
		return value, isSet
	}
	for _, c := range recorded.Cases {
		args := c[1].([]any)
		text := args[0].(string)
		var got any
		switch c[0] {
		case "match":
			got = Match(text, args[1].(string))
		case "split":
			got = listOrNil(Split(text))
		case "split-commented":
			got = listOrNil(SplitCommented(text))
		case "quote":
			got = Join(text)
		case "expand":
			got = Expand(text, env)
		case "ini":
			got = listOrNil(iniRows(text, INIDialect{args[1].(bool), args[2].(bool), args[3].(bool)}))
		case "encode":
			encoded, _ := Codec(args[1].(string)).NewEncoder().Bytes([]byte(text))
			got = hex.EncodeToString(encoded)
		case "glob":
			paths := []string{}
			for _, path := range Glob(dir, text) {
				paths = append(paths, strings.TrimPrefix(path, dir+"/"))
			}
			got = slices.Sorted(slices.Values(paths))
			if len(paths) == 0 {
				got = paths
			}
		default:
			t.Fatalf("unknown function %v", c[0])
		}
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(c[2])
		if string(gotJSON) != string(wantJSON) {
			t.Errorf("%s%q = %s, Python says %s", c[0], args, gotJSON, wantJSON)
		}
	}
}

func TestSplitUndoesJoin(t *testing.T) {
	t.Parallel()
	err := quick.Check(func(words []string) bool {
		again, err := SplitCommented(Join(words...))
		return err == nil && slices.Equal(again, words)
	}, nil)
	if err != nil {
		t.Error(err)
	}
}
