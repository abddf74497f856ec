package jsonout

import (
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/states"
)

// Plan returns what show -json prints for a plan.
func Plan(plan *plans.Plan, e *engine.Engine) (Object, hcl.Diagnostics) {
	d := e.Dialect
	prior, diags := State(plan.Prior, d)
	variables := map[string]Object{}
	for name, variable := range e.Root.Variables {
		if variable.Ephemeral {
			continue
		}
		if given, ok := plan.Variables[name]; ok {
			variables[name] = Object{{"value", Plain(given.Value)}}
		} else if !variable.Required() {
			variables[name] = Object{{"value", Plain(variable.Default)}}
		}
	}
	var resources []placed
	var drift, changes, relevant []Object
	for _, change := range plan.ReportedDrift() {
		drift = append(drift, resourceChange(change, e))
	}
	for _, change := range plan.Changes {
		changes = append(changes, resourceChange(change, e))
		if !change.After.IsNull() {
			resources = append(resources, place(change.Addr, change.After.Value, d))
		}
	}
	for _, attribute := range plan.Relevant {
		relevant = append(relevant, Object{{"resource", attribute.Addr}, {"attribute", append([]string{}, attribute.Path...)}})
	}
	outputs, outputChanges := map[string]Object{}, map[string]Object{}
	for _, change := range plan.Outputs {
		known, sensitive := change.After.IsWhollyKnown(), change.Before.IsMarked() || change.After.IsMarked()
		if change.Action != plans.Delete {
			outputs[change.Name] = Object{{"sensitive", change.After.IsMarked()}, {"type", when(known, change.After.Type())}, {"value", when(known, Plain(change.After.Value))}}
		}
		outputChanges[change.Name] = Object{{"actions", []plans.Action{change.Action}}, {"before", Plain(change.Before.Value)}, {"after", Plain(change.After.Value)},
			{"after_unknown", false}, {"before_sensitive", sensitive}, {"after_sensitive", sensitive}}
		if !known {
			outputChanges[change.Name][3].Value = unknowns(change.After.Value)
		}
	}
	return Object{
		{"format_version", "1.2"},
		{"terraform_version", d.Version},
		{"variables", when(len(variables) > 0, variables)},
		{"planned_values", Object{{"outputs", when(len(outputs) > 0, outputs)}, {"root_module", moduleTree(nil, resources)}}},
		{"resource_drift", when(drift != nil, drift)},
		{"resource_changes", when(changes != nil, changes)},
		{"output_changes", when(len(outputChanges) > 0, outputChanges)},
		{"prior_state", when(!plan.Prior.Empty(), prior)},
		{"configuration", configuration(e)},
		{"relevant_attributes", when(relevant != nil, relevant)},
		{"checks", checks(plan.Checks)},
		{"timestamp", plan.Time.Format(time.RFC3339)},
		{"applyable", when(d.Terraform, !plan.Errored && !plan.Empty())},
		{"complete", when(d.Terraform, !plan.Errored && !plan.Partial())},
		{"errored", plan.Errored},
	}, diags
}

func resourceChange(c *plans.Change, e *engine.Engine) Object {
	actions := []plans.Action{c.Action}
	if c.Action == plans.Replace {
		actions = []plans.Action{plans.Delete, plans.Create}
		if c.CreateFirst {
			slices.Reverse(actions)
		}
	}
	afterUnknown := unknowns(c.After.Value)
	if c.After.IsWhollyKnown() {
		afterUnknown = Object{}
	}
	return slices.Concat(
		Object{{"address", c.Addr}, {"previous_address", when(c.MovedFrom != nil, c.MovedFrom)}, {"module_address", nonEmpty(c.Addr.Module.String())}},
		identity(c.Addr, e.Dialect),
		Object{
			{"deposed", nonEmpty(c.Deposed)},
			{"change", Object{
				{"actions", actions}, {"before", Plain(c.Before.Value)}, {"after", Plain(c.After.Value)}, {"after_unknown", afterUnknown},
				{"before_sensitive", sensitives(c.Before.Value)}, {"after_sensitive", sensitives(c.After.Value)},
				{"replace_paths", when(c.Forces != nil, c.Forces)}, {"importing", when(c.ImportID != "", Object{{"id", c.ImportID}})},
				{"generated_config", nonEmpty(c.Generated)},
			}},
			{"action_reason", nonEmpty(string(c.Reason))},
		})
}

func checks(results []states.Check) any {
	var documents []Object
	for _, check := range results {
		var instances []Object
		for _, object := range check.Objects {
			var problems []Object
			for _, message := range object.Failures {
				problems = append(problems, Object{{"message", message}})
			}
			instances = append(instances, Object{{"address", Object{{"to_display", object.Address}}}, {"status", object.Status}, {"problems", when(problems != nil, problems)}})
		}
		address := map[string]string{"kind": check.Kind, "name": check.Block[strings.LastIndex(check.Block, ".")+1:], "to_display": check.Block}
		if check.Kind == "output" {
			address["kind"] = "output_value"
		}
		if addr, diags := addrs.ParseInstance(check.Block); !diags.HasErrors() {
			if len(addr.Module) > 0 {
				address["module"] = addr.Module.String()
			}
			if check.Kind == "resource" {
				address["mode"], address["type"] = addr.Resource.Mode.String(), addr.Resource.Type
			}
		}
		documents = append(documents, Object{{"address", address}, {"status", check.Status}, {"instances", when(instances != nil, instances)}})
	}
	return when(documents != nil, documents)
}
