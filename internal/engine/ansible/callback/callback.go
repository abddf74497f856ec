// Package callback shows a run on standard output, in the formats of Ansible's default, minimal, oneline, json and debug callbacks.
package callback

import (
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/protocol/event"
)

// Callback hears what happens in a run. Its methods are called one at a time.
type Callback interface {
	Play(Heading)
	// Task announces the task whose results follow.
	Task(Heading)
	// Banner announces anything else of that rank.
	Banner(title string)
	Result(*Result)
	// Retry tells of an attempt at a task that is to be made again.
	Retry(r *Result, task string, left int)
	// Note shows a line about the progress of a play, which ad hoc commands leave out.
	Note(colour Colour, text string)
	// Print shows a line in any format.
	Print(colour Colour, text string)
	Recap(hosts []event.HostRecap, custom *jinja.Dict)
}

// Heading names a play or a task.
type Heading struct {
	Title string // the whole banner, such as "TASK [Install]"
	Name  string
	At    event.Position
}

// Result is how a task, or one item of its loop, ended on a host.
type Result struct {
	Host string
	// Delegate is the host that the task was delegated to, and DelegateAddress how that was reached.
	Delegate, DelegateAddress string
	Module, Action            string // its short name, and the name as written
	Outcome                   event.Outcome
	Data                      *jinja.Dict
	Diffs                     []modules.Diff
	// Items are the results of a loop's turns.
	Items []*Result
	// Invocation holds the module's arguments, where Data does not and they are to be shown.
	Invocation jinja.Value
	// Cause explains a failure, with its position and cure.
	Cause error

	// Label is shown for an item. IsItem is set for an item, and Looped for the whole of a loop.
	Label          jinja.Value
	IsItem, Looped bool
	NoLog, Ignored bool
	// Loud data is shown without -v, and Quiet data never, unless the task fails.
	Loud, Quiet bool
}

// Censored stands for an item under no_log.
const Censored = "(censored due to no_log)"

// shown gives the part of a result that is printed. In full, as from -vvv on, it has the diff and the invocation.
func (r *Result) shown(full bool) *jinja.Dict {
	if r.NoLog {
		d := jinja.DictOf("censored", "the output has been hidden due to the fact that 'no_log: true' was specified for this result")
		for _, key := range []string{"changed", "attempts"} {
			if v, ok := r.Data.Get(key); ok {
				d.Set(key, v)
			}
		}
		return d
	}
	d := r.Data.Clone()
	for _, key := range []string{"failed", "skipped", "exception", "warnings", "deprecations"} {
		d.Delete(key)
	}
	if !full {
		d.Delete("diff")
		d.Delete("invocation")
	} else if r.Invocation != nil {
		d.Set("invocation", r.Invocation)
	}
	d, _ = public(d).(*jinja.Dict)
	return d
}

// public copies a value, less the keys that Ansible keeps for itself.
func public(v jinja.Value) jinja.Value {
	switch v := v.(type) {
	case *jinja.Dict:
		d := jinja.NewDict()
		for key, item := range v.All() {
			if name, _ := key.(string); !strings.HasPrefix(name, "_ansible_") {
				d.Set(key, public(item))
			}
		}
		return d
	case *jinja.List:
		list := jinja.NewList()
		for _, item := range v.Items {
			list.Append(public(item))
		}
		return list
	}
	return v
}
