package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"labctl/internal/base/term"
)

// Expand returns the files and folders that the arguments name. It expands the patterns that a shell has
// left alone, as those on Windows do.
func Expand(args []string) ([]string, error) {
	var paths []string
	for _, arg := range args {
		// A link that leads nowhere is a submission that cannot be graded, not a wrong call.
		if _, err := os.Lstat(arg); arg == "-" || errors.Is(err, fs.ErrPermission) || err == nil {
			paths = append(paths, filepath.Clean(arg))
			continue
		}
		matches, _ := filepath.Glob(arg)
		before := len(paths)
		for _, match := range matches {
			if filepath.Base(match)[0] != '.' { // as in a shell
				paths = append(paths, match)
			}
		}
		if len(paths) == before {
			return nil, fmt.Errorf("There is no file or folder %q.", arg)
		}
	}
	return paths, nil
}

// Distinct drops the paths that were named before.
func Distinct(paths []string) (distinct []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		if !seen[path] {
			seen[path], distinct = true, append(distinct, path)
		}
	}
	return distinct
}

// Label is a submission's path as results give it: the same on every system, and fit for JSON.
func Label(path string) string {
	path = filepath.ToSlash(path)
	if !utf8.ValidString(path) {
		return term.Line(path)
	}
	return path
}
