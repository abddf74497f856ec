package callback

import (
	"fmt"
	"time"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

// JSON is the format of ansible.posix.json: one document, printed at the end of a playbook.
type JSON struct {
	screen
	plays, tasks       *jinja.List // tasks are those of the last play
	hosts              *jinja.Dict // the results of the last task
	playTime, taskTime *jinja.Dict
	ids                int
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

// heading describes a play or task, and returns the dict of its times as well.
func (j *JSON) heading(h Heading) (about, times *jinja.Dict) {
	j.ids++
	times = jinja.DictOf("start", timestamp())
	id := fmt.Sprintf("00000000-0000-0000-0000-%012x", j.ids)
	return jinja.DictOf("name", h.Name, "id", id, "path", diag.InEvent(h.At).String(), "duration", times), times
}

// Play implements Callback.
func (j *JSON) Play(h Heading) {
	var about *jinja.Dict
	about, j.playTime = j.heading(h)
	j.tasks = jinja.NewList()
	j.plays.Append(jinja.DictOf("play", about, "tasks", j.tasks))
}

// Task implements Callback.
func (j *JSON) Task(h Heading) {
	var about *jinja.Dict
	about, j.taskTime = j.heading(h)
	j.hosts = jinja.NewDict()
	j.tasks.Append(jinja.DictOf("task", about, "hosts", j.hosts))
}

// Result implements Callback.
func (j *JSON) Result(r *Result) {
	if r.IsItem {
		return
	}
	data := r.shown(true)
	for _, key := range []string{"exception", "warnings", "deprecations"} {
		if value, ok := r.Data.Get(key); ok && !r.NoLog {
			data.Set(key, value)
		}
	}
	if items, ok := data.Value("results").(*jinja.List); ok && len(items.Items) == len(r.Items) {
		for i, item := range r.Items {
			shown, _ := items.Items[i].(*jinja.Dict)
			addMarks(shown, item)
		}
	}
	addMarks(data, r)
	if r.Outcome == event.Failed || r.Outcome == event.Skipped {
		data.Set(string(r.Outcome), true)
	}
	data.Set("action", r.Action)
	j.hosts.Set(r.Host, data)
	j.taskTime.Set("end", timestamp())
	j.playTime.Set("end", timestamp())
}

// addMarks adds the keys that Ansible keeps for itself, which only this format prints.
func addMarks(shown *jinja.Dict, r *Result) {
	if !r.Looped {
		shown.Set("_ansible_no_log", r.NoLog)
	}
	if r.Loud && !r.NoLog {
		shown.Set("_ansible_verbose_always", true)
	}
	if r.IsItem && !r.NoLog {
		shown.Set("_ansible_item_label", r.Label)
	}
}

// Banner implements Callback.
func (*JSON) Banner(string) {}

// Retry implements Callback.
func (*JSON) Retry(*Result, string, int) {}

// Note implements Callback.
func (*JSON) Note(Colour, string) {}

// Recap implements Callback.
func (j *JSON) Recap(hosts []event.HostRecap, custom *jinja.Dict) {
	stats := jinja.NewDict()
	for _, h := range hosts {
		stats.Set(h.Host, jinja.DictOf(
			"ok", h.OK, "changed", h.Changed, "unreachable", h.Unreachable, "failures", h.Failed, "skipped", h.Skipped, "rescued", h.Rescued, "ignored", h.Ignored))
	}
	perHost := jinja.NewDict()
	var global jinja.Value = jinja.NewDict()
	if j.config.ShowCustomStats {
		perHost = custom.Clone()
		if custom.Has("") {
			global = custom.Value("")
			perHost.Delete("")
		}
	}
	document := jinja.DictOf("plays", j.plays, "stats", stats, "custom_stats", perHost, "global_custom_stats", global)
	j.Print(Plain, jinja.ToJSON(document, jinja.JSONOptions{Indent: "    ", SortKeys: true}))
}
