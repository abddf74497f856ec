package render

import (
	"fmt"
	"time"

	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plans"
)

// Noun names an action in a status line.
func Noun(action plans.Action) string {
	return map[plans.Action]string{plans.Create: "Creation", plans.Update: "Modifications", plans.Delete: "Destruction", plans.Read: "Read"}[action]
}

// Progress returns the status line of a step, or "" if it has none.
func (s Style) Progress(p engine.Progress) string {
	name, id := p.Addr.String(), ""
	if p.Deposed != "" && !p.Done {
		name += " (deposed object " + p.Deposed + ")"
	}
	if p.ID != "" && !(p.Done && p.Action == plans.Delete) {
		id = " [id=" + p.ID + "]"
	}
	switch {
	case p.Failed || p.Action == plans.Forget:
	case p.Step == engine.Applying && p.Done:
		return fmt.Sprintf("%s: %s complete after %s%s", name, Noun(p.Action), p.Elapsed.Round(time.Second), id)
	case p.Step == engine.Applying:
		return name + ": " + map[plans.Action]string{plans.Create: "Creating", plans.Update: "Modifying", plans.Delete: "Destroying", plans.Read: "Reading"}[p.Action] + "..." + id
	case p.Step == engine.Importing && p.Done:
		return name + ": Import complete" + id
	case p.Step == engine.Opening && p.Done:
		return fmt.Sprintf("%s: %s complete after %s", name, s.Pick("Open", "Opening"), p.Elapsed.Round(time.Second))
	case p.Step == engine.Closing && p.Done:
		return fmt.Sprintf("%s: %s complete after %s", name, s.Pick("Close", "Closing"), p.Elapsed.Round(time.Second))
	case p.Done:
	case p.Step == engine.Opening:
		return name + ": Opening..."
	case p.Step == engine.Closing:
		return name + ": Closing..."
	case p.Step == engine.Importing:
		return name + ": Importing..." + id
	case p.Step == engine.PreparingImport:
		return name + ": Preparing import..." + id
	case p.Step == engine.Refreshing:
		return name + ": Refreshing state..." + id
	case p.Step == engine.Provisioning:
		return name + ": Provisioning with 'local-exec'..."
	case p.Step == engine.ProvisionerOutput:
		return name + " (local-exec): " + p.Line
	}
	return ""
}
