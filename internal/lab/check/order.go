package check

import (
	"context"
	"slices"

	"labctl/internal/protocol/event"
)

type order struct {
	Common
	Action    string   `toml:"action,required" enum:"create,delete" doc:"Which acts are meant, in the step's last apply that had any."`
	Addresses []string `toml:"addresses,required" doc:"Resources, first to last. One without a key stands for all its instances. The graph must force this order: luck does not count."`
}

func (o *order) Validate(lab Outline) {
	lab.Command(&o.Common)
	if len(o.Addresses) < 2 && o.At.Key("addresses").Present() {
		o.At.Key("addresses").Errorf("an order needs two addresses or more.")
	}
}

func (o *order) participle() string {
	return map[string]string{"create": "created", "delete": "destroyed"}[o.Action]
}

func (o *order) Describe() string {
	return "the resources are " + o.participle() + " in the right order"
}

func (o *order) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	for _, run := range slices.Backward(scene.Step.Runs) {
		if done, plans := operationsOf(o.Action, run), plansOf(run); len(done) > 0 && len(plans) > 0 {
			return o.judgeApply(done, plans[len(plans)-1])
		}
	}
	return fail("Nothing was %s in this step. %s", o.participle(), onlyRealRuns)
}

func (o *order) judgeApply(done []*event.TofuOperation, applied *event.TofuPlan) (Verdict, error) {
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
			return fail("%s was not %s in this step.", address, o.participle())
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
			return failAt(at, "Nothing in %s refers to %s, so they may be %s in any order, and a right one is only luck. "+
				"Use one of its attributes, or depends_on; `tofu graph` shows the edges.", dependant, needed, o.participle())
		}
	}
	for i := 1; i < len(spans); i++ {
		if spans[i].first < spans[i-1].last {
			return fail("%s was %s before %s, and should come after it.", o.Addresses[i], o.participle(), o.Addresses[i-1])
		}
	}
	return pass()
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
