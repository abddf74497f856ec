package check

import (
	"fmt"
	"slices"
	"strings"

	"labctl/internal/protocol/event"
)

func ranTofu(run event.Run) bool { return run.Tool == "tofu" || run.Tool == "terraform" }

// tofuEvents lists what the OpenTofu engine reported in some runs, in order.
func tofuEvents(runs ...event.Run) []*event.Tofu {
	var all []*event.Tofu
	for _, run := range runs {
		for _, e := range run.Events {
			if e.Tofu != nil {
				all = append(all, e.Tofu)
			}
		}
	}
	return all
}

func plansOf(runs ...event.Run) []*event.TofuPlan {
	var plans []*event.TofuPlan
	for _, e := range tofuEvents(runs...) {
		if e.Plan != nil {
			plans = append(plans, e.Plan)
		}
	}
	return plans
}

// operationsOf lists the acts of one kind that succeeded, in the order in which they happened.
func operationsOf(action string, runs ...event.Run) []*event.TofuOperation {
	var done []*event.TofuOperation
	for _, e := range tofuEvents(runs...) {
		if op := e.Operation; op != nil && op.Action == action && !op.Failed {
			done = append(done, op)
		}
	}
	return done
}

// onlyRealRuns follows a message about something that tofu did not do.
const onlyRealRuns = "Only what tofu really does is graded, not what a script prints."

// listed names some addresses for a message.
func listed(addresses []string) string {
	if len(addresses) == 0 {
		return "nothing"
	}
	return strings.Join(addresses, ", ")
}

// setFault finishes the sentence "X ..." for a verb such as "create", or is empty if got is what is wanted.
// A nil want asks nothing.
func setFault(verb string, got, want []string, secret bool) string {
	got, want = slices.Sorted(slices.Values(got)), slices.Clone(want)
	slices.Sort(want)
	switch {
	case want == nil || slices.Equal(got, want):
		return ""
	case secret:
		return fmt.Sprintf("should not %s exactly %s", verb, listed(got))
	}
	return fmt.Sprintf("should %s %s, not %s", verb, listed(want), listed(got))
}

// judgeEmptyPlan is idempotent for a step that ran tofu: its last plan must be whole, and empty.
func judgeEmptyPlan(second *event.Transcript) Verdict {
	for _, run := range second.Runs {
		if cause := CauseOf(run); cause != nil {
			return Verdict{Message: "The second run failed. " + cause.Message, At: cause.At}
		}
	}
	plans := slices.DeleteFunc(plansOf(second.Runs...), func(p *event.TofuPlan) bool { return p.Stage != event.TofuPlanned })
	if len(plans) == 0 {
		return Verdict{Message: "No plan was made in this step. " + onlyRealRuns}
	}
	last := plans[len(plans)-1]
	switch {
	case last.Failed:
		return Verdict{Message: "The second plan failed. Its output says why."}
	case last.Mode != "normal" || !last.Refreshed || len(last.Targets)+len(last.Excludes) > 0:
		return Verdict{Message: "Only a whole plan shows that nothing would change: make it without -refresh=false, -refresh-only, -destroy, -target or -exclude."}
	case last.Empty && len(last.Changes) == 0:
		return Verdict{Message: "The plan is empty only because the configuration has no resources. Is tofu run in the folder of your .tf files?"}
	case last.Empty:
		return Verdict{Passed: true}
	}
	var verdict Verdict
	var lines []string
	describe := func(what string, change event.TofuChange) {
		if change.Action == "no-op" && change.MovedFrom == "" && !change.Imported {
			return
		}
		var details []string
		for _, attribute := range change.Attributes {
			if change.Action != "create" && change.Action != "delete" && (attribute.At.File != "" || attribute.ForcesReplacement || attribute.After != "(known after apply)") {
				details = append(details, fmt.Sprintf("%s: %s -> %s", attribute.Name, attribute.Before, attribute.After))
				if verdict.At.File == "" {
					verdict.At = attribute.At
				}
			}
		}
		if verdict.At.File == "" {
			verdict.At = change.At
		}
		action := change.Action
		if action == "no-op" {
			action = map[bool]string{true: "import", false: "move"}[change.Imported]
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s%s (%s)", action, what, change.Address, strings.Join(details, ", ")), " ()"))
	}
	for _, change := range last.Changes {
		describe("", change)
	}
	for _, change := range last.Outputs {
		describe("the output ", change)
	}
	verdict.Message = "A second plan should be empty, but would still " + strings.Join(lines, "; ") + "."
	return verdict
}
