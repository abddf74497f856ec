package report

import (
	"iter"
	"slices"

	"labctl/grader"
)

// These replace the message of every hidden check. Two equal messages can thus have different causes.
const (
	hiddenFailure = "A hidden check did not pass."
	hiddenError   = "A hidden check could not be made. Tell your instructor."
)

func concealed(results iter.Seq[grader.Result]) iter.Seq[grader.Result] {
	return func(yield func(grader.Result) bool) {
		for result := range results {
			if !yield(Conceal(result)) {
				return
			}
		}
	}
}

// Conceal leaves of each hidden check only its status and points.
func Conceal(result grader.Result) grader.Result {
	// A check's error becomes the message of its step, and of the result.
	secret := map[string]bool{}
	result.Steps = slices.Clone(result.Steps)
	for i := range result.Steps {
		checks := slices.Clone(result.Steps[i].Checks)
		for k, check := range checks {
			if sofar, seen := secret[check.Message]; check.Status == grader.Error && check.Message != "" {
				secret[check.Message] = check.Hidden && (sofar || !seen)
			}
			if check.Hidden {
				checks[k] = bare(check)
			}
		}
		result.Steps[i].Checks = checks
	}
	for i, step := range result.Steps {
		if secret[step.Message] {
			result.Steps[i].Message = hiddenError
		}
	}
	if secret[result.Message] {
		result.Message = hiddenError
	}
	return result
}

func bare(check grader.CheckResult) grader.CheckResult {
	check = grader.CheckResult{Type: "hidden", Status: check.Status, Score: check.Score, MaxScore: check.MaxScore, Hidden: true}
	switch check.Status {
	case grader.Passed:
	case grader.Error:
		check.Message = hiddenError
	default:
		check.Message = hiddenFailure
	}
	return check
}
