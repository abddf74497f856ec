package modules

import (
	"encoding/json"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
)

// lastKeys follow a module's own keys, unless it places them itself.
const lastKeys = "failed msg uid gid owner group mode state size invocation stdout_lines stderr_lines changed"

// registered completes a result, and turns it into the engine's values, in a module's Order.
// The arguments, unless nil, become its invocation.
func registered(result kit.Result, order []string, arguments *jinja.Dict) (*jinja.Dict, error) {
	result = kit.Result{"changed": false}.With(result)
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := result[stream].(string); ok {
			result[stream+"_lines"] = kit.Lines(text)
		}
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	d := jinja.NewDict()
	if err := d.UnmarshalJSON(encoded); err != nil {
		return nil, err
	}
	if arguments != nil {
		d.Set("invocation", jinja.DictOf("module_args", arguments))
	}
	var form []string
	for _, entry := range order {
		if key, inner, nested := strings.Cut(entry, ":"); nested {
			arrangeUnder(d, key, strings.Fields(inner))
		} else if keys := strings.Fields(entry); fit(keys, result) > fit(form, result) {
			form = keys
		}
	}
	if !slices.Contains(form, "changed") && !result.Changed() {
		d.Delete("changed") // the executor adds it, after "failed"
	}
	return arrange(d, form, strings.Fields(lastKeys)), nil
}

// fit is the percentage of a form's keys that a result has. A failure has forms of its own.
func fit(form []string, result kit.Result) int {
	if form == nil || slices.Contains(form, "failed") != result.Failed() {
		return 0
	}
	present := 0
	for _, key := range form {
		if _, ok := result[key]; ok {
			present++
		}
	}
	return 100 * present / len(form)
}

// arrange gives d with some keys first and some last.
func arrange(d *jinja.Dict, first, last []string) *jinja.Dict {
	middle := slices.DeleteFunc(d.Names(), func(key string) bool { return slices.Contains(last, key) })
	arranged := jinja.NewDict()
	for _, key := range slices.Concat(first, middle, last) {
		if value, ok := d.Get(key); ok {
			arranged.Set(key, value)
		}
	}
	return arranged
}

func arrangeUnder(d *jinja.Dict, key string, first []string) {
	switch inner := d.Value(key).(type) {
	case *jinja.Dict:
		d.Set(key, arrange(inner, first, nil))
	case *jinja.List:
		for i, item := range inner.Items {
			if item, ok := item.(*jinja.Dict); ok {
				inner.Items[i] = arrange(item, first, nil)
			}
		}
	}
}
