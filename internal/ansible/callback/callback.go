// Package callback shows a run on standard output, in the formats of Ansible's default, minimal and oneline callbacks.
package callback

import (
	"io"
	"strings"

	"labctl/internal/ansible/config"
	"labctl/internal/ansible/diag"
	"labctl/internal/ansible/modules"
	"labctl/internal/ansible/version"
	"labctl/internal/ansible/yaml"
	"labctl/internal/event"
	"labctl/internal/jinja"
	"labctl/internal/term"
)

// Callback hears what happens in a run. Its methods are called one at a time.
type Callback interface {
	// Banner starts a play, or announces something of the same rank.
	Banner(title string)
	// Task announces the task whose results follow.
	Task(title string, at diag.Pos)
	Result(*Result)
	// Note shows a line about the progress of a play, which ad hoc commands leave out.
	Note(colour Colour, text string)
	// Print shows a line in any format.
	Print(colour Colour, text string)
	Recap(hosts []event.HostRecap, custom *jinja.Dict)
}

// Result is how a task, or one item of its loop, ended on a host.
type Result struct {
	Host string
	// Delegate is the host that the task was delegated to, and DelegateAddress how that was reached.
	Delegate, DelegateAddress string
	Module                    string
	Outcome                   event.Outcome
	Data                      *jinja.Dict
	Diffs                     []modules.Diff
	// Cause explains a failure, with its position and cure.
	Cause error

	// Label is shown for an item. IsItem is set for an item, and Looped for the whole of a loop.
	Label          jinja.Value
	IsItem, Looped bool
	NoLog, Ignored bool
	// Loud data is shown without -v, and Quiet data never, unless the task fails.
	Loud, Quiet bool
}

// Censored stands for an item under no_log.
const Censored = "(censored due to no_log)"

// Colour is the parameters of a terminal's colour code.
type Colour string

// The colours that Ansible gives to its lines.
const (
	Plain     Colour = ""
	Green     Colour = "0;32"
	Yellow    Colour = "0;33"
	Red       Colour = "0;31"
	Cyan      Colour = "0;36"
	Blue      Colour = "0;34"
	BrightRed Colour = "1;31"
	Purple    Colour = "1;35"
	Grey      Colour = "1;30"
)

// screen is what the formats share.
type screen struct {
	out       io.Writer
	config    *config.Config
	colours   bool
	explained map[string]bool
}

func newScreen(out io.Writer, cfg *config.Config) screen {
	return screen{out, cfg, cfg.ForceColor || !cfg.NoColor && bool(term.For(out)), map[string]bool{}}
}

func (s *screen) paint(colour Colour, text string) string {
	if !s.colours || colour == Plain {
		return text
	}
	start, end := "\x1b["+string(colour)+"m", "\x1b[0m"
	return start + strings.ReplaceAll(text, "\n", end+"\n"+start) + end
}

func (s *screen) Print(colour Colour, text string) {
	_, _ = io.WriteString(s.out, s.paint(colour, text)+"\n")
}

// explain shows why a task failed, once for each cause.
func (s *screen) explain(r *Result) {
	if r.Cause == nil || r.NoLog {
		return
	}
	if text := diag.Format("ERROR", r.Cause); !s.explained[text] {
		s.explained[text] = true
		s.Print(Red, term.Safe(strings.TrimRight(text, "\n"))+"\n")
	}
}

func (r *Result) colour() Colour {
	switch r.Outcome {
	case event.Changed:
		return Yellow
	case event.Skipped:
		return Cyan
	case event.Failed:
		return Red
	case event.Unreachable:
		return BrightRed
	}
	return Green
}

// shown gives the part of a result that is printed.
func (r *Result) shown() *jinja.Dict {
	if r.NoLog {
		d := jinja.DictOf("censored", "the output has been hidden due to the fact that 'no_log: true' was specified for this result")
		for _, key := range []string{"changed", "attempts"} {
			if v, ok := r.Data.Get(key); ok {
				d.Set(key, v)
			}
		}
		return d
	}
	d := r.Data.Clone()
	for _, key := range []string{"failed", "skipped", "exception", "diff", "invocation", "warnings", "deprecations"} {
		d.Delete(key)
	}
	return d
}

// brief is the printed part of a result, less what debug leaves out.
func (s *screen) brief(r *Result) *jinja.Dict {
	d := r.shown()
	if r.Module != "debug" {
		return d
	}
	if message, ok := d.Get("msg"); ok {
		return jinja.DictOf("msg", message)
	}
	hidden := []string{"changed", "skip_reason", "results"}
	if !s.config.Version.Has(version.ShowsLoopVariables) {
		hidden = append(hidden, "ansible_loop_var", "ansible_index_var", "ansible_loop")
	}
	for _, key := range hidden {
		d.Delete(key)
	}
	return d
}

func (s *screen) dump(d *jinja.Dict, indented bool) string {
	if s.config.ResultFormat == "yaml" {
		text := strings.TrimSuffix(yaml.Dump(d, yaml.DumpOptions{Indent: 4, Width: -1, Readable: true}), "\n")
		return "\n    " + strings.ReplaceAll(text, "\n", "\n    ")
	}
	return toJSON(d, indented || s.config.Verbosity > 2)
}

func toJSON(v jinja.Value, indented bool) string {
	options := jinja.JSONOptions{SortKeys: true, Unicode: true}
	if indented {
		options.Indent = "    "
	}
	return jinja.ToJSON(v, options)
}
