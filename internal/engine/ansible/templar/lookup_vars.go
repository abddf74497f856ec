package templar

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/pyre"
)

func lookupVars(l *lookup) []jinja.Value {
	return l.each(func(name string) jinja.Value {
		if v, ok := l.Variable(name); ok {
			return v
		}
		if fallback, ok := l.Named.Get("default"); ok && fallback != nil {
			return fallback
		}
		return jinja.Missing("No variable named '%s' was found.", name)
	})
}

func lookupVarNames(l *lookup) (results []jinja.Value) {
	for _, term := range l.terms {
		re, err := pyre.Compile(l.AsString(term), 0)
		l.Fail(err)
		if err != nil {
			return nil
		}
		for _, name := range l.Scope().Names() {
			m, err := re.Search(name)
			l.Fail(err)
			if m != nil {
				results = append(results, name)
			}
		}
	}
	return results
}

func lookupEnv(l *lookup) []jinja.Value {
	return l.each(func(term string) jinja.Value {
		name, _, _ := strings.Cut(strings.TrimSpace(term), " ")
		if text, ok := os.LookupEnv(name); ok {
			return text
		}
		if fallback, ok := l.Named.Get("default"); ok {
			return fallback
		}
		return ""
	})
}

func lookupConfig(l *lookup) (results []jinja.Value) {
	config := l.templar.env().Config
	if config == nil || l.Named.Has("plugin_type") {
		l.Fail(jinja.Refuse("This use of the config lookup"))
		return nil
	}
	for _, term := range l.terms {
		if v, ok := config(l.AsString(term)); ok {
			if l.flag("show_origin", false) {
				v = jinja.NewList(v, l.templar.Env.Origin(l.AsString(term)))
			}
			results = append(results, v)
			continue
		}
		missing := fmt.Errorf("Unable to find setting %s", jinja.Repr(term))
		switch warn := l.templar.env().Warn; l.text("on_missing", "error") {
		case "skip":
		case "warn":
			if warn != nil {
				warn(missing)
			}
		default:
			l.Fail(missing)
		}
	}
	return results
}

func lookupHostnames(l *lookup) []jinja.Value {
	hosts := l.templar.env().Hosts
	if hosts == nil {
		return nil
	}
	var patterns []string
	for _, term := range flattenOnce(l.terms) {
		patterns = append(patterns, l.AsString(term))
	}
	names, err := hosts(strings.Join(patterns, ","))
	l.Fail(err)
	return jinja.ListOf(names).Items
}

func lookupPipe(l *lookup) []jinja.Value {
	return l.each(func(script string) jinja.Value { return strings.TrimRightFunc(l.shell(script), unicode.IsSpace) })
}

func lookupLines(l *lookup) []jinja.Value {
	return flattenOnce(l.each(func(script string) jinja.Value { return jinja.ListOf(jinja.SplitLines(l.shell(script), false)) }))
}

// shell runs a command in the playbook's folder, and returns its output.
func (l *lookup) shell(script string) string {
	dirs := l.templar.searchPath()
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir = dirs[len(dirs)-1]

	var out boundedBuffer
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	if err := cmd.Run(); err != nil {
		l.Fail(fmt.Errorf("the command %s ended with %w", jinja.Repr(script), err))
	}
	l.Afford(1, out.text.Len())
	return out.text.String()
}

// boundedBuffer ends a command that prints without end.
type boundedBuffer struct{ text bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.text.Len() > maxFileSize {
		return 0, errors.New("too much output")
	}
	return b.text.Write(p)
}
