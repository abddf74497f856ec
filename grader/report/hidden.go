package report

import (
	"slices"

	"labctl/grader"
	"labctl/internal/base/message"
)

// These replace the message of every hidden check. Two equal messages can thus have different causes.
func hiddenFailureMessage() message.Message { return message.New("replay.hidden-failed") }

func hiddenErrorMessage() message.Message { return message.New("replay.hidden-error") }

// isHiddenFailure reports whether a text is what stands for a concealed failure, in any language.
func isHiddenFailure(text string) bool {
	return text == hiddenFailureMessage().In(message.English) || text == hiddenFailureMessage().In(message.Japanese)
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
				checks[k] = bare(check, result.Lang)
			}
		}
		result.Steps[i].Checks = checks
	}
	for i, step := range result.Steps {
		if secret[step.Message] {
			result.Steps[i].Message, result.Steps[i].Reason = hiddenErrorMessage().In(result.Lang), grader.ReasonHidden
			result.Steps[i].Wording = step.Wording.Saying(hiddenErrorMessage())
		}
	}
	if secret[result.Message] {
		result.Message, result.Wording = hiddenErrorMessage().In(result.Lang), result.Wording.Saying(hiddenErrorMessage())
	}
	return result
}

func bare(check grader.CheckResult, lang string) grader.CheckResult {
	check = grader.CheckResult{Type: "hidden", Status: check.Status, Score: check.Score, MaxScore: check.MaxScore, Hidden: true}
	if check.Status == grader.Passed {
		return check
	}
	why := hiddenFailureMessage()
	if check.Status == grader.Error {
		why = hiddenErrorMessage()
	}
	check.Reason, check.Message, check.Wording = grader.ReasonHidden, why.In(lang), grader.Texts{Message: why}.Wording()
	return check
}
