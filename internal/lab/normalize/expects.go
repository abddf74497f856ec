package normalize

import (
	"strings"

	"labctl/labs"
)

// TopNames returns a test for the names that a submission has at its top, in any spelling that Submission
// accepts. It is nil if the lab names no file. The starter and the solution give names too.
func TopNames(l *labs.Lab, starter, solution labs.Files) func(name string) bool {
	names := map[string]bool{}
	for _, name := range append(expectedFiles(l, starter), starter.Overlay(solution).Paths()...) {
		// Any repository has a README, so it does not show where the work is.
		if top, _, _ := strings.Cut(name, "/"); !strings.HasPrefix(top, "README") && !strings.HasPrefix(top, ".") {
			names[foldName(top)] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return func(name string) bool { return names[foldName(name)] }
}

// SameName reports whether Submission would read a file of one name as the other.
func SameName(one, other string) bool { return foldName(one) == foldName(other) }
