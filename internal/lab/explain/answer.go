package explain

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/protocol/event"
)

// Run is a run of a tool, and the step of a lab that made it, if one did.
type Run struct {
	event.Run
	Step string
}

// Answer answers a question from runs in the order in which they were made. For a variable it takes the
// last run in which something sets it. With no variable it shows each different inventory.
// Its error says why there is nothing to show.
func (p Printer) Answer(q Question, runs []Run) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return !strings.HasPrefix(run.Tool, "ansible") })
	if len(runs) == 0 {
		return message.New("explain.no-command")
	}
	if q.Variable == "" {
		return p.inventories(runs)
	}
	isSet := func(v *event.Variable) bool { return len(v.Settings) > 0 }
	for _, worthShowing := range []func(*event.Variable) bool{isSet, func(*event.Variable) bool { return true }} {
		for _, run := range slices.Backward(runs) {
			answers := Answers(run.Run, q)
			if !slices.ContainsFunc(answers, worthShowing) {
				continue
			}
			p.heading(run)
			for _, answer := range answers {
				fmt.Fprintln(p.Out)
				p.variable(answer, LastInventory(run.Run))
			}
			return nil
		}
	}
	return WhyNoAnswer(runs[len(runs)-1].Run, q)
}

func (p Printer) inventories(runs []Run) error {
	var shown []*event.Inventory
	for _, run := range runs {
		inv := LastInventory(run.Run)
		if inv == nil || slices.ContainsFunc(shown, func(other *event.Inventory) bool { return reflect.DeepEqual(inv, other) }) {
			continue
		}
		shown = append(shown, inv)
		if len(shown) > 1 {
			fmt.Fprintln(p.Out)
		}
		p.heading(run)
		p.inventory(inv)
	}
	if len(shown) == 0 {
		return WhyNoAnswer(runs[len(runs)-1].Run, Question{})
	}
	return nil
}

func (p Printer) heading(run Run) {
	text := "$ " + strings.Join(append([]string{run.Tool}, run.Args...), " ")
	if run.Step != "" {
		text = message.New("explain.command-of-step").With("Command", text).With("Step", run.Step).In(p.Lang)
	}
	fmt.Fprintln(p.Out, term.For(p.Out).Dim(term.Line(text)))
}
