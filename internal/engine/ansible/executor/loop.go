package executor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
)

// maxItems ends a runaway loop before it starts.
const maxItems = 100_000

// run works out the job's result, or the error that ends the run.
func (j *job) run() {
	j.watch()
	defer func() {
		if j.Config.Version.Has(version.RegistersNotices) {
			j.notices.addTo(j.result.Data)
		}
	}()
	if j.Config.ShowPerHostStart {
		j.show(func() {
			j.Callback.Note(callback.OK, " [started TASK: "+j.task.WithRole(j.name)+" on "+j.host.Name+"]")
		})
	}
	if j.task.Loop == nil {
		j.result = j.attempt(j.scope).run()
		return
	}
	whole := j.attempt(j.scope)
	items, err := j.items(whole.templar)
	if err == nil {
		j.result, err = j.loop(whole, items)
	} else if templar.IsUndefined(err) {
		// A condition may guard the loop's own variable.
		if condition, unmet, problem := unmetWhen(whole.templar, j.task); unmet {
			j.result, err = whole.finish(skipped(condition), nil), nil
		} else if diag.IsUnsupported(problem) {
			err = problem
		}
	}
	if err != nil {
		j.result = whole.finish(nil, err)
	}
}

func (j *job) items(t templar.Templar) (items []jinja.Value, err error) {
	at := j.task.PosOf("loop")
	if lookup := j.task.LoopWith; lookup != "" {
		at = j.task.PosOf("with_" + lookup)
		items, err = t.Loop(lookup, j.task.Loop, j.task.Module, at)
	} else {
		var v jinja.Value
		var isList bool
		v, err = t.Template(j.task.Loop)
		items, isList = jinja.Items(v)
		if err == nil && !isList {
			cure := `For a variable, write loop: "{{ NAME }}".`
			if _, isDict := v.(*jinja.Dict); isDict {
				cure = "To loop over a dictionary, add | dict2items."
			}
			err = diag.Errorf(at, "The `loop` value must resolve to a 'list', not '%s'.", jinja.TypeName(v)).WithCure("%s", cure)
		}
	}
	if len(items) > maxItems {
		err = diag.Errorf(at, "The loop has %d items, and the limit is %d.", len(items), maxItems)
	}
	return items, diag.At(at, err)
}

func (j *job) loop(whole *attempt, items []jinja.Value) (*result, error) {
	options, _ := j.task.Own("loop_control").(*jinja.Dict)
	control := keywords{frame: &playbook.Frame{Keywords: options, At: j.task.At}, templar: whole.templar}
	itemName, indexName := control.text("loop_var", "item"), control.text("index_var", "")
	extended, withAll, pause := control.boolean("extended", false), control.boolean("extended_allitems", true), control.number("pause", 0)
	if err := cmp.Or(control.err, diag.At(control.frame.PosOf("loop_var"), playbook.CheckName(itemName))); err != nil {
		return nil, err
	}
	if _, inUse := j.scope.Lookup(itemName); inUse && len(items) > 0 {
		j.Report.Warn(diag.Errorf(j.task.At, "The loop variable '%s' is already in use.", itemName).WithCure("Name another with loop_control: loop_var."))
	}
	var results []*result
	scope := j.scope
	for i, item := range items {
		if i > 0 && !j.sleep(j.ctx, pause) || j.err != nil {
			break
		}
		loopVars := jinja.DictOf(itemName, item, "ansible_loop_var", itemName)
		if indexName != "" {
			loopVars.Update(jinja.DictOf(indexName, i, "ansible_index_var", indexName))
		}
		if extended {
			loopVars.Set("ansible_loop", loopPosition(items, i, withAll))
		}
		a := j.attempt(scope.With(loopVars))
		r := a.run()
		if templar.IsUndefined(a.argumentsErr) && j.Config.Version.Has(version.EndsLoopAtBadArguments) {
			return nil, a.argumentsErr
		}
		if name := j.task.Own("register"); name != nil && j.Config.Version.Has(version.RegistersEachItem) {
			a.use(a.scope.With(jinja.DictOf(name, r.Data)))
		}
		scope = a.scope // a later item sees the facts and the result of this one
		r.IsItem, r.Label, r.loopVars = true, loopVars.Value(itemName), loopVars
		r.Data.Update(loopVars)
		if label := options.Value("label"); jinja.Truthy(label) {
			var err error
			if r.Label, err = a.templar.Template(label); err != nil {
				r.Label = nil
				a.failItem(r, diag.At(control.frame.PosOf("label"), err))
			}
		}
		stop := false
		if len(playbook.Listed(options.Value("break_when"))) > 0 {
			_, goOn, err := firstFalse(a.templar, control.frame, "break_when")
			stop = !goOn
			if err != nil {
				a.failItem(r, err)
			}
		}
		results = append(results, r)
		if j.err == nil {
			j.show(func() { j.Callback.Result(&r.Result) })
		}
		if stop {
			break
		}
	}
	return whole.summary(results), nil
}

// loopPosition is the value of ansible_loop.
func loopPosition(items []jinja.Value, i int, withAll bool) *jinja.Dict {
	n := len(items)
	d := jinja.DictOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
	if withAll {
		d.Set("allitems", jinja.NewList(items...))
	}
	if i+1 < n {
		d.Set("nextitem", items[i+1])
	}
	if i > 0 {
		d.Set("previtem", items[i-1])
	}
	return d
}

// summary makes the result of a whole loop.
func (a *attempt) summary(items []*result) *result {
	r := &result{Result: callback.Result{Host: a.host.Name, Module: a.task.Module, Action: a.task.Action, Looped: true}, items: items}
	list := jinja.NewList()
	some := func(outcome event.Outcome) bool {
		return slices.ContainsFunc(items, func(item *result) bool { return item.Outcome == outcome })
	}
	changed, ignored, allSkipped := false, true, true
	for _, item := range items {
		list.Append(item.Data)
		r.Items = append(r.Items, &item.Result)
		changed = changed || item.Data.Value("changed") == true
		ignored = ignored && !item.lost()
		allSkipped = allSkipped && item.Outcome == event.Skipped
		r.NoLog = r.NoLog || item.NoLog
		if item.Outcome == event.Failed {
			r.Delegate = item.Delegate
		}
	}
	r.Data = jinja.DictOf("results", list, "skipped", allSkipped)
	if changed {
		r.Data.Set("changed", true)
	}
	switch {
	case len(items) == 0:
		r.Data = jinja.DictOf("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", list)
	case allSkipped:
		r.Data.Set("msg", "All items skipped")
	case some(event.Unreachable):
		r.Data.Update(jinja.DictOf("unreachable", true, "msg", "All items completed"))
	case some(event.Failed):
		r.Data.Update(jinja.DictOf("failed", true, "msg", "One or more items failed"))
	default:
		r.Data.Set("msg", "All items completed")
	}
	r.Outcome = outcomeOf(falseUnlessSet(r.Data, "changed"))
	r.Ignored = ignored && (r.Outcome == event.Failed || r.Outcome == event.Unreachable)
	return r
}

// sleep waits, and reports whether the run may go on.
func (r *Runner) sleep(ctx context.Context, seconds float64) bool {
	if seconds > 0 {
		r.unlocked(func() { _ = kit.Sleep(ctx, time.Duration(seconds*float64(time.Second))) })
	}
	return ctx.Err() == nil
}
