package check

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
	Value *Value  `toml:"value" doc:"The value that must win, after templating. A failure never shows it."`
	Place string  `toml:"place" doc:"The place that must win, such as role-defaults or group-vars. docs/explain.md lists the names."`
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

func (v *variable) Describe() string {
	return fmt.Sprintf("on %s, the right setting of %s wins", v.Host, v.Name)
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
		return fail("The step ran no Ansible command, so %s was never looked up.", v.Name)
	}
	return fail("%s", explain.WhyNoAnswer(runs[len(runs)-1], question))
}

// judge says what won and why, and what is not set yet. Which value or place ought to win is the learner's to find.
func (v *variable) judge(seen *event.Variable, inv *event.Inventory) (Verdict, error) {
	if len(seen.Settings) == 0 {
		return failAt(seen.At, "Nothing sets %s for %s%s.%s", v.Name, v.Host, atTask(seen), unread(inv))
	}
	losers, winner := seen.Settings[:len(seen.Settings)-1], seen.Settings[len(seen.Settings)-1]
	if seen.Value == nil {
		return failAt(winner.At, "On %s, %s is %s, which cannot be templated%s.", v.Host, v.Name, brief(winner.Value), atTask(seen))
	}
	said := fmt.Sprintf("On %s, %s is %s, from %s%s.", v.Host, v.Name, brief(seen.Value), explain.Title(winner), parenthesised(winner.At))
	if !v.isMeant(winner) {
		if i := slices.IndexFunc(losers, v.isMeant); i >= 0 {
			return failAt(losers[i].At, "%s It beats %s%s. %s", said, brief(losers[i].Value), parenthesised(losers[i].At), explain.Rule(winner, losers[i], inv))
		}
		return failAt(winner.At, "%s The setting that should win is missing, or does not apply to %s%s.%s", said, v.Host, atTask(seen), unread(inv))
	}
	if v.Value != nil && !sameJSON(seen.Value, *v.Value) {
		return failAt(winner.At, "%s That is not the value that this step asks for%s.", said, typeRemark(seen.Value, *v.Value))
	}
	var missing []string
	for _, name := range v.Beats {
		if !slices.ContainsFunc(losers, func(s event.Setting) bool { return s.Place == name }) {
			missing = append(missing, explain.Title(event.Setting{Place: name}))
		}
	}
	switch {
	case len(missing) == 0:
		return pass()
	case v.Secret:
		return failAt(winner.At, "%s But it does not beat all the settings that this step asks for.", said)
	}
	return failAt(winner.At, "%s But it must also beat a setting that is missing, in %s.%s", said, some(missing), unread(inv))
}

func (v *variable) isMeant(s event.Setting) bool {
	return (v.Place == "" || s.Place == v.Place) && (v.Scope == "" || s.Scope == v.Scope) && (v.File == "" || s.At.File == resolve(v.File))
}

func atTask(seen *event.Variable) string {
	if seen.Task == "" {
		return ""
	}
	return fmt.Sprintf(" at the task %q", seen.Task)
}

func inWorkspace(path string) string { return strings.TrimPrefix(path, wire.Workspace+"/") }

func parenthesised(at event.Position) string {
	if at.File == "" || strings.HasPrefix(at.File, "<") {
		return ""
	}
	return " (" + inWorkspace(at.String()) + ")"
}

func brief(value json.RawMessage) string {
	const most = 120
	if len(value) > most {
		return strings.ToValidUTF8(string(value[:most]), "") + "…"
	}
	return string(value)
}

func sameJSON(got json.RawMessage, want Value) bool {
	var decoded any
	if json.Unmarshal(got, &decoded) != nil {
		return false
	}
	text, _ := canonicalJSON(decoded)
	return text == string(want)
}

// typeRemark points at quotes, which are easy to overlook.
func typeRemark(got json.RawMessage, want Value) string {
	if strings.Trim(string(got), `"`) == strings.Trim(string(want), `"`) {
		return ": look at its type"
	}
	return ""
}
