package labtest

import (
	"strings"
	"testing"

	"labctl/grader"
)

// resultOf has a step of one check for each word: a status, or "builtin-only" for what the real tools cannot grade.
func resultOf(words string) (result grader.Result) {
	for word := range strings.FieldsSeq(words) {
		c := grader.CheckResult{Type: "file", Status: grader.Status(word), Message: "why"}
		if word == "builtin-only" {
			c.Status, c.Reason = grader.Error, grader.ReasonBuiltinOnly
		}
		result.Steps = append(result.Steps, grader.StepResult{ID: word, Checks: []grader.CheckResult{c}})
	}
	return result
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		ours, theirs string
		status       grader.Status
		finding      string
	}{
		{"passed failed blocked", "passed failed blocked", grader.Passed, "alike"},
		{"passed failed blocked", "passed builtin-only passed", grader.Passed, "in 1 checks; 2 more need the built-in engine"},
		{"failed blocked", "passed passed", grader.Failed, "built-in: failed. why\n        real:     passed"},
		{"passed passed", "builtin-only blocked", grader.Failed, "real:     blocked"},
		{"error", "passed", grader.Failed, "built-in: error"},
		{"error", "error", grader.Error, "either engine"},
	} {
		if got := compare("trial", resultOf(c.ours), resultOf(c.theirs)); got.Status != c.status || !strings.Contains(got.Finding, c.finding) {
			t.Errorf("%s against %s is %s: %s", c.ours, c.theirs, got.Status, got.Finding)
		}
	}
}
