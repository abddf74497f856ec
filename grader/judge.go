package grader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner"
)

// wholeStep gives a step of a lab and each of its checks one status, for one reason, and no points.
func wholeStep(lab *labs.Lab, index int, status Status, reason string, why message.Message) StepResult {
	step, text := &lab.Steps[index], why.In(lab.Lang())
	result := StepResult{
		ID: step.ID, Title: step.Title, Status: status, Reason: reason, Message: text, Checks: []CheckResult{},
		Wording: Texts{Title: authored(lab, lab.At().Key("steps").Index(index), "title", step.Title), Message: why}.Wording(),
	}
	for _, c := range step.Checks {
		common := c.Base()
		title := authored(lab, common.At, "title", common.Title)
		if common.Title == "" {
			title = c.Summary()
		}
		result.Checks = append(result.Checks, CheckResult{
			Type: common.Type, Title: title.In(lab.Lang()), Status: status, Reason: reason, Message: text,
			MaxScore: common.Points, Hidden: common.Hidden, Wording: Texts{Title: title, Message: why}.Wording(),
		})
	}
	return result
}

// currentStep is wholeStep for the step that is being taken.
func (r *Replay) currentStep(status Status, reason string, why message.Message) StepResult {
	return wholeStep(r.lab, len(r.result.Steps), status, reason, why)
}

// holdsUp reports whether a check stands in the way of what needs it. One that the engine in use cannot grade does not.
func (c CheckResult) holdsUp() bool { return c.Status != Passed && c.Reason != check.ReasonBuiltinOnly }

// blocks reports whether the steps that need this one cannot run. They build on its work, so its answers
// matter only if it has no other checks.
func (s StepResult) blocks() bool {
	if len(s.Checks) == 0 {
		return s.Status != Passed
	}
	work := slices.DeleteFunc(slices.Clone(s.Checks), func(c CheckResult) bool { return check.IsAnswer(c.Type) })
	if len(work) == 0 {
		work = s.Checks
	}
	return slices.ContainsFunc(work, CheckResult.holdsUp)
}

// judge grades a step whose command has run. Its error is a failure that ends the replay.
func (r *Replay) judge(ctx context.Context, step *labs.Step) (StepResult, error) {
	ran, lang := r.scene.Step, r.lab.Lang()
	if ran.Stopped != "" {
		result := r.currentStep(Failed, ran.StopReason, ran.StopWording)
		if step.Script != "" {
			result.File = r.normalized.Saved(step.Script)
		}
		return result, nil
	}
	if refused := ran.Unsupported(); refused != nil {
		result := r.currentStep(Error, check.ReasonUnsupported, refused.Worded())
		result.File, result.Line = r.locate(refused.At)
		return result, nil
	}

	result := r.currentStep(Passed, "", message.Message{})
	// Checks that change the nodes come last, so that the others see what the step itself left.
	for _, changing := range []bool{false, true} {
		for i, c := range step.Checks {
			if check.ChangesNodes(c.Spec) != changing {
				continue
			}
			if err := r.score(ctx, &result.Checks[i], c); err != nil {
				return result, err
			}
		}
	}
	r.withholdUnearned(result.Checks)
	for _, c := range result.Checks {
		if c.Status == Error && result.Status != Error {
			result.Status = Error
			result.say(lang, c.Reason, c.Wording.Texts().Message)
		} else if c.Status == Failed && result.Status == Passed {
			result.Status = Failed
		}
	}
	if cause := causeOf(step, result, ran); result.Status == Failed && cause.Reason != "" {
		result.say(lang, cause.Reason, cause.Wording)
		result.File, result.Line = r.locate(cause.At)
	}
	return result, nil
}

// score judges one check. Its error is a failure that ends the replay.
func (r *Replay) score(ctx context.Context, result *CheckResult, c labs.Check) error {
	lang := r.lab.Lang()
	if check.NeedsBuiltin(c.Spec) && r.result.Engine == runner.Real {
		result.Status = Error
		result.say(lang, check.ReasonBuiltinOnly, message.New("replay.builtin-only"))
		return nil
	}
	verdict, err := c.Judge(ctx, r.scene)
	_, lost := errors.AsType[*remote.LostError](err)
	_, starved := errors.AsType[*runner.StarvedError](err)
	switch {
	case lost || starved || ctx.Err() != nil:
		return cmp.Or(err, context.Cause(ctx))
	case err != nil:
		_, reason, why := classify(err)
		result.Status = Error
		result.say(lang, reason, why)
	case verdict.Passed:
		result.Score = result.MaxScore
		if !verdict.Wording.IsZero() {
			result.say(lang, "", verdict.Wording)
		}
	default:
		result.Status = Failed
		result.say(lang, verdict.Reason, message.Sentences(verdict.Wording, authored(r.lab, c.Base().At, "advice", c.Base().Advice)))
		result.File, result.Line = r.locate(verdict.At)
	}
	return nil
}

// withholdUnearned fails each passed check of the current step that requires one that did not pass.
// That can fail others in turn. Checks that only require each other stay passed.
func (r *Replay) withholdUnearned(checks []CheckResult) {
	current := len(r.result.Steps)
	resultOf := func(at labs.CheckIndex) CheckResult {
		if at.Step == current {
			return checks[at.Check]
		}
		return r.result.Steps[at.Step].Checks[at.Check]
	}
	blamed := map[labs.CheckIndex]labs.CheckIndex{} // for each withheld check, the one that failed by itself
	for again := true; again; {
		again = false
		for i := range checks {
			required := r.lab.Requirements(labs.CheckIndex{Step: current, Check: i})
			k := slices.IndexFunc(required, func(at labs.CheckIndex) bool { return resultOf(at).holdsUp() })
			if checks[i].Status != Passed || k < 0 {
				continue
			}
			cause, withheld := blamed[required[k]]
			if !withheld {
				cause = required[k]
			}
			blamed[labs.CheckIndex{Step: current, Check: i}] = cause
			why := message.New("replay.work-not-done")
			if cause.Step != current {
				why = message.New("replay.earlier-work-not-done").With("Step", r.lab.Steps[cause.Step].ID)
			}
			checks[i].Status, checks[i].Score, again = Failed, 0, true
			checks[i].say(r.lab.Lang(), check.ReasonWorkNotDone, why.WithMessage("Check", resultOf(cause).Wording.Texts().Title))
		}
	}
}

// locate turns a place in /workspace into the file of the submission that stood there at this step.
func (r *Replay) locate(at event.Position) (file string, line int) {
	name := strings.TrimPrefix(path.Clean(at.File), wire.Workspace+"/")
	for _, step := range slices.Backward(r.lab.Steps[:len(r.result.Steps)+1]) {
		if _, laid := r.files[step.Files+"/"+name]; laid && step.Files != "" {
			return r.normalized.Saved(step.Files + "/" + name), at.Line
		}
	}
	if _, submitted := r.files[name]; submitted {
		return r.normalized.Saved(name), at.Line
	}
	return "", 0
}

// shorten keeps the start and the end of a long output, so that a class's results stay small.
func shorten(output string) string {
	const kept = 32 << 10
	if len(output) > 2*kept {
		output = fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", output[:kept], len(output)-2*kept, output[len(output)-kept:])
	}
	return strings.ToValidUTF8(output, "\uFFFD")
}
