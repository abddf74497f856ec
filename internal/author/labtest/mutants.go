package labtest

import (
	"cmp"
	"context"
	"iter"

	"labctl/grader"
	"labctl/internal/author/mutate"
)

// Fate is what the checks made of a mutant.
type Fate struct {
	mutate.Mutant
	// Status is Passed if it still gets full marks, and Error if it could not be graded.
	Status  grader.Status
	Step    string // the first that did not pass
	Message string // what that step said
}

// Hunt grades mutants of a solution, several at once, and yields their fates in order. A replay ends at
// its first step that does not pass.
func Hunt(ctx context.Context, g *grader.Grader, solution grader.Submission, mutants []mutate.Mutant) iter.Seq[Fate] {
	return inOrder(ctx, mutants, func(ctx context.Context, mutant mutate.Mutant) Fate {
		submission := solution
		submission.Files = mutant.Apply(solution.Files)
		replay, err := g.Begin(ctx, submission)
		if err != nil {
			result := g.Ungraded(submission, err)
			return Fate{Mutant: mutant, Status: result.Status, Message: result.Message}
		}
		defer replay.Close()
		for _, step := range replay.Steps(ctx) {
			if step.Status != grader.Passed {
				return Fate{Mutant: mutant, Status: step.Status, Step: step.ID, Message: cmp.Or(step.Message, told(grader.Result{Steps: []grader.StepResult{step}}, ""))}
			}
		}
		return Fate{Mutant: mutant, Status: grader.Passed}
	})
}
