package labtest

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"labctl/grader"
)

// Compare grades the solution, the alternatives and the mistakes on both engines. An outcome passes if every check that
// both can judge has the same status; its Result is the real tools'.
func Compare(ctx context.Context, builtin, realTools *grader.Grader, trials []Trial) iter.Seq[Outcome] {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return !t.Solves && !t.Alternative && t.Fails == "" })
	return inOrder(ctx, trials, func(ctx context.Context, t Trial) Outcome {
		return compare(t.Name, builtin.Grade(ctx, t.Submission), realTools.Grade(ctx, t.Submission))
	})
}

func compare(name string, ours, theirs grader.Result) Outcome {
	outcome := Outcome{Name: name, Status: grader.Passed, Finding: "is graded alike by the real tools", Result: theirs}
	var differences []string
	compared, leftOut := 0, 0
	for i, step := range theirs.Steps {
		for j, got := range step.Checks {
			switch want := ours.Steps[i].Checks[j]; {
			// A step that only one engine blocks is no new difference: its cause is in an earlier step.
			case got.Reason == grader.ReasonBuiltinOnly, want.Status == grader.Blocked && got.Status != grader.Blocked:
				leftOut++
			case got.Status == grader.Error && want.Status == grader.Error:
				outcome.Status, outcome.Finding = grader.Error, "could not be graded on either engine: "+got.Message
				return outcome
			case got.Status != want.Status:
				differences = append(differences, fmt.Sprintf("\n      %s, check %d (%s)\n        built-in: %s\n        real:     %s",
					step.ID, j+1, got.Type, verdict(want), verdict(got)))
			default:
				compared++
			}
		}
	}
	if differences != nil {
		outcome.Status, outcome.Finding = grader.Failed, "is graded differently by the real tools:"+strings.Join(differences, "")
	} else if leftOut > 0 {
		outcome.Finding += fmt.Sprintf(" in %d checks; %d more need the built-in engine", compared, leftOut)
	}
	return outcome
}

func verdict(c grader.CheckResult) string {
	if c.Status == grader.Passed {
		return string(c.Status)
	}
	return fmt.Sprintf("%s. %s", c.Status, c.Message)
}
