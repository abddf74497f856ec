package executor

import (
	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// result is how a task, or a turn of its loop, ended.
type result struct {
	callback.Result
	items    []*result
	args     *jinja.Dict // templated
	loopVars *jinja.Dict
	notify   []string
	// harmless is set for an include under ignore_errors that cannot be loaded: it fails its own host, but no other.
	harmless bool

	facts      *jinja.Dict
	factPlaces []place.Place
	factsOwner string // under delegate_facts

	// For the grader.
	moduleChanged, check bool
	ranOn, command       string
	paths                []string
}

// turns gives the result of each item of a loop, or else the result itself.
func (r *result) turns() []*result {
	if r.Looped {
		return r.items
	}
	return []*result{r}
}

func (r *result) succeeded() bool { return r.Outcome == event.OK || r.Outcome == event.Changed }

// lost reports whether the host failed, or was unreachable, and that is not ignored.
func (r *result) lost() bool {
	return !r.succeeded() && r.Outcome != event.Skipped && !r.Ignored && !r.harmless
}

// registered makes the variable that register sets.
func registered(name jinja.Value, data *jinja.Dict) *jinja.Dict {
	variables := jinja.NewDict()
	variables.SetEntry(jinja.Entry{Key: name, Value: data, Unsafe: true})
	return variables
}
