package check

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/decode"
	"labctl/internal/lab/explain"
	"labctl/internal/protocol/event"
	places "labctl/internal/protocol/place"
	"labctl/internal/protocol/wire"
)

type variable struct {
	Common
	Name  string  `toml:"name,required" doc:"The variable."`
	Host  string  `toml:"host,required" doc:"The inventory name of the host."`
	Task  string  `toml:"task" doc:"The task at which to look, by name. The default is the last task, or the inventory if the step's last run was ansible-inventory."`
	Value *Value  `toml:"value" doc:"The value that must win: after templating, unless the last run is ansible-inventory. A failure never shows it."`
	Place string  `toml:"place" doc:"The place that must win, such as role-defaults or group-vars. docs/ansible.md lists the names."`
	Scope string  `toml:"scope" doc:"The group, host or role whose setting must win."`
	File  string  `toml:"file" doc:"The file whose setting must win."`
	Beats Strings `toml:"beats" doc:"Places that must set the variable too, and lose."`
}

func (v *variable) Validate(lab Outline) {
	lab.Command(&v.Common)
	if v.Value == nil && v.Place == "" && v.Scope == "" && v.File == "" && len(v.Beats) == 0 {
		v.At.Errorf("a variable check needs one of value, place, scope, file or beats.")
	}
	if v.Place != "" {
		validatePlace(v.At.Key("place"), v.Place)
	}
	for _, name := range v.Beats {
		validatePlace(v.At.Key("beats"), name)
	}
}

func validatePlace(at decode.At, name string) {
	if _, known := places.Parse(name); !known {
		at.Errorf("unknown place %q: use one of %s.%s", name, strings.Join(places.Names(), ", "), suggest.Hint(name, places.Names()))
	}
}

func (*variable) NeedsBuiltin() bool { return true }

func (v *variable) Watches() []string { return []string{v.Name} }

func (v *variable) Summary() message.Message {
	return message.New("check-title.variable").With("Host", v.Host).With("Variable", v.Name)
}

func (v *variable) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	question := explain.Question{Variable: v.Name, Host: v.Host, Task: v.Task}
	runs := scene.Step.Runs
	for _, run := range slices.Backward(runs) {
		if answers := explain.Answers(run, question); len(answers) > 0 {
			return v.judge(answers[0], explain.LastInventory(run))
		}
	}
	if len(runs) == 0 {
		return fail(ReasonToolNotRun, message.New("check-inventory.no-command").With("Variable", v.Name))
	}
	return fail(ReasonNoTaskRan, explain.WhyNoAnswer(runs[len(runs)-1], question))
}

// judge says what won and why, and what is not set yet. Which value or place ought to win is the learner's to find.
func (v *variable) judge(seen *event.Variable, inv *event.Inventory) (Verdict, error) {
	host := message.Verbatim(v.Host)
	if seen.Task != "" {
		host = message.New("check-inventory.host-at-task").With("Host", v.Host).With("Task", quote(seen.Task))
	}
	if len(seen.Settings) == 0 {
		return failure(ReasonMissing, message.New("check-inventory.unset").With("Variable", v.Name).WithMessage("Host", host), unread(inv)).at(seen.At), nil
	}
	losers, winner := seen.Settings[:len(seen.Settings)-1], seen.Settings[len(seen.Settings)-1]
	if seen.Value == nil {
		return failure(ReasonWrongValue, message.New("check-inventory.untemplated").
			WithMessage("Host", host).With("Variable", v.Name).With("Value", briefValue(winner.Value))).at(winner.At), nil
	}
	said := message.New("check-inventory.winner").
		With("Host", v.Host).With("Variable", v.Name).With("Value", briefValue(seen.Value)).WithMessage("Place", located(explain.Title(winner), winner.At))
	if !v.isMeant(winner) {
		if i := slices.IndexFunc(losers, v.isMeant); i >= 0 {
			beaten := message.New("check-inventory.beats").WithMessage("Value", located(message.Verbatim(briefValue(losers[i].Value)), losers[i].At))
			return failure(ReasonWrongWinner, said, beaten, explain.Rule(winner, losers[i], inv)).at(losers[i].At), nil
		}
		return failure(ReasonWrongWinner, said, message.New("check-inventory.winner-missing").WithMessage("Host", host), unread(inv)).at(winner.At), nil
	}
	if v.Value != nil && !hasValue(seen, *v.Value) {
		// Quotes are easy to overlook.
		onlyType := strings.Trim(string(seen.Value), `"`) == strings.Trim(string(*v.Value), `"`)
		return failure(ReasonWrongValue, said, either(onlyType, message.New("check-inventory.wrong-type"), message.New("check-inventory.wrong-value"))).at(winner.At), nil
	}
	var missing []message.Message
	for _, name := range v.Beats {
		if !slices.ContainsFunc(losers, func(s event.Setting) bool { return s.Place == name }) {
			missing = append(missing, explain.Title(event.Setting{Place: name}))
		}
	}
	switch {
	case len(missing) == 0:
		return pass()
	case v.Secret:
		return failure(ReasonMissing, said, message.New("check-inventory.losers-secret")).at(winner.At), nil
	}
	return failure(ReasonMissing, said, message.New("check-inventory.losers-missing").WithMessage("Places", message.And(missing...)), unread(inv)).at(winner.At), nil
}

func (v *variable) isMeant(s event.Setting) bool {
	return (v.Place == "" || s.Place == v.Place) && (v.Scope == "" || s.Scope == v.Scope) && (v.File == "" || s.At.File == resolve(v.File))
}

func inWorkspace(path string) string { return strings.TrimPrefix(path, wire.Workspace+"/") }

// located adds the file and line of a setting, if it has one.
func located(what message.Message, at event.Position) message.Message {
	if at.File == "" || strings.HasPrefix(at.File, "<") {
		return what
	}
	return message.New("check-inventory.located").WithMessage("What", what).With("Where", inWorkspace(at.String()))
}

func briefValue(value json.RawMessage) string { return brief(string(value), 120) }

func hasValue(seen *event.Variable, want Value) bool {
	if seen.Digest != "" {
		return seen.Digest == event.Digest([]byte(want))
	}
	return sameJSON(seen.Value, want)
}

func sameJSON(got json.RawMessage, want Value) bool {
	var decoded any
	if json.Unmarshal(got, &decoded) != nil {
		return false
	}
	text, _ := canonicalJSON(decoded)
	return text == string(want)
}
