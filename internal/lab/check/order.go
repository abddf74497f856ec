package check

import (
	"context"
	"maps"
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

type order struct {
	Common
	Action    string   `toml:"action,required" enum:"create,delete" doc:"Which acts are meant. The step's applies count together."`
	Addresses []string `toml:"addresses,required" doc:"Resources, first to last. One without a key stands for all its instances. The graph must force this order: luck does not count."`
}

func (o *order) Validate(lab Outline) {
	lab.Command(&o.Common)
	if len(o.Addresses) < 2 && o.At.Key("addresses").Present() {
		o.At.Key("addresses").Errorf("an order needs two addresses or more.")
	}
}

func (o *order) participle() message.Message {
	return either(o.Action == "create", message.New("check-title.created"), message.New("check-title.destroyed"))
}

// about fills in the act of a sentence.
func (o *order) about(sentence message.Message) message.Message {
	return sentence.WithMessage("Done", o.participle())
}

func (o *order) Summary() message.Message {
	return o.about(message.New("check-title.order"))
}

// Judge passes if one apply has the order, or if all of them together have, each object counted when it first came.
func (o *order) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	var all []*event.TofuOperation
	together := &event.TofuPlan{Edges: map[string][]string{}}
	for _, run := range scene.Step.Runs {
		done, plans := operationsOf(o.Action, run), plansOf(run)
		if len(done) == 0 || len(plans) == 0 {
			continue
		}
		applied := plans[len(plans)-1]
		if !o.judgeApply(done, applied).failed() {
			return pass()
		}
		for _, op := range done {
			if !slices.ContainsFunc(all, func(earlier *event.TofuOperation) bool { return earlier.Address == op.Address }) {
				all = append(all, op)
			}
		}
		maps.Copy(together.Edges, applied.Edges)
		together.Changes = append(together.Changes, applied.Changes...)
	}
	if len(all) == 0 {
		return notDone(o.about(message.New("check-tofu.nothing-done"))), nil
	}
	return o.judgeApply(all, together).orPass()
}

func (o *order) judgeApply(done []*event.TofuOperation, applied *event.TofuPlan) Verdict {
	type span struct {
		first, last int
		block       string
	}
	spans := make([]span, len(o.Addresses))
	for i, address := range o.Addresses {
		spans[i].first = -1
		for when, op := range done {
			if op.Address == address || op.Block == address {
				if spans[i].first < 0 {
					spans[i].first = when
				}
				spans[i].last, spans[i].block = when, op.Block
			}
		}
		if spans[i].first < 0 {
			return failure(ReasonMissing, o.about(message.New("check-tofu.not-done")).With("Address", address))
		}
	}
	// The graph is judged first: its verdict, unlike the order that was seen, is the same every time.
	for i := 1; i < len(spans); i++ {
		dependant, needed := spans[i].block, spans[i-1].block
		if o.Action == "delete" {
			dependant, needed = needed, dependant
		}
		// A block that has left the configuration is ordered by what the state recorded, which is not reported.
		_, configured := applied.Edges[dependant]
		if at := blockPosition(applied, dependant); (configured || at.File != "") && !reaches(applied.Edges, dependant, needed, map[string]bool{}) {
			return failure(ReasonNoDependency, o.about(message.New("check-tofu.no-dependency")).With("Dependant", dependant).With("Needed", needed)).at(at)
		}
	}
	for i := 1; i < len(spans); i++ {
		if spans[i].first < spans[i-1].last {
			return failure(ReasonWrongOrder, o.about(message.New("check-tofu.wrong-order")).With("Later", o.Addresses[i]).With("Earlier", o.Addresses[i-1]))
		}
	}
	return Verdict{}
}

func blockPosition(applied *event.TofuPlan, block string) event.Position {
	for _, change := range applied.Changes {
		if change.Block == block {
			return change.At
		}
	}
	return event.Position{}
}

func reaches(edges map[string][]string, from, to string, seen map[string]bool) bool {
	seen[from] = true
	return slices.ContainsFunc(edges[from], func(next string) bool { return next == to || !seen[next] && reaches(edges, next, to, seen) })
}
