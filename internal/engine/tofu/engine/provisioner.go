package engine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
)

func provisionersFor(all []config.Provisioner, destroy bool) []config.Provisioner {
	return slices.DeleteFunc(slices.Clone(all), func(p config.Provisioner) bool { return p.OnDestroy != destroy })
}

// command is the settings of one local-exec.
type command struct {
	argv, env []string
	dir       string
	quiet     bool
	secret    string // "sensitive" or "ephemeral" if a setting is, and then no output is shown
}

// command evaluates a provisioner block. What is null or unknown is left out.
func (s scope) command(p config.Provisioner) (c command, ok bool) {
	s.late, ok = true, true
	setting := func(name string, t cty.Type) (cty.Value, bool) {
		argument := p.Arguments[name]
		if argument == nil {
			return cty.NilVal, false
		}
		value, valid := s.eval(argument.Expr)
		value, marked := value.UnmarkDeep()
		value, err := convert.Convert(value, t)
		if err != nil {
			valid = s.fail(argument.Expr.Range(), "Incorrect attribute value type", "%s does not fit: %v.", name, err)
		}
		ok = ok && valid
		if marked.Has(marks.Sensitive) {
			c.secret = "sensitive"
		}
		if marked.Has(marks.Ephemeral) && c.secret == "" {
			c.secret = "ephemeral"
		}
		return value, valid && value.IsWhollyKnown() && !value.IsNull()
	}
	c.argv = []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		c.argv = []string{"cmd", "/C"}
	}
	if interpreter, set := setting("interpreter", cty.List(cty.String)); set && interpreter.LengthInt() > 0 {
		c.argv = nil
		for _, word := range interpreter.Elements() {
			if !word.IsNull() {
				c.argv = append(c.argv, word.AsString())
			}
		}
	}
	if text, set := setting("command", cty.String); set && text.AsString() != "" {
		c.argv = append(c.argv, text.AsString())
	} else if ok && s.phase == applying {
		ok = s.fail(p.Range, "Invalid local-exec provisioner command", "The command is empty.")
	}
	if environment, set := setting("environment", cty.Map(cty.String)); set {
		for name, value := range environment.Elements() {
			if !value.IsNull() {
				c.env = append(c.env, name.AsString()+"="+value.AsString())
			}
		}
	}
	if dir, set := setting("working_dir", cty.String); set {
		c.dir = dir.AsString()
	}
	for name, t := range map[string]cty.Type{"inline": cty.List(cty.String), "scripts": cty.List(cty.String), "script": cty.String, "source": cty.String, "content": cty.String, "destination": cty.String} {
		setting(name, t) // those of the other provisioners are only checked
	}
	quiet, set := setting("quiet", cty.Bool)
	c.quiet = set && quiet.True()
	for _, argument := range config.Sorted(p.Connection) {
		value, valid := s.eval(argument.Expr)
		if _, err := convert.Convert(value, config.ConnectionType(argument.Name)); err != nil {
			valid = s.fail(argument.Expr.Range(), "Incorrect attribute value type", "%s does not fit: %v.", argument.Name, err)
		}
		ok = ok && valid
	}
	return c, ok
}

// refuseRemote finds the provisioners that a plan would run and the engine lacks, before anything is made.
func (e *Engine) refuseRemote(plan *plans.Plan) (diags hcl.Diagnostics) {
	for _, change := range plan.Changes {
		var provisioners []config.Provisioner
		if r := e.Root.Resource(change.Addr); r != nil {
			provisioners = r.Provisioners
		} else if removal := e.removalOf(change.Addr); removal != nil {
			provisioners = removal.Provisioners
		}
		for _, p := range provisioners {
			runs := change.Action == plans.Replace || change.Action == plans.Create && !p.OnDestroy || change.Action == plans.Delete && p.OnDestroy
			if runs && p.Kind != "local-exec" {
				diags = append(diags, diag.Unsupported(&p.Range, "the "+p.Kind+" provisioner", "Nothing has been changed. Use local-exec, or configure the machine with Ansible afterwards.")...)
			}
		}
	}
	return diags
}

const maxOutputInError = 8 << 10

// provision runs provisioners in order, until one fails that may not.
func (s scope) provision(addr addrs.Instance, self cty.Value, provisioners []config.Provisioner) bool {
	s.self = self
	for _, p := range provisioners {
		c, ok := s.command(p)
		if !ok {
			return false
		}
		s.Busy.Store(nil)
		s.Report(Progress{Step: Provisioning, Addr: addr})
		var printed []byte // the end of the output, for the error
		output := &lineWriter{line: func(line string) {
			if c.secret != "" {
				line = "(output suppressed due to " + c.secret + " value in config)"
			}
			printed = append(printed[max(0, len(printed)-maxOutputInError):], line+"\n"...)
			s.Report(Progress{Step: ProvisionerOutput, Addr: addr, Line: line})
		}}
		if c.quiet {
			output.line("local-exec: Executing: Suppressed by quiet=true")
		} else {
			output.line(fmt.Sprintf("Executing: %q", c.argv))
		}
		printed = nil
		process := exec.CommandContext(s.ctx, c.argv[0], c.argv[1:]...)
		process.Dir, process.Env, process.Stdout, process.Stderr = c.dir, append(os.Environ(), c.env...), output, output
		process.WaitDelay = time.Second // for a child left in the background with the output still open
		err := process.Run()
		output.flush()
		failed := err != nil && !errors.Is(err, exec.ErrWaitDelay)
		s.Report(Progress{Step: Provisioning, Addr: addr, Done: true, Failed: failed})
		if failed && !p.ContinueOnFailure {
			shown := c.argv[len(c.argv)-1]
			if c.secret != "" {
				shown = "(" + c.secret + " value)"
			}
			return s.add(diag.With(addr.String(), diag.Error(&p.Range, "local-exec provisioner error", "Error running command '%s': %v. Output: %s", shown, err, bytes.ToValidUTF8(printed, nil))))
		}
	}
	return true
}

// lineWriter passes on each line that is not blank.
type lineWriter struct {
	line    func(string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		w.pending = append(w.pending, part...)
		if part[len(part)-1] == '\n' || len(w.pending) > 1<<16 {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	for line := range strings.SplitSeq(string(w.pending), "\r") {
		line = strings.TrimRight(line, " \t\n")
		if line != "" {
			w.line(line)
		}
	}
	w.pending = w.pending[:0]
}
