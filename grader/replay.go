package grader

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/internal/lab/normalize"
	"labctl/internal/protocol/event"
	"labctl/labs"
	"labctl/runner"
)

// Replay is one submission on its nodes, graded a step at a time.
type Replay struct {
	lab        *labs.Lab
	normalized *normalize.Work
	files      labs.Files
	session    *runner.Session
	scene      *check.Scene
	result     Result
	started    time.Time
	broken     error // labctl's own failure, after which no step can be graded
}

// Begin starts fresh nodes for the learner's form of the lab, and copies the submission in, normalized.
// Engines report on the watched variables, as well as on those that the lab's checks need.
func (g *Grader) Begin(ctx context.Context, submission Submission, watch ...string) (*Replay, error) {
	lab := g.lab
	var err error
	if submission.Learner != "" {
		if lab, err = lab.For(submission.Learner); err != nil {
			return nil, err
		}
	}
	r := &Replay{lab: lab, normalized: normalize.Submission(lab, submission.Files), result: g.Blank(submission), started: time.Now()}
	r.files = r.normalized.Files
	r.result.AddNotes(r.normalized.NoteMessages...)
	r.session, err = g.runner.Start(ctx, r.lab, watch...)
	if err != nil {
		return nil, err
	}
	if err := r.session.Lay(ctx, r.files); err != nil {
		r.Close()
		return nil, err
	}
	r.scene = &check.Scene{Nodes: r.session, Earlier: map[string]*event.Transcript{}, Memory: map[check.Spec]any{}}
	return r, nil
}

// Close ends the nodes.
func (r *Replay) Close() { r.session.Close() }

// Work is a submission as a replay reads it, whatever its encoding, line endings and spelling of names.
type Work = normalize.Work

// Files is the submission as it was copied in.
func (r *Replay) Files() *Work { return r.normalized }

// Session is the nodes, as the steps so far have left them.
func (r *Replay) Session() *runner.Session { return r.session }

// Transcript is all that was seen of a step's command, or nil if the replay has not come to it.
func (r *Replay) Transcript(id string) *event.Transcript { return r.scene.Earlier[id] }

// Next is the step that Advance will take, or nil after the last.
func (r *Replay) Next() *labs.Step {
	if done := len(r.result.Steps); done < len(r.lab.Steps) {
		return &r.lab.Steps[done]
	}
	return nil
}

// Steps runs and grades the remaining steps, one for each turn of the loop. While the loop's body runs,
// the nodes are as that step left them. A loop that stops early leaves the other steps for later.
func (r *Replay) Steps(ctx context.Context) iter.Seq2[*labs.Step, StepResult] {
	return func(yield func(*labs.Step, StepResult) bool) {
		for step := r.Next(); step != nil; step = r.Next() {
			if !yield(step, r.Advance(ctx)) {
				return
			}
		}
	}
}

// Err is labctl's own failure, such as a lost node, after which no step could be graded.
func (r *Replay) Err() error { return r.broken }

// Advance runs and grades the next step.
func (r *Replay) Advance(ctx context.Context) StepResult {
	step := r.Next()
	r.scene.Step = &event.Transcript{}
	var result StepResult
	if r.broken == nil {
		result, r.broken = r.take(ctx, step)
		r.result.AddNotes(r.session.NoteMessages(ctx)...)
	}
	if r.broken != nil {
		_, reason, why := classify(r.broken)
		result = r.currentStep(Error, reason, why)
	}
	result.Command, result.Output = r.scene.Step.Command, shorten(r.scene.Step.Output)
	r.scene.Earlier[step.ID] = r.scene.Step
	r.result.Steps = append(r.result.Steps, result)
	return result
}

func (r *Replay) take(ctx context.Context, step *labs.Step) (StepResult, error) {
	for _, earlier := range r.result.Steps {
		if slices.Contains(step.Needs, earlier.ID) && earlier.blocks() {
			blocked := r.currentStep(Blocked, check.ReasonBlocked, message.New("replay.blocked").With("Step", earlier.ID))
			return blocked, r.observe(ctx, check.Moment{Step: step.ID, After: true}, nil)
		}
	}
	err := r.session.Enter(ctx, step, r.files)
	if refused := new(labs.RefusedError); errors.As(err, &refused) {
		return r.currentStep(Failed, check.ReasonRefused, refused.Worded()), r.observe(ctx, check.Moment{Step: step.ID, After: true}, nil)
	}
	if err == nil {
		err = r.observe(ctx, check.Moment{Step: step.ID}, step)
	}
	if err != nil {
		return StepResult{}, err
	}
	transcript, err := r.session.Perform(ctx, step)
	if err != nil {
		return StepResult{}, err
	}
	r.scene.Step = transcript
	r.scene.Rerun = func(ctx context.Context) (_ *event.Transcript, err error) {
		transcript.Again, err = r.session.Perform(ctx, step)
		return transcript.Again, err
	}
	r.scene.Command = func(run string) func(context.Context) (*event.Transcript, error) {
		other := step
		if run != "" {
			other = &labs.Step{Run: run, Timeout: step.Timeout}
		}
		return func(ctx context.Context) (*event.Transcript, error) { return r.session.Perform(ctx, other) }
	}
	r.scene.Prepare = func(ctx context.Context, node, run string) error {
		return r.session.Enter(ctx, &labs.Step{Before: []labs.Action{{Node: node, Run: run}}, Timeout: step.Timeout}, nil)
	}
	if err := r.observe(ctx, check.Moment{Step: step.ID, After: true}, step); err != nil {
		return StepResult{}, err
	}
	result, err := r.judge(ctx, step)
	if err != nil || result.Status != Failed {
		return result, err
	}
	// A service that only a node cannot start may be why, whatever the checks looked at.
	refusal, err := r.session.UnitRefusal(ctx)
	if !refusal.IsZero() {
		result = r.currentStep(Error, check.ReasonUnsupported, refusal)
	}
	return result, err
}

// observe shows a moment to the checks of the later steps, and to those of own, the step that is running.
func (r *Replay) observe(ctx context.Context, moment check.Moment, own *labs.Step) error {
	for i := len(r.result.Steps); i < len(r.lab.Steps); i++ {
		moment.Own = &r.lab.Steps[i] == own
		for _, c := range r.lab.Steps[i].Checks {
			if observer, observes := c.Spec.(check.Observer); observes {
				if err := observer.Observe(ctx, r.scene, moment); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Result is the grade of the steps taken so far.
func (r *Replay) Result() Result {
	result := r.result
	result.Steps, result.Status = slices.Clone(result.Steps), Passed
	result.Seconds = math.Round(time.Since(r.started).Seconds()*1000) / 1000
	for _, step := range result.Steps {
		score, _ := step.Points()
		result.Score += score
		if step.Status == Error && result.Status != Error {
			result.Status = Error
			result.say(step.Wording.Texts().Message)
		} else if step.Status != Passed && result.Status == Passed {
			result.Status = Failed
		}
	}
	if r.Next() != nil && result.Status == Passed {
		result.Status = Failed
	}
	return result
}
