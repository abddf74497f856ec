package executor

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/protocol/event"
)

// maxMessage keeps what a loop of debug tasks prints from flooding the grader.
const maxMessage = 64 << 10

// emit tells the grader how a job ended.
func (j *job) emit(at position) {
	r, t := j.result, j.task
	e := &event.Task{
		Play: j.plan.Name, Name: j.name, Module: r.Module, Handler: t.Handler, At: diag.InEvent(t.At),
		Host: j.host.Name, Node: j.ownNode(), Outcome: r.Outcome,
		Overridden: len(playbook.Listed(t.Own("changed_when"))) > 0,
		Ignored:    r.Ignored || r.Outcome == event.Failed && at.rescued,
		CheckMode:  j.Check,
	}
	if t.Role != nil {
		e.Role = t.Role.Name
	}
	var messages, commands []string
	for _, turn := range r.turns() {
		e.ModuleChanged = e.ModuleChanged || turn.moduleChanged
		if turn.args != nil {
			e.CheckMode, e.Module = turn.check, turn.Module
		}
		if turn.ranOn != "" {
			e.RanOn = turn.ranOn
		}
		e.Paths = append(e.Paths, turn.paths...)
		if turn.command != "" && !turn.NoLog {
			commands = append(commands, turn.command)
		}
		if e.Fault == nil && !turn.NoLog && turn.Outcome == event.Failed {
			e.Fault, e.BadSyntax = faultOf(turn.Cause), jinja.IsKind(turn.Cause, jinja.BadSyntax)
		}
		// A loop that failed is explained by the items that failed.
		if text := turn.message(); text != "" && (turn.Outcome == r.Outcome || r.succeeded() && turn.succeeded()) {
			messages = append(messages, text)
		}
	}
	e.Module = eventModule(e.Module)
	slices.Sort(e.Paths)
	e.Paths, e.Command, e.Message = slices.Compact(e.Paths), j.notices.mask(strings.Join(commands, "\n")), strings.Join(messages, "\n")
	if !r.succeeded() { // what debug prints, the playbook has chosen to show
		e.Message = j.notices.mask(e.Message)
	}
	e.Message = strings.ToValidUTF8(e.Message[:min(len(e.Message), maxMessage)], "")
	j.Call.Emit(event.Event{Task: e})
}

// faultOf describes the error of a template or an expression. It is nil for any other.
func faultOf(err error) *event.Problem {
	fault, found := errors.AsType[*jinja.Error](err)
	if !found {
		return nil
	}
	cause := diag.From(err)
	text := strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(cause.Message, "Task failed: ")), ".") + "."
	text = strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")
	return event.NewProblem(message.Sentences(message.Verbatim(text), cause.WordedCure()), diag.InEvent(cmp.Or(fault.Pos, cause.Pos)))
}

// message says why a task failed or was skipped, or what debug printed.
func (r *result) message() string {
	switch data := r.Data; {
	case r.NoLog:
		return ""
	case r.Cause != nil:
		cause := diag.From(r.Cause)
		text := strings.TrimSpace(strings.TrimPrefix(cause.Message, "Task failed: "))
		if cause.Cure != "" {
			text = strings.TrimSuffix(text, ".") + ". " + strings.TrimSpace(cause.Cure)
		}
		if stderr, _ := data.Value("stderr").(string); !strings.Contains(text, strings.TrimSpace(stderr)) {
			text += ": " + stderr
		}
		return text
	case data.Has("false_condition"):
		return "this condition was false: " + jinja.Str(data.Value("false_condition"))
	case r.Outcome == event.Skipped:
		for _, key := range []string{"skip_reason", "skipped_reason", "msg"} {
			if data.Has(key) {
				return jinja.Str(data.Value(key))
			}
		}
	case r.Module == "debug" && data.Has("msg") || r.Module == "meta":
		return jinja.Str(data.Value("msg"))
	case r.Module == "debug":
		name := r.args.Value("var")
		return jinja.Str(name) + ": " + jinja.Str(data.Value(name))
	}
	return ""
}

// watch tells the grader every setting of the variables that it asked about, as the task is about to see them.
func (j *job) watch() {
	if j.Call.Lab == nil {
		return
	}
	for _, name := range j.Call.Lab.Watched() {
		if variable := j.provenance(name); variable != nil {
			j.show(func() { j.Call.Emit(event.Event{Variable: variable}) })
		}
	}
}

// provenance gives every setting of a variable at this job, or nil if it has none.
func (j *job) provenance(name string) *event.Variable {
	settings := j.scope.Settings(name)
	if len(settings) == 0 {
		return nil
	}
	variable := &event.Variable{Name: name, Host: j.host.Name, Task: j.name, At: diag.InEvent(j.task.At), Settings: settings}
	var read notices
	t, env := j.templar(j.task, j.scope), *j.vars.Env
	j.noteSecrets(&env, &read)
	t.Env = &env
	if value, _, err := t.Variable(name); err == nil {
		variable.Value = inventory.EventValue(value)
	}
	if len(read.secrets) > 0 {
		variable.Conceal()
	}
	return variable
}
