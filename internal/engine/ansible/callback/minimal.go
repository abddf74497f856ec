package callback

import (
	"strings"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Minimal is the format of ad hoc commands: results, and nothing about plays.
type Minimal struct {
	screen
	oneLine bool
}

// NewMinimal shows a line for each result if oneLine is set.
func NewMinimal(call tool.Call, cfg *config.Config, oneLine bool) *Minimal {
	m := &Minimal{newScreen(call, cfg), oneLine}
	m.indent = 4 // whatever the settings say
	return m
}

// Banner implements Callback.
func (*Minimal) Banner(string) {}

// Task implements Callback.
func (*Minimal) Task(Heading) {}

// Play implements Callback.
func (*Minimal) Play(Heading) {}

// Retry implements Callback.
func (*Minimal) Retry(*Result, string, int) {}

// Note implements Callback.
func (*Minimal) Note(Colour, string) {}

// Recap implements Callback.
func (*Minimal) Recap([]event.HostRecap, *jinja.Dict) {}

// Result implements Callback.
func (m *Minimal) Result(r *Result) {
	if !m.oneLine {
		m.diffs(r)
	}
	if r.IsItem {
		return
	}
	state := strings.ToUpper(string(r.Outcome))
	if r.Outcome == event.OK {
		state = "SUCCESS"
	}
	if !m.oneLine {
		m.explain(r)
	}
	line, data := r.Host+" | "+state, r.shown(false)
	isCommand := (r.Module == "command" || r.Module == "shell" || r.Module == "raw") && !data.Has("ansible_job_id")
	switch {
	case r.Outcome == event.Skipped:
	case r.Outcome == event.Unreachable && m.oneLine:
		line += "!: " + text(data, "msg")
	case r.Outcome != event.Unreachable && isCommand:
		line += m.command(data)
	default:
		if r.Outcome == event.Failed || r.Outcome == event.Unreachable {
			line += "!"
		}
		line += " => " + m.data(r)
	}
	m.Print(r.colour(), line)
}

func text(d *jinja.Dict, key string) string {
	if v := d.Value(key); v != nil {
		return jinja.Str(v)
	}
	return ""
}

func (m *Minimal) command(data *jinja.Dict) string {
	code := " | rc=-1"
	if data.Has("rc") {
		code = " | rc=" + text(data, "rc")
	}
	if !m.oneLine {
		return code + " >>\n" + text(data, "stdout") + text(data, "stderr") + text(data, "msg")
	}
	escape := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace
	line := code + " | (stdout) " + escape(text(data, "stdout"))
	if stderr := text(data, "stderr"); stderr != "" {
		line += " (stderr) " + escape(stderr)
	}
	return line
}

func (m *Minimal) data(r *Result) string {
	if !m.oneLine {
		return m.dump(m.brief(r), true)
	}
	lines := strings.Split(toJSON(r.shown(false), true), "\n")
	for i := range lines {
		if !r.Loud {
			lines[i] = strings.TrimLeft(lines[i], " ")
		}
	}
	return strings.Join(lines, "")
}
