// Package grader replays a submission on fresh nodes, and scores what really happened.
package grader

import (
	"context"
	"errors"
	"io/fs"

	"labctl/internal/base/message"
	"labctl/internal/base/version"
	"labctl/internal/lab/check"
	"labctl/labs"
	"labctl/runner"
)

// Grader grades submissions of one lab, any number at once.
type Grader struct {
	lab    *labs.Lab
	runner *runner.Runner
	digest string
}

// Submission is one learner's work.
type Submission struct {
	Name    string
	Learner string // the id from which the lab's parameters are drawn; if empty, the lab's own
	Files   labs.Files
}

// New chooses a runtime for a lab. Its error means that nothing can be graded here, and says what to do.
func New(ctx context.Context, lab *labs.Lab, options runner.Options) (*Grader, error) {
	digest, err := lab.Digest()
	if err != nil {
		return nil, err
	}
	r, err := runner.New(ctx, lab, options)
	if err != nil {
		return nil, err
	}
	return &Grader{lab: lab, runner: r, digest: digest}, nil
}

// Close releases the runtime, once every replay is closed.
func (g *Grader) Close() error { return g.runner.Close() }

// Warm starts the next replay's nodes ahead of time. A replay that begins meanwhile waits for them.
func (g *Grader) Warm(ctx context.Context) { g.runner.Warm(ctx, g.lab) }

// Grade replays a submission. Whatever goes wrong is in the result.
func (g *Grader) Grade(ctx context.Context, submission Submission) Result {
	replay, err := g.Begin(ctx, submission)
	if err != nil {
		return g.Ungraded(submission, err)
	}
	defer replay.Close()
	for range replay.Steps(ctx) {
	}
	return replay.Result()
}

// GradeFolder reads a submission's files from a folder, and grades them.
func (g *Grader) GradeFolder(ctx context.Context, submission Submission, folder fs.FS) Result {
	files, err := g.lab.ReadSubmission(folder)
	if err != nil {
		return g.Ungraded(submission, err)
	}
	submission.Files = files
	return g.Grade(ctx, submission)
}

// Blank is a submission's result before any step: all that says what was graded, and with what.
func (g *Grader) Blank(submission Submission) Result {
	result := blank(g.lab, submission)
	result.LabDigest, result.Runtime, result.Engine = g.digest, g.runner.Options.Runtime, g.runner.Options.Engine
	return result
}

func blank(lab *labs.Lab, submission Submission) Result {
	result := Result{
		Format: Format, Lab: lab.Name, Title: lab.Title, Submission: submission.Name, Learner: submission.Learner,
		MaxScore: lab.MaxScore(), Version: version.String(), Steps: []StepResult{},
		Lang: lab.Lang(), Wording: Texts{Title: authored(lab, lab.At(), "title", lab.Title)}.Wording(),
	}
	if note := lab.HiddenMessage(); !note.IsZero() {
		result.AddNotes(note)
	}
	if submission.Files != nil {
		result.SubmissionDigest = submission.Files.Digest()
	}
	return result
}

// Ungraded is the result of a submission that could not be replayed. A *labs.RefusedError is the
// learner's doing, and fails; any other cause is an error.
func (g *Grader) Ungraded(submission Submission, cause error) Result {
	return notReplayed(g.Blank(submission), g.lab, cause)
}

// Ungraded is Grader.Ungraded for when there is not even a Grader.
func Ungraded(lab *labs.Lab, submission Submission, cause error) Result {
	return notReplayed(blank(lab, submission), lab, cause)
}

func notReplayed(result Result, lab *labs.Lab, cause error) Result {
	status, reason, why := classify(cause)
	result.Status = status
	result.say(why)
	for i := range lab.Steps {
		result.Steps = append(result.Steps, wholeStep(lab, i, status, reason, why))
	}
	return result
}

// classify says what an error means for a grade. Only a refusal is the learner's doing.
func classify(err error) (status Status, reason string, why message.Message) {
	_, refused := errors.AsType[*labs.RefusedError](err)
	_, starved := errors.AsType[*runner.StarvedError](err)
	_, unsupported := errors.AsType[*check.UnsupportedError](err)
	switch {
	case refused:
		return Failed, check.ReasonRefused, message.Of(err)
	case starved:
		return Error, check.ReasonStarved, message.Of(err)
	case unsupported:
		return Error, check.ReasonUnsupported, message.Of(err)
	case errors.Is(err, context.Canceled):
		return Error, check.ReasonInterrupted, message.New("replay.interrupted")
	}
	return Error, check.ReasonCannotGrade, message.Of(err)
}
