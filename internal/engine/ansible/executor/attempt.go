package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/vars"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// attempt is a job with one item of its loop, through all its retries.
type attempt struct {
	*job
	scope       *vars.Scope
	templar     templar.Templar
	result      *result
	route       route
	environment map[string]string
	// sourceMissing is set when a module found no file on the control node. No failed_when or retry undoes that.
	sourceMissing bool
	argumentsErr  error           // from templating them
	declined      bool            // the module skipped itself, before any test of its result
	ctx           context.Context // ends at the task's timeout
}

func (j *job) attempt(scope *vars.Scope) *attempt {
	r := &result{Result: callback.Result{Host: j.host.Name, Module: j.task.Module, Action: j.task.Action}}
	t := j.templar(j.task, scope)
	t.Env = j.env
	return &attempt{job: j, scope: scope, templar: t, result: r, ctx: j.ctx}
}

func (a *attempt) use(scope *vars.Scope) { a.scope, a.templar.Vars = scope, scope }

func (a *attempt) keywords() *keywords { return &keywords{frame: a.task.Frame, templar: a.templar} }

func (a *attempt) run() *result { return a.finish(a.perform()) }

func skipped(condition jinja.Value) *jinja.Dict {
	return jinja.DictOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", condition)
}

func (a *attempt) perform() (*jinja.Dict, error) {
	if err := a.findRoute(); err != nil {
		return nil, err
	}
	if condition, unmet, err := unmetWhen(a.templar, a.task); unmet || err != nil {
		return skipped(condition), err
	}
	if err := cmp.Or(a.resolveModule(), a.checkConnectionVariables()); err != nil {
		return nil, err
	}
	if !a.task.Includes {
		if err := a.checkKeywords(); err != nil {
			return nil, err
		}
	}
	k := a.keywords()
	a.result.check = k.boolean("check_mode", a.Check)
	k.boolean("ignore_errors", false)
	k.boolean("no_log", false)
	retries := 0
	if a.hasUntil() {
		retries = 3
	}
	retries = int(k.number("retries", float64(retries)))
	delay, timeout := k.number("delay", 5), k.number("timeout", float64(a.Config.TaskTimeout))
	a.result.notify = playbook.Texts(k.value("notify"))
	a.result.args, a.argumentsErr = a.arguments()
	if err := cmp.Or(a.argumentsErr, k.err); err != nil {
		return nil, err
	}
	return a.repeat(retries, delay, timeout)
}

func (a *attempt) hasUntil() bool { return len(playbook.Listed(a.task.Own("until"))) > 0 }

// repeat runs the task until it passes, or its until holds, or no retries are left.
func (a *attempt) repeat(retries int, delay, timeout float64) (*jinja.Dict, error) {
	for try := 1; ; try++ {
		data, err := a.within(timeout)
		if err != nil || a.task.Includes {
			return data, err
		} else if a.declined || a.sourceMissing && data.Value("failed") == true {
			return falseUnlessSet(data, "changed"), nil
		}
		falseUnlessSet(data, "failed", "changed")
		if retries > 0 {
			data.Set("attempts", try)
		}
		a.judge(data)
		again := data.Value("failed") == true
		if a.hasUntil() && retries > 0 {
			_, again, err = firstFalse(a.templar, a.task.Frame, "until")
		}
		if err != nil || !again || retries <= 0 {
			return data, err
		}
		if try > retries {
			data.Update(jinja.DictOf("attempts", retries, "failed", true))
			if !data.Has("msg") {
				a.result.Cause = diag.Errorf(a.task.PosOf("until"), "Task failed: its until condition never held.")
			}
			return data, nil
		}
		name := a.name
		if a.task.Own("name") == nil {
			name = a.task.WithRole(name)
		}
		sofar := a.result.Result
		sofar.Data, sofar.NoLog = data.Clone(), a.hidden()
		sofar.Loud = sofar.Loud && !sofar.NoLog
		sofar.Data.Set("retries", retries+1)
		a.show(func() { a.Callback.Retry(&sofar, name, retries-try+1) })
		if !a.sleep(a.job.ctx, delay) {
			return data, nil
		}
	}
}

// resolveModule finds the module of a task whose action is a template.
func (a *attempt) resolveModule() error {
	if a.task.Module != "" {
		return nil
	}
	name, err := a.templar.Text(jinja.Trust(a.task.Action, a.task.At))
	if err == nil {
		a.result.Module, err = a.resolveAction(name, a.task.At)
	}
	return err
}

// within runs the module or action once, within a timeout. Zero seconds means none.
func (a *attempt) within(seconds float64) (*jinja.Dict, error) {
	if seconds > 0 {
		var cancel context.CancelFunc
		a.ctx, cancel = context.WithTimeout(a.job.ctx, time.Duration(seconds*float64(time.Second)))
		defer cancel()
	}
	data, err := a.dispatch()
	if errors.Is(a.ctx.Err(), context.DeadlineExceeded) {
		return nil, timedOut(seconds)
	}
	return data, err
}

type timedOut float64

func (t timedOut) Error() string { return fmt.Sprintf("Timed out after %d second(s).", int(t)) }

func (a *attempt) dispatch() (*jinja.Dict, error) {
	action := actionNamed(a.result.Module)
	if action == nil {
		return a.runModule()
	}
	if err := action.checkOptions(a.result.args, a.task.At); err != nil {
		return nil, err
	}
	if err := a.checkAction(action); err != nil {
		return nil, err
	}
	if action.run == nil {
		return nil, diag.Errorf(a.task.At, "%s cannot be used here.", action.Name).WithCure("%s", action.misplaced)
	}
	return action.run(a, a.result.args)
}

func falseUnlessSet(data *jinja.Dict, keys ...string) *jinja.Dict {
	for _, key := range keys {
		if !data.Has(key) {
			data.Set(key, false)
		}
	}
	return data
}

// judge lets the task see a module's result, and applies changed_when and failed_when.
func (a *attempt) judge(data *jinja.Dict) {
	r := a.result
	r.moduleChanged = r.moduleChanged || data.Value("changed") == true
	if facts, ok := data.Value("ansible_facts").(*jinja.Dict); ok && r.Module != "debug" {
		r.facts = facts
		if r.factPlaces == nil {
			r.factPlaces = []place.Place{place.Facts}
		}
		if r.factPlaces[0] == place.Facts {
			facts = a.vars.AsFacts(a.host.Name, facts)
		}
		if r.factsOwner == "" {
			a.use(a.scope.With(facts))
		}
	}
	if name := a.task.Own("register"); name != nil {
		a.use(a.scope.With(registered(name, data)))
	}
	if data.Has("skipped") {
		return
	}
	for _, verdict := range []string{"changed", "failed"} {
		keyword := verdict + "_when"
		if len(playbook.Listed(a.task.Own(keyword))) == 0 {
			continue
		}
		_, unmet, err := firstFalse(a.templar, a.task.Frame, keyword)
		if err != nil {
			data.Update(jinja.DictOf("failed", true, keyword+"_result", err.Error()))
			a.blame(err)
			return
		}
		if verdict == "failed" {
			if unmet && data.Value("failed") == true && actionNamed(r.Module) == nil {
				data.Set("failed_when_suppressed_exception", noTraceback)
			} else if !unmet {
				r.Cause = diag.Errorf(a.task.PosOf(keyword), "Task failed: its failed_when condition holds.")
			}
			data.Set("failed_when_result", !unmet)
		}
		data.Set(verdict, !unmet)
	}
}

const noTraceback = "(traceback unavailable)"

// blame records why the task failed. If the engine lacks a feature, the whole run ends instead, since the task is not at fault.
func (a *attempt) blame(err error) {
	a.result.Cause = diag.At(a.task.At, fmt.Errorf("Task failed: %w", err))
	if diag.IsUnsupported(err) {
		a.err = diag.At(a.task.At, err)
	}
}

// finish makes the result from what a module returned, or from the error that kept it from running.
func (a *attempt) finish(data *jinja.Dict, err error) *result {
	r := a.result
	if err != nil {
		a.blame(err)
		verdict := "failed"
		if _, ok := errors.AsType[unreachable](err); ok {
			verdict = "unreachable"
		}
		data, r.DelegateAddress = jinja.DictOf(verdict, true, "exception", noTraceback, "msg", r.Cause.Error(), "changed", false), ""
		if seconds, ok := errors.AsType[timedOut](err); ok {
			data.Set("timedout", jinja.DictOf("period", int(seconds)))
		}
	}
	r.Data, r.Outcome = data, outcomeOf(data)
	if data.Value("failed") == true || r.Outcome == event.Unreachable {
		data.Set("exception", noTraceback)
		if !data.Has("msg") {
			data.Set("msg", "Task failed: Action failed: Unknown error.")
		}
	}
	k := a.keywords()
	r.NoLog = r.NoLog || a.hidden()
	switch r.Outcome {
	case event.Failed:
		r.Ignored = k.boolean("ignore_errors", false)
	case event.Unreachable:
		r.Ignored = k.boolean("ignore_unreachable", false)
	default:
		r.Cause = nil
		return r
	}
	if r.Cause == nil {
		a.blame(errors.New(jinja.Str(data.Value("msg"))))
	}
	return r
}

// hidden reads no_log. When that cannot be worked out, hiding is the safe side.
func (a *attempt) hidden() bool {
	k := a.keywords()
	return k.boolean("no_log", a.Config.NoLog) || k.err != nil
}

// failItem turns a finished item into a failure.
func (a *attempt) failItem(r *result, err error) {
	a.blame(err)
	r.Data.Delete("skipped")
	r.Data.Delete("failed_when_result")
	r.Data.Update(jinja.DictOf("failed", true, "msg", err.Error()))
	a.finish(r.Data, nil)
}

func outcomeOf(data *jinja.Dict) event.Outcome {
	for _, outcome := range []event.Outcome{event.Unreachable, event.Failed, event.Skipped, event.Changed} {
		if outcome == event.Failed && data.Value("failed_when_result") == false {
			continue // failed_when beats even an until that never held
		}
		if data.Value(string(outcome)) == true {
			return outcome
		}
	}
	return event.OK
}
