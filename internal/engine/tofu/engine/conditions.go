package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/states"
)

// subject is the block that conditions belong to.
type subject struct {
	kind, name string // as check_results has them
	key        addrs.Key
	summary    string
	variable   *config.Variable
}

func (s scope) preconditions(n *Node, addr addrs.Instance) bool {
	return s.conditions(subject{kind: "resource", name: addr.Resource.String(), key: addr.Key, summary: "Resource precondition failed"}, n.Resource.Preconditions)
}

func (s scope) postconditions(n *Node, addr addrs.Instance, self cty.Value) bool {
	s.self, s.late = self, true
	return s.conditions(subject{kind: "resource", name: addr.Resource.String(), key: addr.Key, summary: "Resource postcondition failed"}, n.Resource.Postconditions)
}

// check evaluates a check block, whose failures only warn.
func (s scope) check(c *config.Check) {
	s.inCheck = c.Name
	before := len(s.diags)
	s.conditions(subject{kind: "check", name: "check." + c.Name, summary: "Check block assertion failed"}, c.Asserts)
	if s.phase != validating {
		s.diags = append(s.diags[:before], diag.AsWarnings(s.diags[before:])...)
	}
}

// conditions evaluates rules, records the outcome, and reports whether the walk may go on.
func (s scope) conditions(of subject, rules []config.Condition) bool {
	if len(rules) == 0 || of.variable == nil && (s.phase == reading || s.options.Mode == plans.Destroy) {
		return true
	}
	outcome, ok := s.outcome(of), true
	for _, rule := range rules {
		result, valid := s.eval(rule.Test)
		message, messageValid := s.eval(rule.Message)
		result, _ = result.Unmark()
		result, err := convert.Convert(result, cty.Bool)
		switch {
		case !valid || !messageValid:
			outcome.Status, ok = "error", false
		case err != nil || result.IsNull():
			summary := "Invalid condition result"
			if of.variable != nil {
				summary = "Invalid variable validation result"
			}
			outcome.Status, ok = "error", s.fail(rule.Test.Range(), summary, "A condition must be true or false.")
		case s.phase == validating && of.variable == nil:
		case !result.IsKnown():
			if outcome.Status == "pass" {
				outcome.Status = "unknown"
			}
			if of.kind == "check" && s.phase == planning {
				s.add(diag.As(diag.Provisional, diag.Warning(rule.Test.Range().Ptr(), "Check block assertion known after apply", "It will be checked once its values are known.")))
			}
		case result.False():
			failure := diag.Checking(s.module.addr.Prefix()+of.name+of.key.String(), s.failure(of, rule, message))
			outcome.Status, outcome.Failures = "fail", append(outcome.Failures, failure[0].Detail)
			ok = s.add(failure) && ok
			if of.variable != nil && !s.Dialect.Terraform {
				return ok
			}
		}
	}
	return ok
}

// ErrorMessage returns what to show for the error_message of a condition that is false.
func ErrorMessage(message cty.Value) string {
	if message, err := convert.Convert(message, cty.String); err == nil && message.IsKnown() && !message.IsMarked() && !message.IsNull() {
		return strings.TrimSpace(message.AsString())
	}
	return "The condition is false. Its error_message cannot be shown: it is sensitive, not yet known, or not a string."
}

func (s scope) failure(of subject, rule config.Condition, message cty.Value) hcl.Diagnostics {
	at := rule.Test.Range()
	if of.variable != nil {
		at = of.variable.Range
		if givenFor(s.module.config, of.variable.Name) != nil {
			at = givenFor(s.module.config, of.variable.Name).Range()
		} else if given, ok := s.GivenAt[of.variable.Name]; ok && s.module.config.Parent == nil {
			at = given
		}
	}
	diags := diag.As(diag.Quoted, diag.Error(&at, of.summary, "%s", ErrorMessage(message)))
	diags[0].Expression = rule.Test
	diags[0].EvalContext, _ = s.context(rule.Test)
	// In a refresh-only plan a failed condition is only a warning.
	if of.variable == nil && s.options.Mode == plans.RefreshOnly {
		return diag.AsWarnings(diags)
	}
	return diags
}

// outcome returns the record of an instance's conditions. It is valid until the next call.
func (s scope) outcome(of subject) *states.CheckObject {
	block, address := s.module.config.Addr.Prefix()+of.name, s.module.addr.Prefix()+of.name+of.key.String()
	check := s.checks[block]
	if check == nil {
		check = &states.Check{Kind: of.kind, Block: block}
		s.checks[block] = check
	}
	if last := len(check.Objects) - 1; last < 0 || check.Objects[last].Address != address {
		check.Objects = append(check.Objects, states.CheckObject{Address: address, Status: "pass"})
	}
	return &check.Objects[len(check.Objects)-1]
}

// checkResults sums up the conditions that the walk met.
func (w *walk) checkResults() (results []states.Check) {
	order := []string{"pass", "unknown", "fail", "error"}
	for _, check := range config.Sorted(w.checks) {
		check.Status = slices.MaxFunc(check.Objects, func(a, b states.CheckObject) int {
			return cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status))
		}).Status
		results = append(results, *check)
	}
	return results
}
