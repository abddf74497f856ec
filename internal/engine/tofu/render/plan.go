package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/plans"
)

// Plan returns a plan as the plan command prints it.
func (s Style) Plan(plan *plans.Plan) string {
	var out strings.Builder
	changes := slices.DeleteFunc(slices.Clone(plan.Changes), func(c *plans.Change) bool { return !c.Visible() })
	outputs, drift := s.outputChanges(plan.Outputs), ""
	if plan.Mode == plans.RefreshOnly || len(changes) > 0 || outputs != "" {
		drift = s.drift(plan)
	}
	out.WriteString(drift)
	switch {
	case len(changes) > 0:
		if drift != "" {
			out.WriteString(Rule)
		}
		out.WriteString(s.legend(changes))
		if plan.Errored {
			fmt.Fprintf(&out, "\n%s planned the following actions, but then encountered a problem:\n", s.Product)
		} else {
			fmt.Fprintf(&out, "\n%s will perform the following actions:\n", s.Product)
		}
		for _, change := range changes {
			out.WriteString("\n" + s.change(change))
		}
		out.WriteString("\n" + s.Paint(Bold, "Plan:") + strings.TrimPrefix(s.PlanSummary(plan.Tally()), "Plan:") + "\n")
	case outputs != "":
	case plan.Errored:
		fmt.Fprintf(&out, "\n%s %s encountered an error while generating this plan.\n", s.Paint(Red, "Planning failed."), s.Product)
	case drift != "":
	case plan.Mode == plans.RefreshOnly:
		out.WriteString(s.noChanges("Your infrastructure still matches the configuration.", "Every object in the state was read, and is as the state has it. An edit of the configuration would not show here."))
	case plan.Mode == plans.Destroy:
		out.WriteString(s.noChanges("No objects need to be destroyed.", "The state holds no object that still exists. What it does not know of is left alone."))
	case plan.SkipRefresh:
		out.WriteString(s.noChanges("Your infrastructure matches the configuration.", "Only the state was compared with the configuration: with -refresh=false no real object was read."))
	default:
		out.WriteString(s.noChanges("Your infrastructure matches the configuration.", "The objects in the state were read, and are as the configuration asks. An object that is not in the state would not show here."))
	}
	if outputs != "" {
		out.WriteString("\nChanges to Outputs:\n" + outputs)
		if len(changes) == 0 {
			out.WriteString("\n" + Note("Applying this saves the new outputs in the state, and touches no real object."))
		}
	}
	return out.String()
}

// noChanges takes a note of two lines, as the real tools' is, since scripts cut this output with tail.
func (s Style) noChanges(headline, note string) string {
	return "\n" + s.Paint(Success, "No changes.") + " " + s.Paint(Bold, headline) + "\n\n" + Note(note)
}

// PlanSummary returns the line that counts a plan's actions.
func (s Style) PlanSummary(t plans.Tally) string {
	imports, forgets := "", ""
	if t.Import > 0 {
		imports = fmt.Sprintf("%d to import, ", t.Import)
	}
	if t.Forget > 0 && !s.Terraform {
		forgets = fmt.Sprintf(", %d to forget", t.Forget)
	}
	return fmt.Sprintf("Plan: %s%d to add, %d to change, %d to destroy%s.", imports, t.Add, t.Change, t.Destroy, forgets)
}

// ApplySummary returns the line that counts what an apply, or the destroy command, did.
func (s Style) ApplySummary(t plans.Tally, destroy bool) string {
	if destroy {
		return fmt.Sprintf("Destroy complete! Resources: %d destroyed.", t.Destroy)
	}
	imports, forgets := "", ""
	if t.Import > 0 {
		imports = fmt.Sprintf("%d imported, ", t.Import)
	}
	if t.Forget > 0 && !s.Terraform {
		forgets = fmt.Sprintf(", %d forgotten", t.Forget)
	}
	return fmt.Sprintf("Apply complete! Resources: %s%d added, %d changed, %d destroyed%s.", imports, t.Add, t.Change, t.Destroy, forgets)
}

func (s Style) changeSymbol(c *plans.Change) string {
	switch plus, minus := s.Paint(Green, "+"), s.Paint(Red, "-"); {
	case c.Action == plans.Replace && c.CreateFirst:
		return plus + "/" + minus
	case c.Action == plans.Replace:
		return minus + "/" + plus
	}
	return s.symbol(c.Action)
}

func (s Style) legend(changes []*plans.Change) string {
	legend := ""
	for _, kind := range []struct {
		change  plans.Change
		meaning string
	}{
		{plans.Change{Action: plans.Create}, "create"},
		{plans.Change{Action: plans.Update}, "update in-place" + s.Pick(" (current -> planned)", "")},
		{plans.Change{Action: plans.Delete}, "destroy"},
		{plans.Change{Action: plans.Replace}, "destroy and then create replacement"},
		{plans.Change{Action: plans.Replace, CreateFirst: true}, "create replacement and then destroy"},
		{plans.Change{Action: plans.Read}, "read (data resources)"},
		{plans.Change{Action: plans.Forget}, s.Pick("forget", "")},
	} {
		symbol := s.changeSymbol(&kind.change)
		if kind.meaning != "" && slices.ContainsFunc(changes, func(c *plans.Change) bool { return s.changeSymbol(c) == symbol }) {
			legend += symbol + " " + kind.meaning + "\n"
		}
	}
	if legend == "" {
		return ""
	}
	return "\n" + Note("The symbols in this plan:") + legend
}

// drift returns what the refresh found: all of it in a refresh-only plan, and otherwise what the changes draw on.
func (s Style) drift(plan *plans.Plan) string {
	found := ""
	for _, change := range plan.ReportedDrift() {
		after, shown := change.After.Value, true
		if plan.Mode != plans.RefreshOnly {
			after, shown = relevantPart(plan, change)
		}
		if !shown {
			continue
		}
		headline := s.Paint(Bold, "  # "+change.Addr.String()) + " has been deleted"
		switch change.Action {
		case plans.NoOp:
			headline = s.headline(change)
		case plans.Update:
			headline = s.Paint(Bold, "  # "+change.Addr.String()) + " has changed"
		}
		found += "\n" + headline + "\n" + s.resource(differ{Style: s}, s.symbol(change.Action)+" ", change.Addr.Resource, change.Before.Value, after, nil)
	}
	if found == "" {
		return ""
	}
	closing := "The plan below may undo these changes, or follow from them."
	if plan.Mode == plans.RefreshOnly {
		closing = "A refresh-only plan undoes nothing. Applying it changes the state to match, and leaves the real objects as they are."
	}
	return "\n" + s.Paint(Cyan, "Note:") + s.Paint(Bold, " Objects have changed outside of "+s.Product) + "\n\n" +
		Note("Reading the real objects showed that these are no longer as the state has them:") + found + "\n" + Note(closing)
}

// relevantPart returns an object with only the drift that the plan's changes draw on, and whether there is any.
func relevantPart(plan *plans.Plan, drift *plans.Change) (cty.Value, bool) {
	parts, found := drift.Before.AsValueMap(), false
	for _, a := range plan.Relevant {
		if !a.Addr.Equal(drift.Addr) {
			continue
		}
		for name, before := range drift.Before.AsValueMap() {
			if after := part(drift.After.Value, name); (len(a.Path) == 0 || a.Path[0] == name) && !(before.IsNull() && after.IsNull()) && !before.RawEquals(after) {
				parts[name], found = after, true
			}
		}
	}
	return cty.ObjectVal(parts), found
}

func (s Style) change(c *plans.Change) string {
	d, after := differ{Style: s, showAll: c.ImportID != ""}, c.After.Value
	if c.Action == plans.Forget {
		after, d.bare, d.showAll = c.Before.Value, !s.Terraform, !s.Terraform
	}
	return s.headline(c) + "\n" + s.resource(d, s.changeSymbol(c)+" ", c.Addr.Resource, c.Before.Value, after, c.Forces)
}

func (s Style) headline(c *plans.Change) string {
	name, lines := c.Addr.String(), []string{""}
	if c.Deposed != "" {
		name += " (deposed object " + c.Deposed + ")"
	}
	switch c.Action {
	case plans.NoOp:
		if c.MovedFrom != nil {
			return s.Paint(Bold, "  # "+c.MovedFrom.String()) + " has moved to " + s.Paint(Bold, name)
		}
		lines[0] = "will be imported"
	case plans.Create:
		lines[0] = "will be created"
	case plans.Read:
		lines[0] = "will be read during apply"
	case plans.Update:
		lines[0] = "will be updated in-place"
	case plans.Delete:
		lines[0] = "will be " + s.Paint(Red, "destroyed")
	case plans.Forget:
		if s.Terraform {
			return s.Paint(Bold, " # "+name) + " will no longer be managed by Terraform, but will not be destroyed\n # (destroy = false is set in the configuration)"
		}
		lines[0] = "will be removed from the OpenTofu state but will not be destroyed"
	case plans.Replace:
		replaced := s.Paint(Red, "replaced")
		lines[0] = "must be " + replaced
		switch c.Reason {
		case plans.Tainted:
			lines[0] = "is tainted, so " + s.Pick("it ", "") + lines[0]
		case plans.Requested:
			lines[0] = "will be " + replaced + ", as requested"
		case plans.Triggered:
			lines[0] = "will be " + replaced + " due to changes in replace_triggered_by"
		}
	}
	if reason := because(c); reason != "" && c.Action != plans.Forget {
		lines = append(lines, "("+reason+")")
	}
	if c.MovedFrom != nil {
		lines = append(lines, "(moved from "+c.MovedFrom.String()+")")
	}
	if c.ImportID != "" && c.Action != plans.NoOp {
		lines = append(lines, fmt.Sprintf("(imported from %q)", c.ImportID))
		if c.Action == plans.Replace {
			lines = append(lines, s.Paint(Yellow, "Warning: this will destroy the imported resource"))
		}
	}
	if c.Generated != "" {
		lines = append(lines, "(config will be generated)")
	}
	return s.Paint(Bold, "  # "+name) + " " + strings.Join(lines, "\n  # ")
}

func because(c *plans.Change) string {
	switch c.Reason {
	case plans.NoResourceConfig:
		return "because " + c.Addr.Resource.String() + " is not in configuration"
	case plans.NoModule:
		return "because " + c.Addr.Module.String() + " is not in configuration"
	case plans.NoMoveTarget:
		return fmt.Sprintf("because %s was moved to %s, which is not in configuration", c.MovedFrom, c.Addr)
	case plans.WrongRepetition:
		return [...]string{"because resource uses count or for_each", "because resource does not use count", "because resource does not use for_each"}[c.Addr.Key.Kind]
	case plans.CountIndex:
		return "because index " + c.Addr.Key.String() + " is out of range for count"
	case plans.EachKey:
		return "because key " + c.Addr.Key.String() + " is not in for_each map"
	case plans.Disabled:
		return "because enabled is false"
	case plans.ConfigUnknown:
		return "config refers to values not yet known"
	case plans.DependencyPending:
		return "depends on a resource or a module with changes pending"
	case plans.CheckNested:
		return "config will be reloaded to verify a check block"
	}
	if c.Deposed != "" {
		return "left over from a partially-failed replacement of this instance"
	}
	return ""
}

func (s Style) outputChanges(changes []*plans.OutputChange) string {
	var out strings.Builder
	d, width := differ{Style: s}, 0
	for _, change := range changes {
		width = max(width, len(change.Name))
	}
	for _, change := range changes {
		before, after := datumOrNil(change.Before.Value), datumOrNil(change.After.Value)
		if before != nil && after != nil && before.sensitive != after.sensitive {
			before.sensitive, after.sensitive = true, true
		}
		if action := actionOf(before, after); change.Action != plans.NoOp && action != plans.NoOp {
			fmt.Fprintf(&out, "%s%-*s = %s\n", d.margin(action), width, change.Name, d.value(before, after))
		}
	}
	return out.String()
}
