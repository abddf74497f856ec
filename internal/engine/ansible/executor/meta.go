package executor

import (
	"cmp"
	"slices"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/protocol/event"
)

// metaAction is one thing that meta can do.
type metaAction struct {
	name string
	// perHost actions are announced and judged for each host; the others for the first alone.
	perHost       bool
	unconditional bool
}

var metaActions = []metaAction{
	{name: "clear_facts"},
	{name: "clear_host_errors"},
	{name: "end_batch"},
	{name: "end_host", perHost: true},
	{name: "end_play"},
	{name: "end_role", perHost: true},
	{name: "flush_handlers", perHost: true},
	{name: "noop", perHost: true, unconditional: true},
	{name: "refresh_inventory", unconditional: true},
	{name: "reset_connection", perHost: true, unconditional: true},
}

// MetaNames lists what meta can do.
func MetaNames() []string {
	var all []string
	for _, action := range metaActions {
		all = append(all, action.name)
	}
	return all
}

func (b *batch) meta(task *playbook.Task, hosts []*host, at position) error {
	name, _ := jinja.Text(cmp.Or(task.Args.Value(playbook.RawParams), task.Args.Value("free_form")))
	index := slices.Index(MetaNames(), name)
	var chosen []*host
	for _, h := range hosts {
		j, err := b.newJob(task, h)
		if err == nil {
			err = j.nameTask()
		}
		if err != nil {
			return err
		}
		j.announce()
		if index < 0 {
			return diag.Errorf(task.At, "Invalid meta action requested: %s.", name).WithCure("%s", suggest.Hint(name, MetaNames()))
		}
		unmet := false
		if !metaActions[index].unconditional {
			if _, unmet, err = unmetWhen(b.templar(task, j.scope), task); err != nil {
				return err
			}
		}
		j.result = &result{Result: callback.Result{Host: h.Name, Module: "meta", Action: task.Action, Outcome: event.OK, Data: jinja.DictOf("msg", name)}}
		if unmet {
			j.result.Outcome = event.Skipped
			j.result.Data.Set("skip_reason", name+" conditional evaluated to False")
			if name == "end_host" {
				goesOn := ", continuing execution for " + h.Name
				j.result.Data = jinja.DictOf("msg", "end_host conditional evaluated to false"+goesOn, "skip_reason", "end_host conditional evaluated to False"+goesOn)
			}
			b.Callback.Result(&j.result.Result)
		} else {
			chosen = append(chosen, h)
		}
		j.emit(at)
		if !metaActions[index].perHost {
			break
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	return b.doMeta(name, task, chosen, at)
}

func (b *batch) doMeta(name string, task *playbook.Task, hosts []*host, at position) error {
	switch name {
	case "flush_handlers":
		if task.Handler {
			return diag.Errorf(task.At, "flush_handlers cannot be used as a handler.")
		}
		return b.flush(hosts, at)
	case "end_batch", "end_play":
		b.over, b.endsPlay = true, name == "end_play"
	case "end_host":
		for _, h := range hosts {
			h.gone, b.plan.Removed[h.Name] = true, true
		}
	case "end_role":
		if task.Role == nil || task.Handler {
			return diag.Parsef(task.At, "end_role can be used only in the tasks of a role.")
		}
		for _, h := range hosts {
			h.leaving = task.Role
		}
	case "reset_connection":
		return b.resetConnections(task, hosts)
	case "clear_facts":
		for _, name := range b.plan.Batch {
			b.vars.ClearFacts(name)
		}
	case "clear_host_errors":
		// They are back for the next play, not for the rest of this one.
		for _, h := range where(b.hosts, func(h *host) bool { return h.failing && b.plan.Removed[h.Name] }) {
			h.failing, h.gone = false, true
		}
		for _, name := range b.plan.Batch {
			delete(b.failed, name)
			delete(b.unreachable, name)
		}
	case "refresh_inventory":
		err := b.Inventory.Refresh(b.ctx)
		for _, h := range b.hosts {
			h.Host = cmp.Or(b.Inventory.Host(h.Name), h.Host)
		}
		return err
	}
	return nil
}
