package command

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/protocol/event"
)

func (s *session) position(at *hcl.Range) event.Position {
	if at == nil || at.Filename == "" || strings.HasPrefix(at.Filename, "<") {
		return event.Position{}
	}
	return event.Position{File: s.absolute(at.Filename), Line: at.Start.Line}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// tellGrader emits an event for each unsupported feature, and for the learner's first mistake.
func (s *session) tellGrader(d *hcl.Diagnostic) {
	if d.Severity == hcl.DiagError && !diag.Is(d, diag.Environmental) && (!s.mistakeSent || diag.Is(d, diag.Lacking)) {
		s.mistakeSent = true
		s.emitProblem(d)
	}
}

func (s *session) emitProblem(d *hcl.Diagnostic) {
	if diag.Is(d, diag.Lacking) {
		s.call.Emit(event.Event{Unsupported: diag.Refusal(d.Detail, s.position(d.Subject))})
	} else {
		s.call.Emit(event.Event{Mistake: diag.Problem(d.Summary, d.Detail, s.position(d.Subject))})
	}
}

func (s *session) emit(e event.Tofu) { s.call.Emit(event.Event{Tofu: &e}) }

func (s *session) emitState(access states.Access) {
	if !access.Remote {
		access.Path = s.absolute(access.Path)
	}
	s.log(logDebug, "state %s: serial %d, %d objects, written: %t", access.Path, access.State.Serial, access.State.Len(), access.Written)
	s.emit(event.Tofu{State: &event.TofuState{Written: access.Written, Backup: access.Backup, Path: access.Path, SHA256: digest(access.Data),
		Serial: access.State.Serial, Lineage: access.State.Lineage, Addresses: access.State.Addresses(), Outputs: config.Names(access.State.Outputs)}})
}

// report shows a step, and counts and emits each finished operation.
func (s *session) report(p engine.Progress) {
	s.logProgress(p)
	line := s.style.Progress(p)
	switch {
	case s.stream != nil:
		s.stream.Progress(p, line)
	case line == "" || s.concise:
	case p.Step == engine.ProvisionerOutput:
		s.printf("%s\n", line)
	default:
		s.printf("%s\n", s.style.Paint(render.Bold, line))
	}
	operation := &event.TofuOperation{Action: string(p.Action), Address: p.Addr.String(), Block: p.Addr.Block(), ID: p.ID, Deposed: p.Deposed != "", Failed: p.Failed}
	switch {
	case p.Done && p.Step == engine.Importing:
		operation.Action = "import"
		s.tally.Import++
	case p.Done && p.Step == engine.Applying && p.Action != plans.Read:
		s.tally.Count(p.Action)
	default:
		return
	}
	s.emit(event.Tofu{Operation: operation})
}

// planFile names the file that a plan is in. It is zero for a plan that is in none.
type planFile struct{ path, sha256 string }

func texts[T fmt.Stringer](items []T) (all []string) {
	for _, item := range items {
		all = append(all, item.String())
	}
	return all
}

func (s *session) emitPlan(stage event.TofuStage, e *engine.Engine, plan *plans.Plan, file planFile, failed bool) {
	told := &event.TofuPlan{Stage: stage, Mode: string(plan.Mode), Refreshed: !plan.SkipRefresh, Failed: failed, Empty: plan.Empty() && !plan.Errored,
		Targets: texts(plan.Targets), Excludes: texts(plan.Excludes), Replace: texts(plan.Replace), File: file.path, SHA256: file.sha256, Edges: map[string][]string{}}
	for _, change := range plan.Drift {
		told.Drift = append(told.Drift, s.changeEvent(e, change))
	}
	for _, change := range plan.Changes {
		told.Changes = append(told.Changes, s.changeEvent(e, change))
	}
	for _, output := range plan.Outputs {
		if output.Action == plans.NoOp {
			continue
		}
		change := event.TofuChange{Address: output.Name, Action: string(output.Action),
			Attributes: []event.TofuAttribute{{Name: "value", Before: display(output.Before.Value), After: display(output.After.Value)}}}
		if block := e.Root.Outputs[output.Name]; block != nil {
			change.At, change.Attributes[0].At = s.position(&block.Range), s.position(block.Value.Range().Ptr())
		}
		told.Outputs = append(told.Outputs, change)
	}
	resources := e.ResourceGraph()
	for block := range resources {
		told.Edges[block] = append([]string{}, resources.Needs(block)...)
	}
	s.emit(event.Tofu{Plan: told})
}

func (s *session) changeEvent(e *engine.Engine, c *plans.Change) event.TofuChange {
	told := event.TofuChange{Address: c.Addr.String(), Block: c.Addr.Block(), Action: string(c.Action), Reason: string(c.Reason),
		CreateFirst: c.CreateFirst && c.Action == plans.Replace, Imported: c.ImportID != ""}
	if c.MovedFrom != nil {
		told.MovedFrom = c.MovedFrom.String()
	}
	content := &config.Content{}
	if n := e.Nodes[told.Block]; n != nil {
		told.At, content = s.position(&n.Resource.Range), n.Content
	}
	if c.Action == plans.NoOp || c.Action == plans.Forget {
		return told
	}
	for _, name := range providers.Schema(c.Addr.Resource).Names() {
		side := func(object plans.Value) cty.Value {
			if object.IsNull() {
				return object.Value
			}
			return object.GetAttr(name)
		}
		before, after := side(c.Before), side(c.After)
		if providers.Same(marks.Strip(before), marks.Strip(after)) && (before.IsNull() || before.ContainsMarked() == after.ContainsMarked()) {
			continue
		}
		attribute := event.TofuAttribute{Name: name, Before: display(before), After: display(after), ForcesReplacement: c.Forces.Below(addrs.NameKey(name)) != nil,
			At: s.position(content.Locate(cty.GetAttrPath(name), nil))}
		told.Attributes = append(told.Attributes, attribute)
	}
	return told
}

func display(value cty.Value) string {
	const limit = 200
	switch {
	case value.ContainsMarked() && !value.IsNull():
		return "(sensitive value)"
	case !value.IsWhollyKnown():
		return "(known after apply)"
	}
	data, err := json.Marshal(jsonout.Plain(value))
	if err != nil {
		return render.Value(value)
	}
	if len(data) > limit {
		return strings.ToValidUTF8(string(data[:limit]), "") + "..."
	}
	return string(data)
}
