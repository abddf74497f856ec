package callback

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"labctl/internal/base/term"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/tool"
)

// screen is what the formats share.
type screen struct {
	out, errOut io.Writer
	logPath     string // empty for no log
	config      *config.Config
	colours     bool
	format      string // of results: json, yaml or debugFormat
	indent      int
	explained   map[string]bool
}

func newScreen(call tool.Call, cfg *config.Config) screen {
	colours := cfg.ForceColor || !cfg.NoColor && bool(term.For(call.Stdout))
	return screen{call.Stdout, call.Stderr, cfg.LogPath, cfg, colours, cfg.ResultFormat, min(max(cfg.ResultIndent, 0), maxIndent), map[string]bool{}}
}

func (s *screen) Print(colour Colour, text string) {
	_, _ = io.WriteString(s.out, s.paint(colour, text)+"\n")
	if s.logPath == "" {
		return
	}
	if err := appendLog(s.logPath, text); err != nil {
		s.logPath = ""
		_, _ = io.WriteString(s.errOut, diag.Format("WARNING", fmt.Errorf("Nothing is logged, as log_path cannot be written: %w.", err)))
	}
}

func appendLog(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s p=%d u=%s n=ansible INFO| %s\n",
		time.Now().Format("2006-01-02 15:04:05,000"), os.Getpid(), os.Getenv("USER"), strings.TrimPrefix(text, "\n"))
	return errors.Join(err, file.Close())
}

// explain shows why a task failed, once for each cause.
func (s *screen) explain(r *Result) {
	if r.Cause == nil || r.NoLog {
		return
	}
	if text := diag.Format("ERROR", r.Cause); !s.explained[text] {
		s.explained[text] = true
		s.Print(Error, term.Safe(strings.TrimRight(text, "\n"))+"\n")
	}
}

// brief is the printed part of a result, less what debug leaves out.
func (s *screen) brief(r *Result) *jinja.Dict {
	d := r.shown(s.config.Verbosity > 2)
	if s.config.Version.Has(version.RedactsVault) && r.Module == "include_vars" {
		d, _ = jinja.MapLeaves(d, redact).(*jinja.Dict)
	}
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

func redact(leaf jinja.Value) jinja.Value {
	if _, isVault := leaf.(*jinja.Vault); isVault {
		return "<redacted>"
	}
	return leaf
}

// debugFormat is that of ansible.posix.debug, which prints messages and output below the JSON, as they are.
const debugFormat = "debug"

func debugDump(d *jinja.Dict) string {
	var sections strings.Builder
	for _, key := range []string{"stdout", "stderr", "msg", "module_stdout", "module_stderr"} {
		if jinja.Truthy(d.Value(key)) {
			fmt.Fprintf(&sections, "\n\n%s:\n\n%s\n", strings.ToUpper(key), jinja.Str(d.Value(key)))
		}
		d.Delete(key)
		d.Delete(key + "_lines")
	}
	return toJSON(d, true) + sections.String()
}

// dump writes a result in the format of the settings. They may overrule whether it is indented.
func (s *screen) dump(d *jinja.Dict, indented bool) string {
	setting, _ := s.config.Lookup("pretty_results")
	indent := strings.Repeat(" ", s.indent)
	switch {
	case s.format == debugFormat:
		return debugDump(d)
	case s.format == "yaml":
		text := strings.TrimSuffix(yaml.Dump(d, yaml.DumpOptions{Indent: len(indent), Readable: setting != false}), "\n")
		return strings.ReplaceAll("\n"+text, "\n", "\n"+indent)
	case setting == false || setting == nil && !indented && s.config.Verbosity <= 2:
		return toJSON(d, false)
	}
	return jinja.ToJSON(d, jinja.JSONOptions{SortKeys: true, Unicode: true, Indent: indent})
}

const maxIndent = 64

func toJSON(v jinja.Value, indented bool) string {
	options := jinja.JSONOptions{SortKeys: true, Unicode: true}
	if indented {
		options.Indent = "    "
	}
	return jinja.ToJSON(v, options)
}
