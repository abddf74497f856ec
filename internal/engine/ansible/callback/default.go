package callback

import (
	"fmt"
	"strings"

	"labctl/internal/base/term"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Default is the format of ansible-playbook.
type Default struct {
	screen
	width int
	// A task's banner waits for its first line when some lines are not shown.
	waiting   string
	waitingAt event.Position
}

func newDefault(call tool.Call, cfg *config.Config) *Default {
	d := &Default{screen: newScreen(call, cfg), width: 79}
	if term.IsTerminal(d.out) {
		d.width = max(d.width, term.Columns(d.out)-1)
	}
	return d
}

// Banner implements Callback.
func (d *Default) Banner(title string) {
	d.waiting = ""
	d.Print(Plain, "\n"+title+" "+strings.Repeat("*", max(3, d.width-term.Width(title))))
}

// Play implements Callback.
func (d *Default) Play(h Heading) { d.Banner(h.Title) }

// Task implements Callback.
func (d *Default) Task(h Heading) {
	d.waiting, d.waitingAt = h.Title, h.At
	if d.config.DisplayOkHosts && d.config.DisplaySkippedHosts {
		d.announce()
	}
}

func (d *Default) announce() {
	if d.waiting == "" {
		return
	}
	d.Banner(d.waiting)
	if d.config.Verbosity >= 2 && d.waitingAt.Line > 0 {
		d.Print(Debug, "task path: "+diag.InEvent(d.waitingAt).String())
	}
}

// Note implements Callback.
func (d *Default) Note(colour Colour, text string) { d.Print(colour, text) }

// Retry implements Callback.
func (d *Default) Retry(r *Result, task string, left int) {
	line := fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", r.HostLabel(), task, left)
	if r.Loud || d.config.Verbosity > 2 {
		line += "Result was: " + d.dump(r.shown(d.config.Verbosity > 2), true)
	}
	d.Print(Debug, line)
}

// Result implements Callback.
func (d *Default) Result(r *Result) {
	switch r.Outcome {
	case event.Failed, event.Unreachable:
		d.failure(r)
	case event.Skipped:
		if d.config.DisplaySkippedHosts {
			d.announce()
			line := "skipping: [" + r.Host + "]"
			if r.IsItem {
				line += " => (item=" + d.label(r) + ") "
			}
			d.Print(Skip, line+d.details(r))
		}
	default:
		d.success(r)
	}
}

func (d *Default) success(r *Result) {
	includes := r.Module == "include_tasks" || r.Module == "include_role"
	if r.Outcome == event.OK && !d.config.DisplayOkHosts && !includes {
		return
	}
	d.announce()
	if r.Looped && !d.hidesAsNone(r) || includes {
		return
	}
	d.diffs(r)
	line := string(r.Outcome) + ": [" + r.HostLabel() + "]"
	if r.IsItem {
		line += " => (item=" + d.label(r) + ")"
	}
	d.Print(r.colour(), line+d.details(r))
}

func (d *Default) failure(r *Result) {
	d.announce()
	if d.config.ShowTaskPath && d.config.Verbosity < 2 && r.Outcome == event.Failed && !r.IsItem {
		d.Print(Debug, "task path: "+diag.InEvent(d.waitingAt).String())
	}
	out := d.out
	if d.config.FailedToStderr {
		d.out = d.errOut
	}
	d.complain(r)
	d.out = out
	if r.Ignored && !r.IsItem {
		d.Print(Skip, "...ignoring")
	}
}

func (d *Default) complain(r *Result) {
	d.explain(r)
	data := d.dump(d.brief(r), r.Loud && !r.NoLog)
	switch {
	case r.IsItem:
		d.Print(Error, "failed: ["+r.HostLabel()+"] (item="+d.label(r)+") => "+data)
	case r.Outcome == event.Unreachable:
		d.Print(Unreachable, "fatal: ["+r.HostLabel()+"]: UNREACHABLE! => "+data)
	case !r.Looped || r.Module == "debug":
		d.Print(Error, "fatal: ["+r.HostLabel()+"]: FAILED! => "+data)
	}
}

func (d *Default) details(r *Result) string {
	loud := r.Loud && !r.NoLog
	if r.Quiet || !loud && d.config.Verbosity == 0 {
		return ""
	}
	data := d.brief(r)
	if r.Looped {
		data.Delete("results")
	}
	return " => " + d.dump(data, loud)
}

// HostLabel names the host, and its delegate if it has one.
func (r *Result) HostLabel() string {
	if r.Delegate == "" || r.Delegate == r.Host {
		return r.Host
	}
	if r.DelegateAddress != "" && r.DelegateAddress != r.Delegate {
		return r.Host + " -> " + r.Delegate + "(" + r.DelegateAddress + ")"
	}
	return r.Host + " -> " + r.Delegate
}

func (d *Default) hidesAsNone(r *Result) bool {
	return r.NoLog && d.config.Version.Has(version.HidesItemsAsNone)
}

func (d *Default) label(r *Result) string {
	if d.hidesAsNone(r) {
		return "None"
	} else if r.NoLog {
		return Censored
	}
	return jinja.Str(r.Label)
}

// Recap implements Callback.
func (d *Default) Recap(hosts []event.HostRecap, custom *jinja.Dict) {
	d.Banner("PLAY RECAP")
	var out strings.Builder
	for _, h := range hosts {
		colour := OK
		if h.Failed+h.Unreachable > 0 {
			colour = Error
		} else if h.Changed > 0 {
			colour = Changed
		}
		out.WriteString(d.paint(colour, h.Host) + strings.Repeat(" ", max(0, 26-len([]rune(h.Host)))) + " :")
		for _, count := range []struct {
			name   string
			n      int
			colour Colour
		}{
			{"ok", h.OK, OK}, {"changed", h.Changed, Changed}, {"unreachable", h.Unreachable, Unreachable}, {"failed", h.Failed, Error},
			{"skipped", h.Skipped, Skip}, {"rescued", h.Rescued, OK}, {"ignored", h.Ignored, Warn},
		} {
			if count.n == 0 {
				count.colour = Plain
			}
			out.WriteString(" " + d.paint(count.colour, fmt.Sprintf("%s=%-4d", count.name, count.n)))
		}
		out.WriteString("\n")
	}
	d.Print(Plain, out.String())
	if custom.Len() == 0 || !d.config.ShowCustomStats {
		return
	}
	d.Banner("CUSTOM STATS:")
	line := func(stats jinja.Value) string {
		return strings.ReplaceAll(strings.ReplaceAll(toJSON(stats, true), "    ", " "), "\n", "")
	}
	for host, stats := range custom.Sorted().All() {
		if host != "" {
			d.Print(Plain, "\t"+jinja.Str(host)+": "+line(stats))
		}
	}
	if stats, ok := custom.Get(""); ok {
		d.Print(Plain, "\n\tRUN: "+line(stats))
	}
	d.Print(Plain, "")
}
