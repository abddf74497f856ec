package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// RanTofu reports whether a run was of tofu, under either of its names.
func RanTofu(run event.Run) bool { return run.Tool == "tofu" || run.Tool == "terraform" }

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

// notDone is the failure of a step in which tofu did not do something.
func notDone(sentence message.Message) Verdict {
	return failure(ReasonToolNotRun, sentence, message.New("check-tofu.only-real-runs"))
}

// listed names some addresses for a message.
func listed(addresses []string) message.Message {
	return either(len(addresses) == 0, message.New("check-tofu.nothing"), message.New("check-tofu.addresses").With("Addresses", strings.Join(addresses, ", ")))
}

// setFault says that a Subject acts on other addresses than the wanted ones, or is empty. A nil want asks nothing.
// what names the act: a verb in English, and a noun in Japanese.
func setFault(what message.Message, got, want []string, secret bool) message.Message {
	if want == nil {
		return message.Message{}
	}
	got, want = slices.Compact(slices.Sorted(slices.Values(got))), slices.Sorted(slices.Values(want))
	if slices.Equal(got, want) {
		return message.Message{}
	}
	sentence := either(secret, message.New("check-tofu.set-secret"), message.New("check-tofu.set").WithMessage("Wanted", listed(want)))
	return sentence.WithMessage("What", what).WithMessage("Got", listed(got))
}

// judgeEmptyPlan is idempotent for a step that ran tofu: its last plan must be whole, and empty.
func judgeEmptyPlan(second *event.Transcript) Verdict {
	if cause := secondRunFailure(second); cause.failed() {
		return cause
	}
	plans := slices.DeleteFunc(plansOf(second.Runs...), func(p *event.TofuPlan) bool { return p.Stage != event.TofuPlanned })
	if len(plans) == 0 {
		return notDone(message.New("check-tofu.no-plan"))
	}
	last := plans[len(plans)-1]
	switch {
	case last.Failed:
		return failure(ReasonToolError, message.New("check-tofu.second-plan-failed"))
	case last.Mode != "normal" || !last.Refreshed || len(last.Targets)+len(last.Excludes) > 0:
		return failure(ReasonWrongRunMode, message.New("check-tofu.partial-plan"))
	case last.Empty && len(last.Changes) == 0:
		return failure(ReasonMissing, message.New("check-tofu.no-resources"))
	case last.Empty:
		return Verdict{}
	}
	var at event.Position
	var lines []string
	outputs := slices.Clone(last.Outputs)
	for i := range outputs {
		outputs[i].Address = "output." + outputs[i].Address
	}
	for _, change := range slices.Concat(last.Changes, outputs) {
		if line, where := describePlanned(change); line != "" {
			lines, at = append(lines, line), cmp.Or(at, where)
		}
	}
	return failure(ReasonNotIdempotent, message.New("check-tofu.not-empty").With("Changes", strings.Join(lines, "; "))).at(at)
}

// describePlanned gives a change in tofu's own terms, and the line that causes it. It is empty for no change.
func describePlanned(change event.TofuChange) (line string, at event.Position) {
	action := change.Action
	switch {
	case action != "no-op":
	case change.Imported:
		action = "import"
	case change.MovedFrom != "":
		action = "move"
	default:
		return "", at
	}
	var details []string
	for _, attribute := range change.Attributes {
		if action != "create" && action != "delete" && (attribute.At.File != "" || attribute.ForcesReplacement || attribute.After != "(known after apply)") {
			details = append(details, fmt.Sprintf("%s: %s -> %s", attribute.Name, attribute.Before, attribute.After))
			at = cmp.Or(at, attribute.At)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", action, change.Address, strings.Join(details, ", ")), " ()"), cmp.Or(at, change.At)
}
