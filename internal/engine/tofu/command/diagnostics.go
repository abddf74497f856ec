package command

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
)

// keep holds diagnostics for flush, and reports whether the command may go on.
func (s *session) keep(diags hcl.Diagnostics) bool {
	s.pending = append(s.pending, diags...)
	return !diags.HasErrors()
}

// fail shows diagnostics, and returns the status of a failed command.
func (s *session) fail(diags hcl.Diagnostics) int {
	s.keep(diags)
	s.flush()
	return 1
}

// failWith fails with a Go error, such as that of a file that cannot be written.
func (s *session) failWith(summary string, err error) int {
	return s.fail(diag.Error(nil, summary, "%v.", err))
}

// complain fails with a plain message, for the cases in which the real tools print no "Error:" headline.
func (s *session) complain(format string, args ...any) int {
	message := fmt.Sprintf(format, args...)
	fmt.Fprintln(s.call.Stderr, s.style.Paint(render.Red, message))
	s.tellGrader(&hcl.Diagnostic{Severity: hcl.DiagError, Summary: message})
	return 1
}

// take returns the diagnostics not yet shown, each once: warnings first, then by place.
func (s *session) take() (diags hcl.Diagnostics) {
	for _, d := range s.pending {
		if key := fmt.Sprint(d.Severity, d.Summary, d.Detail, d.Subject, diag.Address(d)); !s.shown[key] {
			s.shown[key], diags = true, append(diags, d)
		}
	}
	s.pending = nil
	place := func(d *hcl.Diagnostic) hcl.Range { return *cmp.Or(d.Subject, &hcl.Range{}) }
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(place(a).Filename, place(b).Filename),
			cmp.Compare(place(a).Start.Byte, place(b).Start.Byte), cmp.Compare(place(a).End.Byte, place(b).End.Byte))
	})
	if i := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Syntax) }); i >= 0 {
		s.tellGrader(diags[i])
	}
	for _, d := range diags {
		s.log(map[hcl.DiagnosticSeverity]logLevel{hcl.DiagError: logError, hcl.DiagWarning: logWarn}[d.Severity], "%s", d.Summary)
		s.tellGrader(d)
	}
	return diags
}

const maxErrorsShown = 50

// flush shows the pending diagnostics: errors on standard error, and warnings on standard output.
// Of several warnings with one headline, only the first is shown.
func (s *session) flush() {
	like := map[string]int{}
	for _, d := range s.pending { // a warning counts again in each phase that meets it
		if d.Severity == hcl.DiagWarning && d.Subject != nil && !diag.Is(d, diag.Quoted) {
			like[d.Summary]++
		}
	}
	diags := s.take()
	failures, compact := 0, s.compactWarnings && !diags.HasErrors() && len(diags) > 0
	if compact {
		s.printf("\nWarnings:\n\n")
	}
	for _, d := range diags {
		count, grouped := like[d.Summary]
		switch {
		case s.stream != nil:
			s.stream.Diagnostic(d, s.loader.Files)
		case d.Severity == hcl.DiagError:
			failures++
			if failures <= maxErrorsShown {
				fmt.Fprint(s.call.Stderr, s.style.Diagnostic(d, s.loader.Files))
			}
		case grouped && count == 0:
		case compact:
			s.printf("- %s\n", d.Summary)
			if count > 1 {
				s.printf("  on %s line %d (and %d more)\n", d.Subject.Filename, d.Subject.Start.Line, count-1)
			} else if d.Subject != nil {
				s.printf("  on %s line %d\n", d.Subject.Filename, d.Subject.Start.Line)
			}
		default:
			s.printf("%s", s.style.Diagnostic(d, s.loader.Files))
			if count == 2 {
				s.printf("\n(and one more similar warning elsewhere)\n")
			} else if count > 2 {
				s.printf("\n(and %d more similar warnings elsewhere)\n", count-1)
			}
		}
		if grouped {
			like[d.Summary] = 0
		}
	}
	if failures > maxErrorsShown {
		fmt.Fprintf(s.call.Stderr, "\n(and %d more errors)\n", failures-maxErrorsShown)
	}
}
