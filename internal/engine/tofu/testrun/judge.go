package testrun

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/engine"
)

// expectations are a run's expect_failures, and which of them have come true.
type expectations struct {
	items []config.Expected
	met   map[string]bool
}

// find returns the item that expects a diagnostic, or "".
func (x expectations) find(d *hcl.Diagnostic) string {
	for _, item := range x.items {
		if checked := diag.Checked(d); checked == item.Address || strings.HasPrefix(checked, item.Address+"[") {
			return item.Address
		}
	}
	return ""
}

// without drops the failures that are expected, and makes errors of the check blocks that fail otherwise.
func (x expectations) without(diags hcl.Diagnostics) (rest hcl.Diagnostics) {
	for _, d := range diags {
		if address := x.find(d); address != "" {
			x.met[address] = true
			continue
		}
		if isCheck(d) {
			d.Severity = hcl.DiagError
		}
		rest = append(rest, d)
	}
	return rest
}

// inTheWay warns of each expected failure that has stopped the plan of a run that was to apply.
func (x expectations) inTheWay(diags hcl.Diagnostics, d dialect.Dialect) (warnings hcl.Diagnostics) {
	for _, failure := range diags {
		if address := x.find(failure); address != "" && failure.Severity == hcl.DiagError {
			summary := "Expected failure while planning"
			if !d.Terraform && strings.HasPrefix(address, "var.") {
				summary = "Invalid Variable in test file"
			}
			warnings = append(warnings, diag.Warning(nil, summary, "%s failed as expected, but that leaves nothing to apply. Add command = plan to the run.", address)...)
		}
	}
	return warnings
}

func (x expectations) missing() (diags hcl.Diagnostics) {
	for _, item := range x.items {
		if !x.met[item.Address] {
			diags = append(diags, diag.Error(&item.Range, "Missing expected failure", "%s was expected to fail one of its conditions, and did not.", item.Address)...)
		}
	}
	return diags
}

// judge records a run's outputs, and evaluates its asserts.
func (f *File) judge(r *Result, names map[string]cty.Value) Status {
	outputs := r.Engine.Outputs()
	if !f.Host.Dialect.Terraform {
		for name, value := range outputs {
			bare, marks := value.UnmarkDeepWithPaths()
			outputs[name] = cty.UnknownAsNull(bare).MarkWithPaths(marks)
		}
	}
	if f.outputs == nil {
		f.outputs = map[string]cty.Value{}
	}
	f.outputs[r.Run.Name] = cty.ObjectVal(outputs)
	names = maps.Clone(names)
	names["output"] = f.outputs[r.Run.Name]
	if !f.Host.Dialect.Terraform {
		delete(names, "run") // OpenTofu lets only a variables block see other runs
	}
	status := Passed
	for _, assert := range r.Run.Asserts {
		status = max(status, f.assert(r, assert, names))
	}
	return status
}

func (f *File) assert(r *Result, assert config.Condition, names map[string]cty.Value) Status {
	for _, traversal := range slices.Concat(assert.Test.Variables(), assert.Message.Variables()) {
		if step, named := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); named && traversal.RootName() == "output" && r.Engine.Root.Outputs[step.Name] == nil {
			r.add(diag.Error(traversal.SourceRange().Ptr(), "Reference to undeclared output value", "The module under test has no output %q.%s",
				step.Name, suggest.Hint(step.Name, config.Names(r.Engine.Root.Outputs))))
			return Errored
		}
	}
	result, context, diags := r.Engine.Inspect(assert.Test, names)
	message, _, more := r.Engine.Inspect(assert.Message, names)
	if !r.add(append(diags, more...)) {
		return Errored
	}
	result, _ = result.Unmark()
	result, err := convert.Convert(result, cty.Bool)
	status, at := Errored, assert.Test.Range().Ptr()
	switch {
	case err != nil || result.IsNull():
		diags = diag.Error(at, "Invalid condition "+f.Host.Dialect.Pick("run", "value"), "A condition must be true or false.")
	case !result.IsKnown():
		diags = diag.Error(at, "Unknown condition "+f.Host.Dialect.Pick("run", "value"), "The condition uses a value that only an apply can tell. Use command = apply, or check something that the plan knows.")
	case result.True():
		return Passed
	default:
		status, diags = Failed, diag.As(diag.Assertion, diag.Error(at, "Test assertion failed", "%s", engine.ErrorMessage(message)))
	}
	diags[0].Expression, diags[0].EvalContext = assert.Test, context
	r.add(diags)
	return status
}
