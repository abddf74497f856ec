package jsonout

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
)

// Stream is the machine-readable output of plan and apply: one message a line.
type Stream struct {
	Style render.Style
	Out   io.Writer
	// TestFile and TestRun, if set, are what the messages are about.
	TestFile, TestRun string
}

func (s Stream) log(level, kind, message string, fields ...Field) {
	line := Object{{"@level", level}, {"@message", message}, {"@module", s.Style.Command + ".ui"}, {"@timestamp", time.Now().Format("2006-01-02T15:04:05.000000Z07:00")}}
	line = append(line, fields...).With("type", kind).With("@testfile", nonEmpty(s.TestFile)).With("@testrun", nonEmpty(s.TestRun))
	slices.SortFunc(line, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	_ = json.NewEncoder(s.Out).Encode(line) // nothing can be done about a closed output
}

// Version opens the stream.
func (s Stream) Version() {
	s.log("info", "version", s.Style.Product+" "+s.Style.Version, Field{s.Style.Command, s.Style.Version}, Field{"ui", s.Style.Pick("1.2", "1.3")})
}

func resource(addr addrs.Instance) Object {
	key := addr.Key.JSON()
	if key == nil {
		key = Null
	}
	return Object{{"addr", addr}, {"module", addr.Module.String()}, {"resource", addr.Resource.String() + addr.Key.String()},
		{"implied_provider", addr.Resource.Provider()}, {"resource_type", addr.Resource.Type}, {"resource_name", addr.Resource.Name}, {"resource_key", key}}
}

// Progress reports a step. The message is its status line.
func (s Stream) Progress(p engine.Progress, message string) {
	hook, name := Object{{"resource", resource(p.Addr)}}, p.Addr.String()
	id := Object{{"id_key", when(p.ID != "", "id")}, {"id_value", nonEmpty(p.ID)}}
	var kind string
	stage := "start"
	if p.Failed {
		stage = "errored"
	} else if p.Done {
		stage = "complete"
	}
	switch p.Step {
	case engine.Refreshing:
		kind, hook = "refresh", append(hook, id...)
		if p.Done {
			message = strings.TrimSuffix(fmt.Sprintf("%s: Refresh complete [id=%s]", name, p.ID), " [id=]")
		}
	case engine.Applying:
		if p.Action == plans.Forget {
			return
		}
		if p.Failed || p.Done && p.Action == plans.Delete {
			id = nil
		}
		if p.Failed {
			message = fmt.Sprintf("%s: %s errored after %s", name, render.Noun(p.Action), p.Elapsed.Round(time.Second))
		}
		kind, hook = "apply", append(hook.With("action", p.Action), id...).With("elapsed_seconds", when(p.Done, int(p.Elapsed.Seconds())))
	case engine.Provisioning:
		kind, hook = "provision", hook.With("provisioner", "local-exec")
		if p.Done {
			message = name + ": (local-exec) Provisioning " + stage
		}
	case engine.ProvisionerOutput:
		kind, stage, message = "provision", "progress", name+": (local-exec): "+p.Line
		hook = hook.With("provisioner", "local-exec").With("output", p.Line)
	default:
		return
	}
	s.log("info", kind+"_"+stage, message, Field{"hook", hook})
}

func change(c *plans.Change) (action string, document Object) {
	action = string(c.Action)
	switch {
	case c.Action == plans.Forget:
		action = "remove"
	case c.Action == plans.NoOp && c.MovedFrom != nil:
		action = "move"
	case c.Action == plans.NoOp:
		action = "import"
	}
	reason := map[plans.Reason]string{plans.Tainted: "tainted", plans.Requested: "requested", plans.CannotUpdate: "cannot_update", plans.Triggered: "replace_triggered_by"}[c.Reason]
	if reason == "" {
		reason = string(c.Reason)
	}
	document = Object{{"resource", resource(c.Addr)}}
	if c.MovedFrom != nil {
		document = document.With("previous_resource", resource(*c.MovedFrom))
	}
	return action, document.With("action", action).With("reason", nonEmpty(reason)).With("importing", when(c.ImportID != "", Object{{"id", c.ImportID}}))
}

// Changes reports a plan's drift and actions.
func (s Stream) Changes(plan *plans.Plan) {
	for _, c := range plan.ReportedDrift() {
		action, document := change(c)
		s.log("info", "resource_drift", fmt.Sprintf("%s: Drift detected (%s)", c.Addr, action), Field{"change", document})
	}
	for _, c := range plan.Changes {
		if action, document := change(c); c.Visible() {
			s.log("info", "planned_change", fmt.Sprintf("%s: Plan to %s", c.Addr, action), Field{"change", document})
		}
	}
}

// Plan reports a whole plan.
func (s Stream) Plan(plan *plans.Plan) {
	s.Changes(plan)
	s.Summary(plan.Tally(), "plan", s.Style.PlanSummary(plan.Tally()))
	outputs := map[string]Object{}
	for _, c := range plan.Outputs {
		outputs[c.Name] = Object{{"sensitive", c.After.IsMarked()}, {"action", strings.ReplaceAll(string(c.Action), "-", "")}}
	}
	if len(outputs) > 0 {
		s.log("info", "outputs", fmt.Sprintf("Outputs: %d", len(outputs)), Field{"outputs", outputs})
	}
}

// Summary reports the counts of an operation: plan, apply or destroy.
func (s Stream) Summary(t plans.Tally, operation, message string) {
	s.log("info", "change_summary", message, Field{"changes", Object{{"add", t.Add}, {"change", t.Change}, {"import", t.Import}, {"remove", t.Destroy},
		{"forget", when(!s.Style.Terraform, t.Forget)}, {"action_invocation", when(s.Style.Terraform, 0)}, {"operation", operation}}})
}

// Outputs reports the outputs after an apply.
func (s Stream) Outputs(outputs map[string]states.Output) {
	s.log("info", "outputs", fmt.Sprintf("Outputs: %d", len(outputs)), Field{"outputs", Outputs(outputs, false)})
}
