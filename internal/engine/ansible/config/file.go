package config

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"labctl/internal/engine/ansible/diag"
)

// entry is one key of ansible.cfg.
type entry struct {
	value string
	at    diag.Pos
}

// readFile gives the keys of a file by "section.key".
func readFile(path string) (map[string]entry, error) {
	if ext := filepath.Ext(path); ext != ".cfg" && ext != ".ini" {
		return nil, badFile(diag.Pos{File: path}, "A configuration file's name must end in .cfg or .ini.", "Rename it.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "The configuration file cannot be read: %w.", err).WithExit(diag.ExitOptions)
	}
	return parse(path, string(data))
}

func badFile(at diag.Pos, message, cure string) error {
	return diag.Errorf(at, "%s", message).WithCure("%s", cure).WithExit(diag.ExitOptions)
}

// parse reads the dialect of Python's configparser: keys in any case, = or :, indented continuation lines.
func parse(path, text string) (map[string]entry, error) {
	if strings.HasPrefix(text, "\ufeff") {
		return nil, badFile(diag.Pos{File: path, Line: 1}, "The configuration file starts with a byte order mark, which Ansible cannot read.", "Save it as UTF-8 without a BOM.")
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, badFile(diag.Pos{File: path}, "The configuration file is UTF-16 text.", "Save it as UTF-8.")
	}
	if strings.Contains(strings.TrimSpace(text), "\r") && !strings.Contains(text, "\n") {
		return nil, badFile(diag.Pos{File: path}, "The lines of the configuration file end in a bare CR, so Ansible would find no setting in it.", "Save it with LF line endings.")
	}
	entries, sections := map[string]entry{}, map[string]bool{}
	var section, last string
	var lastIndent int
	for i, raw := range strings.Split(text, "\n") {
		at := diag.Pos{File: path, Line: i + 1}
		line := strings.TrimSpace(dropComment(raw))
		if line == "" || line[0] == '#' {
			continue
		}
		indent := utf8.RuneCountInString(raw) - utf8.RuneCountInString(strings.TrimLeftFunc(raw, unicode.IsSpace))
		if last != "" && indent > lastIndent {
			entries[last] = entry{entries[last].value + "\n" + line, entries[last].at}
			continue
		}
		lastIndent = indent
		if end := strings.LastIndexByte(line, ']'); line[0] == '[' && end > 1 {
			section, last = line[1:end], ""
			if sections[section] {
				return nil, badFile(at, "The section ["+section+"] appears twice.", "Put all its keys under one heading.")
			}
			sections[section] = true
			continue
		}
		if section == "" {
			return nil, badFile(at, "This line stands before any section.", "Start the file with [defaults].")
		}
		cut := strings.IndexAny(line, "=:")
		if cut <= 0 {
			return nil, badFile(at, "This line is neither a [section] nor a setting.", "Write it as: key = value")
		}
		key := strings.ToLower(strings.TrimSpace(line[:cut]))
		last = section + "." + key
		if _, twice := entries[last]; twice {
			return nil, badFile(at, "The key "+key+" appears twice in ["+section+"].", "Keep one of them.")
		}
		entries[last] = entry{strings.TrimSpace(line[cut+1:]), at}
	}
	return entries, nil
}

// dropComment cuts a line at a semicolon that starts it or follows a space. A # does so only at the start.
func dropComment(line string) string {
	for i := range len(line) {
		if line[i] == ';' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			return line[:i]
		}
	}
	return line
}

func unquote(text string) string {
	if n := len(text); n > 1 && (text[0] == '"' || text[0] == '\'') && text[n-1] == text[0] && text[n-2] != '\\' {
		return text[1 : n-1]
	}
	return text
}
