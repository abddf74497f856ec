package grader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner"
)

// wholeStep gives a step and each of its checks one status, for one reason, and no points.
func wholeStep(step *labs.Step, status Status, message string) StepResult {
	result := StepResult{ID: step.ID, Title: step.Title, Status: status, Message: message, Checks: []CheckResult{}}
	for _, c := range step.Checks {
		common := c.Base()
		result.Checks = append(result.Checks, CheckResult{
			Type: common.Type, Title: cmp.Or(common.Title, c.Describe()), Status: status, Message: message,
			MaxScore: common.Points, Hidden: common.Hidden,
		})
	}
	return result
}

// blocks reports whether the steps that need this one cannot run. A check that the engine in use cannot
// grade holds nothing up.
func (s StepResult) blocks() bool {
	if s.Message != check.NotWithRealTools {
		return s.Status != Passed
	}
	return slices.ContainsFunc(s.Checks, func(c CheckResult) bool { return c.Status != Passed && c.Message != check.NotWithRealTools })
}

// judge grades a step whose command has run. Its error is a failure that ends the replay.
func (r *Replay) judge(ctx context.Context, step *labs.Step) (StepResult, error) {
	ran := r.scene.Step
	if ran.Stopped != "" {
		result := wholeStep(step, Failed, ran.Stopped)
		if step.Script != "" {
			result.File = r.normalized.Saved(step.Script)
		}
		return result, nil
	}
	if refused := ran.Unsupported(); refused != nil {
		result := wholeStep(step, Error, refused.Message)
		result.File, result.Line = r.locate(refused.At)
		return result, nil
	}

	result := wholeStep(step, Passed, "")
	// Checks that change the nodes come last, so that the others see what the step itself left.
	for _, changing := range []bool{false, true} {
		for i, c := range step.Checks {
			if check.ChangesNodes(c.Spec) != changing {
				continue
			}
			if check.NeedsBuiltin(c.Spec) && r.result.Engine == runner.Real {
				result.Checks[i].Status, result.Checks[i].Message = Error, check.NotWithRealTools
				continue
			}
			verdict, err := c.Judge(ctx, r.scene)
			if lost := new(remote.LostError); errors.As(err, &lost) || ctx.Err() != nil {
				return result, cmp.Or(err, context.Cause(ctx))
			}
			r.score(&result.Checks[i], c, verdict, err)
		}
	}
	for _, c := range result.Checks {
		if c.Status == Error && result.Status != Error {
			result.Status, result.Message = Error, c.Message
		} else if c.Status == Failed && result.Status == Passed {
			result.Status = Failed
		}
	}
	if cause := r.cause(step); result.Status == Failed && cause != nil {
		result.Message = cause.Message
		result.File, result.Line = r.locate(cause.At)
	}
	return result, nil
}

func (r *Replay) score(result *CheckResult, c labs.Check, verdict check.Verdict, err error) {
	switch {
	case err != nil:
		result.Status, result.Message = Error, err.Error()
	case verdict.Passed:
		result.Score, result.Message = result.MaxScore, verdict.Message
	default:
		result.Status, result.Message = Failed, strings.TrimSpace(verdict.Message+" "+c.Base().Advice)
		result.File, result.Line = r.locate(verdict.At)
	}
}

// cause finds the one thing behind a step's failed checks, if the step's command shows one.
func (r *Replay) cause(step *labs.Step) *event.Problem {
	ran := r.scene.Step
	if slices.ContainsFunc(step.Checks, func(c labs.Check) bool { return check.ExpectsFailure(c.Spec) }) {
		return nil
	}
	if len(ran.Runs) > 0 {
		last := ran.Runs[len(ran.Runs)-1]
		if cause := check.CauseOf(last); cause != nil {
			return cause
		}
		if recap := last.Recap(); recap != nil && len(recap.Hosts) == 0 {
			verdict := check.NothingRan("any host", recap)
			return &event.Problem{Message: verdict.Message, At: verdict.At}
		}
	}
	// bash says "steps/x.sh: line 3: ansibel: command not found", or "steps/x.sh: -c: line 3: syntax error...".
	for line := range strings.Lines(ran.Output) {
		rest, fromBash := strings.CutPrefix(strings.TrimSpace(line), step.Script+": ")
		rest = strings.TrimPrefix(rest, "-c: ")
		var number int
		if _, err := fmt.Sscanf(rest, "line %d:", &number); fromBash && err == nil && step.Script != "" {
			_, complaint, _ := strings.Cut(rest, ": ")
			return &event.Problem{Message: "bash says: " + complaint, At: event.Position{File: step.Script, Line: number}}
		}
	}
	return nil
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
