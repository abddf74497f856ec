package jsonout

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
)

// Diagnostic reports an error or a warning.
func (s Stream) Diagnostic(d *hcl.Diagnostic, files map[string]*hcl.File) {
	level, label := "error", "Error: "
	if d.Severity == hcl.DiagWarning {
		level, label = "warn", "Warning: "
	}
	s.log(level, "diagnostic", label+d.Summary, Field{"diagnostic", diagnostic(d, files, s.Style)})
}

func diagnostic(d *hcl.Diagnostic, files map[string]*hcl.File, style render.Style) Object {
	var assertion, difference any
	if c := style.ComparisonOf(d); c != nil && style.Terraform {
		left, right := c.Texts()
		assertion = Object{{"lhs", left}, {"rhs", right}, {"warning", c.Warning()}, {"show_verbose", style.Verbose}}
	} else if c != nil {
		difference = Object{{"before", when(!c.Left.IsNull(), Plain(c.Left))}, {"after", Plain(c.Right)}, {"after_unknown", false},
			{"before_sensitive", sensitives(c.Left)}, {"after_sensitive", sensitives(c.Right)}}
	}
	document := Object{{"severity", "error"}, {"summary", d.Summary}, {"detail", d.Detail}, {"address", nonEmpty(diag.Address(d))}}
	if d.Severity == hcl.DiagWarning {
		document[0].Value = "warning"
	}
	if d.Subject != nil {
		position := func(p hcl.Pos) Object { return Object{{"line", p.Line}, {"column", p.Column}, {"byte", p.Byte}} }
		document = document.With("range", Object{{"filename", d.Subject.Filename}, {"start", position(d.Subject.Start)}, {"end", position(d.Subject.End)}})
	}
	if snippet := render.SnippetOf(d, files); snippet != nil {
		values := []Object{}
		for _, value := range snippet.Values {
			values = append(values, Object{{"traversal", value[0]}, {"statement", value[1]}})
		}
		document = document.With("snippet", Object{{"context", nonEmpty(snippet.Context)}, {"code", strings.Join(snippet.Lines, "\n")}, {"start_line", snippet.StartLine}, {"values", values},
			{"test_assertion_expr", assertion}})
	}
	return document.With("difference", difference)
}

// Validation returns what validate -json prints.
func Validation(diags hcl.Diagnostics, files map[string]*hcl.File, style render.Style) Object {
	documents := []Object{}
	for _, d := range diags {
		documents = append(documents, diagnostic(d, files, style))
	}
	failures := len(diags.Errs())
	return Object{{"format_version", "1.0"}, {"valid", failures == 0}, {"error_count", failures}, {"warning_count", len(diags) - failures}, {"diagnostics", documents}}
}
