package render

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hcled"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
)

// Snippet is the source that a diagnostic is about.
type Snippet struct {
	Context   string // the block, if it is in one
	StartLine int
	Lines     []string
	Values    [][2]string // a reference and a statement about it
}

// SnippetOf returns the source of a diagnostic, or nil.
func SnippetOf(d *hcl.Diagnostic, files map[string]*hcl.File) *Snippet {
	if d.Subject == nil || files[d.Subject.Filename] == nil {
		return nil
	}
	file, span := files[d.Subject.Filename], *d.Subject
	if d.Context != nil {
		span = hcl.RangeOver(span, *d.Context)
	}
	// A block's own header does not count as inside it, except in a provider's complaint about the whole block.
	inside := d.Subject.Start.Byte
	if diag.Address(d) == "" {
		inside--
	}
	snippet := &Snippet{Context: hcled.ContextString(file, inside), StartLine: span.Start.Line, Values: valuesOf(d, describe)}
	number := 0
	for line := range bytes.Lines(file.Bytes) {
		number++
		if number >= span.Start.Line && (number < span.End.Line || number == span.End.Line && (span.End.Column > 1 || number == span.Start.Line)) {
			snippet.Lines = append(snippet.Lines, strings.ToValidUTF8(strings.TrimRight(string(line), "\r\n"), "\uFFFD"))
		}
	}
	return snippet
}

// valuesOf returns what describe says of each value that a diagnostic's expression refers to.
func valuesOf(d *hcl.Diagnostic, describe func(cty.Value) string) (values [][2]string) {
	if d.Expression == nil || d.EvalContext == nil {
		return nil
	}
	for _, traversal := range d.Expression.Variables() {
		for ; len(traversal) > 1; traversal = traversal[:len(traversal)-1] {
			if value, diags := traversal.TraverseAbs(d.EvalContext); !diags.HasErrors() {
				if statement := describe(value); statement != "" {
					values = append(values, [2]string{TraversalText(traversal), statement})
				}
				break
			}
		}
	}
	slices.SortFunc(values, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	return slices.Compact(values)
}

// TraversalText returns a traversal as it is written.
func TraversalText(traversal hcl.Traversal) (text string) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			text += step.Name
		case hcl.TraverseAttr:
			text += "." + step.Name
		case hcl.TraverseIndex:
			key, _ := addrs.KeyOf(step.Key)
			text += key.String()
		}
	}
	return text
}

func describe(value cty.Value) string {
	count := func(noun string) string {
		if value.LengthInt() != 1 {
			noun += "s"
		}
		return fmt.Sprintf("is %s with %d %s", value.Type().FriendlyName(), value.LengthInt(), noun)
	}
	switch t := value.Type(); {
	case value.IsMarked() || !value.IsKnown() && t == cty.DynamicPseudoType:
		return ""
	case !value.IsKnown():
		return "is a " + t.FriendlyName()
	case value.IsNull():
		return "is null"
	case t == cty.String:
		return "is " + strconv.Quote(value.AsString())
	case t.IsPrimitiveType():
		return "is " + Value(value)
	case t.IsObjectType():
		return count("attribute")
	case value.LengthInt() == 0:
		return "is empty " + t.FriendlyName()
	}
	return count("element")
}

// Diagnostic returns an error or a warning, with its source.
func (s Style) Diagnostic(d *hcl.Diagnostic, files map[string]*hcl.File) string {
	var out strings.Builder
	label, paint := "Error: ", Red
	if d.Severity == hcl.DiagWarning {
		label, paint = "Warning: ", Yellow
	}
	out.WriteString(s.Paint(paint, label) + s.Paint(Bold, d.Summary) + "\n\n")
	if address := diag.Address(d); address != "" {
		fmt.Fprintf(&out, "  with %s,\n", address)
	}
	if snippet := SnippetOf(d, files); snippet != nil {
		fmt.Fprintf(&out, "  on %s line %d", d.Subject.Filename, d.Subject.Start.Line)
		if snippet.Context != "" {
			out.WriteString(", in " + snippet.Context)
		}
		out.WriteString(":\n")
		for i, line := range snippet.Lines[:min(len(snippet.Lines), 20)] {
			fmt.Fprintf(&out, "%4d: %.500s\n", snippet.StartLine+i, line)
		}
		compared := s.ComparisonOf(d)
		if len(snippet.Values) > 0 && (compared == nil || !s.Terraform) {
			var lines []string
			for _, value := range snippet.Values {
				lines = append(lines, fmt.Sprintf("%s %.500s", s.Paint(Bold, value[0]), value[1]))
			}
			out.WriteString(s.aside(lines))
		}
		if compared != nil {
			out.WriteString(s.aside(append(s.comparison(compared), s.operands(d)...)))
		}
		out.WriteString("\n")
	}
	if d.Severity == hcl.DiagWarning && !diag.Is(d, diag.Quoted) {
		out.WriteString(Note(d.Detail))
	} else {
		out.WriteString(wrap(d.Detail, 77))
	}
	text := strings.TrimRight(out.String(), "\n")
	if !s.Colour {
		return "\n" + text + "\n"
	}
	bar := "\n" + s.Paint(paint, "│") + " "
	return s.Paint(paint, "╷") + bar + strings.ReplaceAll(text, "\n", bar) + "\n" + s.Paint(paint, "╵") + "\n"
}

// aside returns lines under a rule and beside a bar, as they follow a snippet.
func (s Style) aside(lines []string) string {
	var out strings.Builder
	out.WriteString("    " + s.Paint(Grey, "├────────────────") + "\n")
	for _, line := range lines {
		out.WriteString("    " + s.Paint(Grey, "│") + " " + line + "\n")
	}
	return out.String()
}
