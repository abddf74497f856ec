package batch

import (
	"fmt"

	"labctl/grader"
	"labctl/internal/class/submission"
)

// withHandIn reads from a result of the first release what it says only in its path and its notes:
// that the work was late, or was started under another id.
func withHandIn(result grader.Result) grader.Result {
	if result.Owner != "" {
		return result
	}
	result.Late = result.Late || submission.ParseUpload(submission.Name(result.Submission)).Late
	for _, note := range result.Notes {
		var started, graded string
		if _, err := fmt.Sscanf(note, "This folder was started as %q, but is graded as %q,", &started, &graded); err == nil && result.Status == grader.Failed {
			result.Owner, result.StartedAs, result.Withheld = graded, started, grader.OtherID
		}
	}
	return result
}
