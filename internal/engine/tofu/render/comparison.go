package render

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/diag"
)

// Comparison is the two sides of a test's assertion that has failed.
type Comparison struct{ Left, Right cty.Value }

// ComparisonOf returns what a failed assertion compares, or nil. OpenTofu looks at == alone, and Terraform at any operator.
func (s Style) ComparisonOf(d *hcl.Diagnostic) *Comparison {
	operation, binary := d.Expression.(*hclsyntax.BinaryOpExpr)
	if !diag.Is(d, diag.Assertion) || !binary || operation.Op != hclsyntax.OpEqual && !s.Terraform {
		return nil
	}
	left, leftDiags := operation.LHS.Value(d.EvalContext)
	right, rightDiags := operation.RHS.Value(d.EvalContext)
	if leftDiags.HasErrors() || rightDiags.HasErrors() || !left.IsWhollyKnown() || !right.IsWhollyKnown() {
		return nil
	}
	return &Comparison{left, right}
}

// Warning returns what Terraform says of the sides' types, or "".
func (c *Comparison) Warning() string {
	if c.Left.Type().Equals(c.Right.Type()) {
		return ""
	}
	return "LHS and RHS values are of different types"
}

// Texts returns the sides as Terraform compares them: in JSON, with what is sensitive hidden.
func (c *Comparison) Texts() (left, right string) { return comparedText(c.Left), comparedText(c.Right) }

func comparedText(value cty.Value) string {
	data, _ := json.MarshalIndent(datumOf(value).plain(), "", "  ") // only an infinite number fails, and is left blank
	return string(data)
}

// indented returns the lines of a text, with each but the first indented.
func indented(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\n", "\n  "), "\n")
}

// operands spells out, when verbose, the values that a failed assertion refers to.
func (s Style) operands(d *hcl.Diagnostic) (lines []string) {
	if !s.Verbose {
		return nil
	}
	for _, value := range valuesOf(d, comparedText) {
		lines = append(lines, indented(s.Paint(Bold, value[0])+" is "+value[1])...)
	}
	return lines
}

// plain returns a known datum as a value for encoding/json.
func (d *datum) plain() any {
	switch {
	case d.sensitive:
		return "(sensitive value)"
	case d.shape == text:
		return d.literal
	case d.shape == scalar:
		return json.RawMessage(d.literal)
	case d.shape == sequence:
		elements := make([]any, len(d.elements))
		for i, element := range d.elements {
			elements[i] = element.plain()
		}
		return elements
	case d.shape == object:
		entries := map[string]any{}
		for key, entry := range d.entries {
			entries[key] = entry.plain()
		}
		return entries
	}
	return nil
}

// comparison returns the lines that show how the sides differ.
func (s Style) comparison(c *Comparison) []string {
	if s.Terraform {
		return s.comparisonByLine(c)
	}
	if c.Left.IsNull() && c.Right.IsNull() {
		return nil
	}
	return strings.Split("Diff:\n    "+differ{Style: s}.value(datumOrNil(c.Left), datumOrNil(c.Right)), "\n")
}

// comparisonByLine compares the sides' texts place by place. Of a run of lines that differ, the left side's come first.
func (s Style) comparisonByLine(c *Comparison) (lines []string) {
	leftText, rightText := c.Texts()
	if s.Verbose {
		lines = append(indented("LHS:\n"+leftText), indented("RHS:\n"+rightText)...)
	}
	if warning := c.Warning(); warning != "" {
		lines = append(lines, s.Paint(Yellow, "Warning: ")+warning)
	}
	if leftText == rightText {
		return lines
	}
	lines = append(lines, "Diff:", s.Paint(Red, "--- actual"), s.Paint(Green, "+++ expected"))
	left, right := strings.Split(leftText, "\n"), strings.Split(rightText, "\n")
	var added []string
	for i := range max(len(left), len(right)) {
		if i < len(left) && i < len(right) && left[i] == right[i] {
			lines, added = append(append(lines, added...), "  "+left[i]), nil
			continue
		}
		if i < len(left) {
			lines = append(lines, s.Paint(Red, "-")+" "+left[i])
		}
		if i < len(right) {
			added = append(added, s.Paint(Green, "+")+" "+right[i])
		}
	}
	return append(lines, added...)
}
