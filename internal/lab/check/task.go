package check

import (
	"context"
	"fmt"
	"strings"

	"labctl/internal/protocol/event"
)

type task struct {
	Common
	Host    string   `toml:"host" doc:"An inventory name, in place of node."`
	Name    string   `toml:"name" doc:"Chooses tasks by name, in any letter case."`
	Matches *Pattern `toml:"matches" doc:"Chooses tasks whose name matches this regexp."`
	Module  string   `toml:"module" doc:"Chooses tasks by the module's short name, such as copy."`
	Path    string   `toml:"path" doc:"Chooses tasks that managed this path, however they are named."`
	Handler *bool    `toml:"handler" doc:"Chooses only handlers, or only tasks."`
	Outcome string   `toml:"outcome" enum:"ok,changed,skipped,failed,unreachable" doc:"The outcome to look for. The default is any in which it ran: ok or changed."`
	Message string   `toml:"message" doc:"Text that the task's message must contain: what debug printed, or why it failed."`
	Count   *int     `toml:"count" doc:"How many chosen tasks must have the outcome; 0 means none. The default is at least one."`
}

func (t *task) Validate(lab Outline) {
	lab.Command(&t.Common)
	if t.Name == "" && t.Matches == nil && t.Module == "" && t.Path == "" && t.Handler == nil && t.Outcome == "" {
		t.At.Errorf("a task check needs one of name, matches, module, path, handler or outcome.")
	}
}

func (t *task) ExpectsFailure() bool {
	return (t.Outcome == string(event.Failed) || t.Outcome == string(event.Unreachable)) && (t.Count == nil || *t.Count > 0)
}

func (t *task) chooses(ran *event.Task) bool {
	return target{t.Node, t.Host}.has(ran.Host, ran.Node) &&
		(t.Name == "" || strings.EqualFold(strings.TrimSpace(ran.Name), t.Name)) &&
		(t.Matches == nil || t.Matches.compiled.MatchString(ran.Name)) &&
		(t.Module == "" || ran.Module == t.Module[strings.LastIndex(t.Module, ".")+1:]) &&
		(t.Path == "" || manages(ran, t.Path)) &&
		(t.Handler == nil || *t.Handler == ran.Handler)
}

// noun names the chosen tasks, as in `copy task for /etc/motd`.
func (t *task) noun() string {
	noun := "task"
	if t.Handler != nil && *t.Handler {
		noun = "handler"
	}
	if t.Module != "" && !t.Secret {
		noun = t.Module + " " + noun
	}
	if t.Name != "" {
		noun += fmt.Sprintf(" named %q", t.Name)
	}
	if t.Matches != nil {
		noun += " whose name matches /" + t.Matches.source + "/"
	}
	if t.Path != "" {
		noun += " for " + t.Path
	}
	return noun
}

// verb finishes "should ...".
func (t *task) verb() string {
	if t.Secret {
		return "end as this step asks"
	}
	verb := "run"
	if t.Outcome != "" {
		verb = "end as " + t.Outcome
	}
	if t.Message != "" {
		verb += " and say " + quote(t.Message)
	}
	return verb
}

func (t *task) Describe() string {
	article := "a"
	if t.Count != nil && *t.Count == 0 {
		article = "no"
	}
	return fmt.Sprintf("on %s, %s %s is to %s", target{t.Node, t.Host}, article, t.noun(), t.verb())
}

func (t *task) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	where := target{t.Node, t.Host}
	run, counts, missing := where.counts(scene.Step)
	if counts == nil {
		return missing, nil
	}
	var seen, hits []string
	var seenAt, hitAt event.Position
	for _, ran := range run.Tasks() {
		if !t.chooses(ran) {
			continue
		}
		line := fmt.Sprintf("%q was %s", ran.Name, ran.Outcome)
		if t.Message != "" {
			line += " and said " + quote(ran.Message)
		}
		seen, seenAt = append(seen, line), ran.At
		ended := string(ran.Outcome) == t.Outcome || t.Outcome == "" && (ran.Outcome == event.OK || ran.Outcome == event.Changed)
		if ended && strings.Contains(ran.Message, t.Message) {
			hits, hitAt = append(hits, line), ran.At
		}
	}
	switch {
	case t.Count == nil && len(hits) > 0, t.Count != nil && *t.Count == len(hits):
		return pass()
	case t.Count != nil && *t.Count == 0:
		return failAt(hitAt, "On %s, no %s should %s, but %s.", where, t.noun(), t.verb(), some(hits))
	case len(seen) == 0:
		return fail("On %s, a %s should %s, but there was none.", where, t.noun(), t.verb())
	case len(hits) == 0:
		return failAt(seenAt, "On %s, a %s should %s, but %s.", where, t.noun(), t.verb(), some(seen))
	}
	return failAt(hitAt, "On %s, a %s should %s %d time(s), but that happened %d time(s): %s.", where, t.noun(), t.verb(), *t.Count, len(hits), some(hits))
}
