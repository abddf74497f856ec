package report

import (
	"fmt"
	"strings"
	"testing"

	"labctl/grader"
)

func TestRenamedTasksHideOnlyAShortCopy(t *testing.T) {
	t.Parallel()
	for length, listed := range map[int]bool{leastUnnamedEvidence: true, leastUnnamedEvidence - 1: false} {
		var results []grader.Result
		for i, unnamed := range []string{"same", "same", "c", "d", "e"} {
			result := wrong()
			result.Submission, result.Learner = fmt.Sprint("s", i), fmt.Sprint("s", i)
			result.Fingerprints = map[string]string{"site.yml": fmt.Sprint(i, ":500")}
			result.Unnamed = map[string]string{"site.yml": fmt.Sprint(unnamed, ":", length)}
			results = append(results, result)
		}
		if got := render(t, "terminal", Options{}, results...); strings.Contains(got, "s0, s1: the same work, but for names") != listed {
			t.Errorf("with %d characters:\n%s", length, got)
		}
	}
}
