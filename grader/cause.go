package grader

import (
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tofuargs"
	"labctl/labs"
)

// causeOf finds the one thing behind a step's failed checks, if its command shows one. The Reason is empty if not.
func causeOf(step *labs.Step, graded StepResult, ran *event.Transcript) check.Verdict {
	var workFailed, hasWork, expectsFailure, failedAsExpected bool
	for i, c := range graded.Checks {
		isWork := !check.IsAnswer(c.Type)
		hasWork = hasWork || isWork
		workFailed = workFailed || c.Status == Failed && (isWork || c.Reason == check.ReasonNothingToMeasure)
		if check.ExpectsFailure(step.Checks[i].Spec) {
			expectsFailure, failedAsExpected = true, failedAsExpected || c.Status == Passed
		}
	}
	causes := unresolvedFailures(ran.Runs)
	inFile := slices.IndexFunc(causes, func(v check.Verdict) bool { return v.Reason == check.ReasonToolError && v.At.File != "" })
	fromBash := bashComplaint(step, ran)
	switch {
	case hasWork && !workFailed, failedAsExpected && fromBash.Reason == "":
		return check.Verdict{} // a failed command then has nothing to do with what is wrong
	case inFile >= 0 && !failedAsExpected:
		return causes[inFile] // later errors often only follow from a file that could not be read
	case fromBash.Reason != "" && (len(causes) == 0 || causes[0].Reason == check.ReasonToolError), expectsFailure:
		return fromBash // such as a failed cd, after which the tool finds no files
	case len(causes) > 0:
		return causes[0]
	}
	if _, recap := ran.LastPlaybook(); recap != nil && len(recap.Hosts) == 0 {
		return check.NothingRan("", recap)
	}
	return check.Verdict{}
}

// unresolvedFailures lists why runs failed, less those that the script went on to get right.
func unresolvedFailures(runs []event.Run) []check.Verdict {
	var causes []check.Verdict
	for i, run := range runs {
		resolved := slices.ContainsFunc(runs[i+1:], func(later event.Run) bool { return later.Code == 0 && resolves(later, run) })
		if cause := check.CauseOf(run); cause.Reason != "" && !resolved {
			causes = append(causes, cause)
		}
	}
	return causes
}

// resolves reports whether a later run did the job of one that failed. One that only looks does not.
func resolves(later, failed event.Run) bool {
	if !check.RanTofu(later) || !check.RanTofu(failed) {
		return later.Tool == failed.Tool
	}
	command := tofuargs.Parse(later.Args).Command
	return command == tofuargs.Parse(failed.Args).Command || slices.Contains([]string{"plan", "apply", "destroy"}, command)
}

// bashComplaint finds what bash said of the learner's script, such as "steps/x.sh: line 3: ansibel: command not found".
func bashComplaint(step *labs.Step, ran *event.Transcript) check.Verdict {
	for line := range strings.Lines(ran.Output) {
		rest, fromBash := strings.CutPrefix(strings.TrimSpace(line), step.Script+": ")
		rest = strings.TrimPrefix(rest, "-c: ")
		var number int
		if _, err := fmt.Sscanf(rest, "line %d:", &number); fromBash && err == nil && step.Script != "" {
			_, complaint, _ := strings.Cut(rest, ": ")
			return check.Verdict{
				Reason: check.ReasonScriptError, At: event.Position{File: step.Script, Line: number},
				Wording: message.New("replay.bash-says").With("Said", complaint),
			}
		}
	}
	return check.Verdict{}
}
