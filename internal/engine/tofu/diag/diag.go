// Package diag makes HCL diagnostics. A summary is the real tools' headline; the detail is our own.
package diag

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
)

// extra is what the engine keeps in a diagnostic's Extra.
type extra struct {
	kind    Kind
	address string
	checked string
}

// Kind marks a diagnostic that needs special treatment.
type Kind int

const (
	// Lacking marks something that the real tool has and the engine does not.
	Lacking Kind = iota + 1
	// Quoted marks a detail that is the user's own error_message.
	Quoted
	// Provisional marks a warning about a plan that its apply will settle.
	Provisional
	// Environmental marks a failure that is nobody's mistake, such as an interrupt.
	Environmental
	// Late marks an error that OpenTofu does not see while it looks for the backend.
	Late
	// Assertion marks an assert of a test that is false.
	Assertion
	// Syntax marks a file that cannot be parsed, which may be the cause of errors shown before it.
	Syntax
)

// Error returns one error. A nil range means that it has no place in a file.
func Error(at *hcl.Range, summary, format string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: at}}
}

// Warning returns one warning.
func Warning(at *hcl.Range, summary, format string, args ...any) hcl.Diagnostics {
	return AsWarnings(Error(at, summary, format, args...))
}

// Unsupported refuses a feature by name. The cure may be empty.
func Unsupported(at *hcl.Range, feature, cure string) hcl.Diagnostics {
	if cure == "" {
		cure = usualCure
	}
	return As(Lacking, Error(at, "Not supported by labctl: "+feature, "labctl's built-in engine does not have %s. %s", feature, cure))
}

// amend changes what the engine keeps in each diagnostic, in place.
func amend(diags hcl.Diagnostics, change func(*extra)) hcl.Diagnostics {
	for _, d := range diags {
		found := extraOf(d)
		change(&found)
		d.Extra = found
	}
	return diags
}

func extraOf(d *hcl.Diagnostic) extra {
	found, _ := d.Extra.(extra)
	return found
}

// As gives the diagnostics a kind.
func As(kind Kind, diags hcl.Diagnostics) hcl.Diagnostics {
	return amend(diags, func(e *extra) { e.kind = kind })
}

// Is reports whether a diagnostic is of a kind.
func Is(d *hcl.Diagnostic, kind Kind) bool { return extraOf(d).kind == kind }

// AsWarnings lowers the severity of the diagnostics.
func AsWarnings(diags hcl.Diagnostics) hcl.Diagnostics {
	for _, d := range diags {
		d.Severity = hcl.DiagWarning
	}
	return diags
}

// With says which resource instance, or provider block, the diagnostics are about.
func With(address string, diags hcl.Diagnostics) hcl.Diagnostics {
	return amend(diags, func(e *extra) { e.address = address })
}

// Address returns what With was given, or "".
func Address(d *hcl.Diagnostic) string { return extraOf(d).address }

// Checking says whose condition has failed: a variable, an output, a check or a resource instance.
func Checking(address string, diags hcl.Diagnostics) hcl.Diagnostics {
	return amend(diags, func(e *extra) { e.checked = address })
}

// Checked returns what Checking was given, or "".
func Checked(d *hcl.Diagnostic) string { return extraOf(d).checked }
