package check

import (
	"context"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

type task struct {
	Common
	Host    string   `toml:"host" doc:"An inventory name, in place of node."`
	Name    string   `toml:"name" doc:"Chooses tasks by name, in any letter case."`
	Matches *Pattern `toml:"matches" doc:"Chooses tasks whose name matches this regexp."`
	Module  string   `toml:"module" doc:"Chooses tasks by the module's short name, such as copy."`
	Role    string   `toml:"role" doc:"Chooses tasks of the role with this name."`
	Path    string   `toml:"path" doc:"Chooses tasks that managed this path, however they are named."`
	Handler *bool    `toml:"handler" doc:"Chooses only handlers, or only tasks."`
	Outcome string   `toml:"outcome" enum:"ok,changed,skipped,failed,unreachable" doc:"The outcome to look for. The default is any in which it ran: ok or changed."`
	Message string   `toml:"message" doc:"Text that the task's message must contain: what debug printed, or why it failed."`
	Count   *int     `toml:"count" doc:"How many chosen tasks must have the outcome; 0 means none. The default is at least one."`
}

func (t *task) Validate(lab Outline) {
	lab.Command(&t.Common)
	if t.Name == "" && t.Matches == nil && t.Module == "" && t.Role == "" && t.Path == "" && t.Handler == nil && t.Outcome == "" {
		t.At.Errorf("a task check needs one of name, matches, module, role, path, handler or outcome.")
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
		(t.Role == "" || ran.Role == t.Role || strings.HasSuffix(ran.Role, "/"+t.Role)) &&
		(t.Path == "" || manages(ran, t.Path)) &&
		(t.Handler == nil || *t.Handler == ran.Handler)
}

// chosen names the tasks that the check is about, as in `copy task for /etc/motd`.
func (t *task) chosen() message.Message {
	noun := either(t.Handler != nil && *t.Handler, message.New("check-title.handler"), message.New("check-title.task"))
	if t.Module != "" && !t.Secret {
		noun = message.New("check-title.task-of-module").With("Module", t.Module).WithMessage("Task", noun)
	}
	if t.Name != "" {
		noun = message.New("check-title.task-named").With("Name", quote(t.Name)).WithMessage("Task", noun)
	}
	if t.Matches != nil {
		noun = message.New("check-title.task-matching").With("Pattern", t.Matches.source).WithMessage("Task", noun)
	}
	if t.Role != "" {
		noun = message.New("check-title.task-of-role").With("Role", t.Role).WithMessage("Task", noun)
	}
	if t.Path != "" {
		noun = message.New("check-title.task-for-path").With("Path", t.Path).WithMessage("Task", noun)
	}
	return noun
}

// ending names how the chosen tasks should end.
func (t *task) ending() message.Message {
	if t.Secret {
		return message.New("check-title.ending-secret")
	}
	outcome := either(t.Outcome == "", message.Or(message.Names(string(event.OK), string(event.Changed))...), message.Verbatim(t.Outcome))
	if t.Message != "" {
		return message.New("check-title.ending-saying").WithMessage("Outcome", outcome).With("Said", quote(t.Message))
	}
	return message.New("check-title.ending").WithMessage("Outcome", outcome)
}

// about fills in a sentence about the chosen tasks.
func (t *task) about(sentence message.Message) message.Message {
	return sentence.With("Host", target{t.Node, t.Host}.String()).WithMessage("Task", t.chosen()).WithMessage("Ending", t.ending())
}

func (t *task) forbids() bool { return t.Count != nil && *t.Count == 0 }

func (t *task) Summary() message.Message {
	return t.about(either(t.forbids(), message.New("check-title.no-task-ends"), message.New("check-title.task-ends")))
}

func (t *task) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	run, counts, missing := target{t.Node, t.Host}.counts(scene.Step)
	if counts == nil {
		return missing, nil
	}
	var seen, hits []message.Message
	var seenAt, hitAt event.Position
	for _, ran := range run.Tasks() {
		if !t.chooses(ran) {
			continue
		}
		line := outcomeOf(ran)
		if t.Message != "" {
			line = message.Sentences(line, itSaid(ran.Message))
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
	case t.forbids():
		return failure(ReasonWrongOutcome, t.about(message.New("check-playbook.task-forbidden")), someOf(hits)).at(hitAt), nil
	case len(seen) == 0:
		return fail(ReasonMissing, t.about(message.New("check-playbook.task-missing")))
	case len(hits) == 0:
		return failure(ReasonWrongOutcome, t.about(message.New("check-playbook.task-outcome")), someOf(seen)).at(seenAt), nil
	}
	sentence := message.New("check-playbook.task-count").Count(*t.Count).WithInt("Got", len(hits))
	return failure(ReasonWrongOutcome, t.about(sentence), someOf(hits)).at(hitAt), nil
}
