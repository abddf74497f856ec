// Package labtest proves that a lab tells right from wrong, by grading its own solution, alternatives,
// starter and mistakes.
package labtest

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/labs"
)

// Trial is one set of a lab's files, and what its grade must be.
type Trial struct {
	grader.Submission
	// Solves is set for the solution, which is graded twice.
	Solves bool
	// Alternative is set for another honest answer, which must get full marks too.
	Alternative bool
	// NoWork is set for the starter and an empty folder, which should earn nothing.
	NoWork bool
	// Copied is set for another learner's solution, which must not get full marks.
	Copied bool
	// Fails names the step that a mistake must fail.
	Fails string
}

// Outcome says whether a trial went as it must.
type Outcome struct {
	Name    string
	Status  grader.Status // of the trial: Passed for a mistake that was caught
	Warning bool          // it passed, but no work earned points, which a strict test does not allow
	Finding string        // follows the name
	Told    string        // what a learner would read about the failure
	Result  grader.Result
}

// Plan lists a lab's trials, the solution first. Its error means that the lab is broken.
func Plan(lab *labs.Lab) ([]Trial, error) {
	lab, err := lab.For(FirstLearner)
	if err != nil {
		return nil, err
	}
	solution, err := lab.Solution()
	if err != nil {
		return nil, err
	}
	starter, err := lab.Starter()
	if err != nil {
		return nil, err
	}
	trials := []Trial{
		{Submission: grader.Submission{Name: "solution", Files: solution}, Solves: true},
		{Submission: grader.Submission{Name: "starter", Files: starter}, NoWork: true},
		{Submission: grader.Submission{Name: "an empty folder", Files: labs.Files{}}, NoWork: true},
	}
	for _, name := range lab.AlternativeNames() {
		files, err := lab.Alternative(name)
		if err != nil {
			return nil, err
		}
		trials = append(trials, Trial{Submission: grader.Submission{Name: "alternatives/" + name, Files: files}, Alternative: true})
	}
	for _, name := range lab.MistakeNames() {
		files, err := lab.Mistake(name)
		if err != nil {
			return nil, err
		}
		trials = append(trials, Trial{Submission: grader.Submission{Name: "mistakes/" + name, Files: files}, Fails: lab.Mistakes[name]})
	}
	if len(lab.Parameters) == 0 {
		return trials, nil
	}
	for i := range trials {
		trials[i].Learner = FirstLearner
	}
	trials[0].Name += fmt.Sprintf(" for %s (%s)", FirstLearner, Values(lab))
	others, err := learnerTrials(lab, solution)
	return append(trials, others...), err
}

// Run grades the trials, several at once, and yields their outcomes in order.
func Run(ctx context.Context, g *grader.Grader, trials []Trial) iter.Seq[Outcome] {
	return inOrder(ctx, trials, func(ctx context.Context, trial Trial) Outcome { return trial.run(ctx, g) })
}

// inOrder does jobs several at once, and yields their outcomes in order.
func inOrder[Job, Out any](ctx context.Context, jobs []Job, do func(context.Context, Job) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		ctx, cancel := context.WithCancel(ctx)
		pending := make(chan chan Out, max(runtime.NumCPU()-1, 1))
		go func() {
			defer close(pending)
			for _, job := range jobs {
				outcome := make(chan Out, 1)
				pending <- outcome
				go func() { outcome <- do(ctx, job) }()
			}
		}()
		defer cancel()
		wanted := true
		for outcome := range pending {
			// Wait for every job, even after the caller has stopped, so that no node outlives the call.
			if next := <-outcome; wanted && !yield(next) {
				wanted = false
				cancel()
			}
		}
	}
}

func (t Trial) run(ctx context.Context, g *grader.Grader) Outcome {
	result := g.Grade(ctx, t.Submission)
	outcome := func(status grader.Status, format string, args ...any) Outcome {
		return Outcome{Name: t.Name, Status: status, Finding: fmt.Sprintf(format, args...), Result: result, Told: told(result, t.Fails)}
	}
	score := fmt.Sprintf("%d of %d", result.Score, result.MaxScore)
	switch {
	case result.Status == grader.Error:
		return outcome(grader.Error, "could not be graded")
	case (t.Solves || t.Alternative) && result.Status != grader.Passed:
		return outcome(grader.Failed, "gets %s, and must get full marks", score)
	case t.Solves:
		first := result
		result = g.Grade(ctx, t.Submission)
		if result.Status == grader.Error {
			return outcome(grader.Error, "could not be graded a second time")
		} else if difference := Difference(first, result); difference != "" {
			return outcome(grader.Failed, "is graded differently the second time: %s", difference)
		}
		return outcome(grader.Passed, "gets %s, twice over", score)
	case t.Alternative:
		return outcome(grader.Passed, "gets %s", score)
	case t.Copied && result.Score == result.MaxScore:
		return outcome(grader.Failed, "gets full marks: no check depends on a parameter")
	case t.Fails == "" && result.Score == result.MaxScore:
		return outcome(grader.Failed, "gets full marks, so the lab asks nothing of the learner")
	case t.NoWork && result.Score > 0:
		warning := outcome(grader.Passed, "gets %s, and should get nothing. Give each of these checks a requires, or points = 0:%s", score, earners(result))
		warning.Warning = true
		return warning
	case t.Fails == "":
		return outcome(grader.Passed, "gets %s", score)
	}
	step := result.Steps[slices.IndexFunc(result.Steps, func(s grader.StepResult) bool { return s.ID == t.Fails })]
	if step.Status != grader.Failed {
		return outcome(grader.Failed, "must fail the step %s, but that step is %s", t.Fails, step.Status)
	}
	return outcome(grader.Passed, "fails %s, and gets %s", t.Fails, score)
}

// earners lists the checks that gave points, one on a line.
func earners(result grader.Result) string {
	var lines strings.Builder
	for _, step := range result.Steps {
		for i, check := range step.Checks {
			if check.Score > 0 {
				fmt.Fprintf(&lines, "\n      %s, check %d: %s", step.ID, i+1, cmp.Or(check.Title, check.Type))
			}
		}
	}
	return lines.String()
}

// told returns the failure message of the named step, or of the first that failed.
func told(result grader.Result, id string) string {
	for _, step := range result.Steps {
		if step.Status != grader.Failed || step.ID != cmp.Or(id, step.ID) {
			continue
		}
		if step.Message != "" {
			return step.Message
		}
		var messages []string
		for _, check := range step.Checks {
			if check.Status == grader.Failed {
				messages = append(messages, check.Message)
			}
		}
		return strings.Join(messages, "\n")
	}
	return ""
}

// Difference names the first check on which two grades of one lab disagree, or is empty. Output is not
// compared: hosts that run in parallel finish in any order.
func Difference(a, b grader.Result) string {
	for i, step := range a.Steps {
		for j, first := range step.Checks {
			if second := b.Steps[i].Checks[j]; first != second {
				return fmt.Sprintf("check %d of the step %s was %s (%q), and then %s (%q)", j+1, step.ID, first.Status, first.Message, second.Status, second.Message)
			}
		}
		if step.Status != b.Steps[i].Status {
			return fmt.Sprintf("the step %s was %s, and then %s", step.ID, step.Status, b.Steps[i].Status)
		}
	}
	return ""
}
