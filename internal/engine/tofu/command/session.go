package command

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/base/suggest"
	"labctl/internal/base/term"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/protocol/tool"
)

// session is one command in progress.
type session struct {
	ctx      context.Context
	call     tool.Call
	command  command
	args     []string // after parse, the operands
	flags    *flag.FlagSet
	status   int // of a command that parse has ended
	style    render.Style
	loader   *config.Loader
	stdin    *bufio.Reader
	startDir string
	logger   logger
	busy     atomic.Pointer[hcl.Range]

	stream          *jsonout.Stream // set by -json
	input           bool
	reveal          bool // -show-sensitive
	concise         bool
	compactWarnings bool
	state           stateFlags
	variables       []variableFlag
	givenAt         map[string]hcl.Range
	early           map[string]setting // the values given, once a module's source or the backend has needed one
	undeclared      int                // names in variable files

	pending     hcl.Diagnostics // not yet shown
	shown       map[string]bool
	mistakeSent bool // a Mistake has been emitted
	tally       plans.Tally
}

func newSession(ctx context.Context, call tool.Call) *session {
	d := dialect.Of(call.Name)
	s := &session{ctx: ctx, call: call, flags: flag.NewFlagSet("", flag.ContinueOnError), loader: config.NewLoader(d),
		style: render.Style{Dialect: d, Colour: bool(term.For(call.Stdout))}, shown: map[string]bool{}, givenAt: map[string]hcl.Range{}, state: stateFlags{lock: true}}
	s.stdin = bufio.NewReader(cmp.Or(call.Stdin, io.Reader(strings.NewReader(""))))
	s.loader.Given, s.loader.Locate = s.givenEarly, s.locateInstalled
	s.startDir, _ = os.Getwd() // only path.cwd needs it
	input, err := strconv.ParseBool(os.Getenv("TF_INPUT"))
	s.input = input || err != nil
	return s
}

// ignore accepts flags that make no difference to this engine. One that ends in "=" takes a value.
func (s *session) ignore(names ...string) {
	for _, name := range names {
		if name, valued := strings.CutSuffix(name, "="); valued {
			s.flags.String(name, "", "accepted, and without effect here")
		} else {
			s.flags.Bool(name, false, "accepted, and without effect here")
		}
	}
}

// parse reads the flags, and checks the number of operands (most < 0 means any). If it returns false, the command ends with s.status.
func (s *session) parse(least, most int) bool {
	s.flags.SetOutput(io.Discard)
	s.flags.BoolVar(&s.compactWarnings, "compact-warnings", false, "show only the headlines of warnings")
	s.ignore("consolidate-warnings", "consolidate-errors")
	err := s.flags.Parse(s.args)
	s.args, s.status = s.flags.Args(), 1
	usage := strings.TrimSpace(fmt.Sprintf("%s %s [FLAGS] %s", s.call.Name, s.command.name, s.command.operands))
	switch {
	case errors.Is(err, flag.ErrHelp):
		s.printf("Usage: %s\n\n%s.\n\n", usage, s.command.summary)
		s.flags.SetOutput(s.call.Stdout)
		s.flags.PrintDefaults()
		s.status = 0
	case err != nil:
		s.fail(s.flagError(err))
	case most >= 0 && len(s.args) > most:
		s.fail(diag.Error(nil, "Too many command line arguments", "The form is: %s. Flags come first, and another folder is chosen with -chdir.", usage))
	case len(s.args) < least:
		s.fail(diag.Error(nil, "Not enough command line arguments", "The form is: %s", usage))
	default:
		return true
	}
	return false
}

func (s *session) flagError(err error) hcl.Diagnostics {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if unknown && slices.Contains(strings.Fields(s.command.lacks), name) {
		return diag.Unsupported(nil, fmt.Sprintf("the flag -%s of %s", name, s.command.name), "")
	}
	hint := ""
	if unknown {
		var names []string
		s.flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
		hint = suggest.Hint("-"+name, names)
	}
	return diag.Error(nil, "Failed to parse command-line flags", "%v\n\n%s", err, strings.TrimSpace(hint+" For the flags, run: "+s.call.Name+" "+s.command.name+" -help"))
}

// printf writes text for people. Under -json it writes nothing.
func (s *session) printf(format string, args ...any) {
	if s.stream == nil {
		fmt.Fprintf(s.call.Stdout, format, args...)
	}
}

func (s *session) note(format string, args ...any) {
	s.printf("%s", render.Note(fmt.Sprintf(format, args...)))
}

func (s *session) printJSON(document any, indent bool) int {
	encoder := json.NewEncoder(s.call.Stdout)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(document); err != nil {
		return s.fail(diag.As(diag.Environmental, diag.Error(nil, "Failed to write JSON", "%v.", err)))
	}
	return 0
}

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
