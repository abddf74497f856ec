package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// iniReader adds an INI source to the graph line by line, so what precedes a faulty line stays.
type iniReader struct {
	*graph
	at      event.Position
	current *group
	kind    string     // of the section: hosts, vars or children
	awaited []*awaited // in the order in which they were named
}

// awaited is a group that was named before any section defined it.
type awaited struct {
	name    string
	at      event.Position
	parents []*group // none if it was named by [name:vars]
}

func (g *graph) readINI(path, text string) error {
	r := &iniReader{graph: g, at: event.Position{File: path}, current: g.groups[Ungrouped], kind: "hosts"}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return diag.Errorf(r.at, "The file is UTF-16 text.").WithCure("Save it as UTF-8.")
	}
	if strings.HasPrefix(text, "\ufeff") {
		g.options.Report.Warnf("%s starts with a byte order mark, which Ansible takes as part of the first line. Save it as UTF-8 without a BOM.", path)
	}
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	for line := range strings.Lines(text) {
		r.at.Line++
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if err := r.line(line); err != nil {
			return diag.At(r.at, err)
		}
	}
	if len(r.awaited) == 0 {
		return nil
	}
	first := r.awaited[0]
	hint := suggest.Hint(first.name, g.GroupNames())
	if len(first.parents) == 0 {
		return diag.Errorf(first.at, "Section [%s:vars] not valid for undefined group %q.%s", first.name, first.name, hint).
			WithCure("Define the group with [%s] or [%[1]s:children], in this file or in a source that is read before it.", first.name)
	}
	return diag.Errorf(first.at, "Section [%s:children] includes undefined group %q.%s", first.parents[0].name, first.name, hint).
		WithCure("A :children section lists groups, not hosts. Each needs its own [section], in this file or in a source that is read before it.")
}

func (r *iniReader) line(line string) error {
	if !utf8.ValidString(line) {
		return diag.Errorf(r.at, "This line is not UTF-8 text.").WithCure("Save the file as UTF-8.")
	}
	if name, kind, ok := sectionHeading(line); ok {
		return r.section(r.safeName(name), kind)
	}
	if line[0] == '[' && strings.HasSuffix(line, "]") {
		return diag.Errorf(r.at, "Invalid section entry: %s.", line).WithCure("A heading is [name], [name:vars] or [name:children], with no spaces.")
	}
	switch r.kind {
	case "vars":
		key, value, ok := strings.Cut(line, "=")
		if !ok {
			return diag.Errorf(r.at, "Expected key=value, got: %s", line).WithCure("In an INI file a variable is written name=value, not name: value.")
		}
		value = strings.TrimSpace(value)
		e := r.entry(strings.TrimSpace(key), value)
		if e.Value == value && (strings.Contains(value, " # ") || strings.Contains(value, " ; ")) {
			r.options.Report.Warn(diag.Errorf(r.at, "What looks like a comment is part of the value of %s.", e.Key).
				WithCure("Put a comment on a line of its own, or quote the value."))
		}
		return r.setGroupVar(r.current, e)
	case "children":
		return r.child(line)
	}
	return r.hostLine(line)
}

func (r *iniReader) entry(key, value string) jinja.Entry {
	at := r.at
	return jinja.Entry{Key: key, Value: literalOrText(value, at), KeyPos: at, ValuePos: at}
}

func endsName(r rune) bool { return r == ':' || r == ']' || unicode.IsSpace(r) }

func onlyComment(rest string) bool {
	rest = strings.TrimSpace(rest)
	return rest == "" || rest[0] == '#'
}

func sectionHeading(line string) (name, kind string, ok bool) {
	inner, rest, closed := strings.Cut(line[1:], "]")
	if line[0] != '[' || !closed || !onlyComment(rest) {
		return "", "", false
	}
	name, kind, hasKind := strings.Cut(inner, ":")
	if !hasKind {
		kind = "hosts"
	}
	return name, kind, name != "" && !strings.ContainsFunc(name, endsName) &&
		kind != "" && !strings.ContainsFunc(kind, func(r rune) bool { return !isWord(r) })
}

func (r *iniReader) awaiting(name string) *awaited {
	if i := slices.IndexFunc(r.awaited, func(a *awaited) bool { return a.name == name }); i >= 0 {
		return r.awaited[i]
	}
	return nil
}

func (r *iniReader) section(name, kind string) error {
	if kinds := []string{"hosts", "vars", "children"}; !slices.Contains(kinds, kind) {
		return diag.Errorf(r.at, "Section [%s:%s] has unknown type: %[2]s.%s", name, kind, suggest.Hint(kind, kinds)).
			WithCure("A heading is [name], [name:vars] or [name:children].")
	}
	if kind == "vars" && r.groups[name] == nil && r.awaiting(name) == nil {
		r.awaited = append(r.awaited, &awaited{name: name, at: r.at})
	}
	r.current, r.kind = r.addGroup(name), kind
	defined := r.awaiting(name)
	if defined == nil || kind == "vars" {
		return nil
	}
	r.awaited = slices.DeleteFunc(r.awaited, func(a *awaited) bool { return a == defined })
	for _, parent := range defined.parents {
		if err := r.nest(parent, r.current); err != nil {
			return err
		}
	}
	return nil
}

func (r *iniReader) child(line string) error {
	name := line
	if end := strings.IndexFunc(line, endsName); end >= 0 {
		name = line[:end]
		if end == 0 || !onlyComment(line[end:]) {
			return diag.Errorf(r.at, "Expected group name, got: %s", line).WithCure("A :children section lists one group's name on each line.")
		}
	}
	if known := r.groups[name]; known != nil {
		return r.nest(r.current, known)
	}
	if r.awaiting(name) == nil {
		r.awaited = append(r.awaited, &awaited{name: name, at: r.at})
	}
	pending := r.awaiting(name)
	pending.parents = append(pending.parents, r.current)
	return nil
}

func (r *iniReader) hostLine(line string) error {
	words, err := shellWords(line)
	if err != nil || len(words) == 0 {
		return err
	}
	if _, _, isAddress := hostpattern.ParseAddress(words[0], true); words[0] == "---" || strings.HasSuffix(words[0], ":") && !isAddress {
		return diag.Errorf(r.at, "%q is no host name.", words[0]).WithCure("This looks like YAML. A YAML inventory's name must end in .yml or .yaml, or have no ending.")
	}
	vars := make([]jinja.Entry, len(words)-1)
	for i, word := range words[1:] {
		key, value, ok := strings.Cut(word, "=")
		if !ok {
			return diag.Errorf(r.at, "Expected key=value host variable assignment, got: %s", word).
				WithCure("Write one host on a line, then name=value with no spaces around the =. Quote a value that holds spaces.")
		}
		vars[i] = r.entry(key, value)
	}
	return r.populate(r.current, words[0], vars, r.at)
}

func shellWords(line string) ([]string, error) {
	words, err := python.SplitCommented(line)
	switch {
	case errors.Is(err, python.ErrOpenEscape):
		return nil, errors.New("The line ends in a backslash, but an INI inventory has no continuation lines.")
	case err != nil:
		return nil, fmt.Errorf("%w: a quote on this line is never closed.", err)
	}
	return words, nil
}
