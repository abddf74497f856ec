package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// entry is one key of ansible.cfg.
type entry struct {
	value string
	at    event.Position
}

// readFile gives the keys of a file by "section.key".
func readFile(path string) (map[string]entry, error) {
	if ext := filepath.Ext(path); ext != ".cfg" && ext != ".ini" {
		return nil, badFile(event.Position{File: path}, "A configuration file's name must end in .cfg or .ini.", "Rename it.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(event.Position{}, "The configuration file cannot be read: %w.", err).WithExit(diag.ExitOptions)
	}
	return parse(path, string(data))
}

func badFile(at event.Position, message, cure string) error {
	return diag.Errorf(at, "%s", message).WithCure("%s", cure).WithExit(diag.ExitOptions)
}

// parse reads the dialect of Python's configparser: keys in any case, = or :, indented continuation lines.
func parse(path, text string) (map[string]entry, error) {
	if strings.HasPrefix(text, "\ufeff") {
		return nil, badFile(event.Position{File: path, Line: 1}, "The configuration file starts with a byte order mark, which Ansible cannot read.", "Save it as UTF-8 without a BOM.")
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, badFile(event.Position{File: path}, "The configuration file is UTF-16 text.", "Save it as UTF-8.")
	}
	if strings.Contains(strings.TrimSpace(text), "\r") && !strings.Contains(text, "\n") {
		return nil, badFile(event.Position{File: path}, "The lines of the configuration file end in a bare CR, so Ansible would find no setting in it.", "Save it with LF line endings.")
	}
	file, err := python.ParseINI(text, python.INIDialect{InlineComments: true})
	if fault, ok := errors.AsType[*python.INIError](err); ok {
		return nil, explainFault(path, fault)
	}
	entries := map[string]entry{}
	for _, section := range file.Sections {
		options, _ := file.Options(section.Name)
		for _, option := range options {
			entries[section.Name+"."+option.Key] = entry{option.Value, event.Position{File: path, Line: option.Line}}
		}
	}
	return entries, nil
}

func explainFault(path string, fault *python.INIError) error {
	at := event.Position{File: path, Line: fault.Line}
	switch fault.Fault {
	case python.DuplicateSection:
		return badFile(at, "The section ["+fault.Section+"] appears twice.", "Put all its keys under one heading.")
	case python.NoSectionHeader:
		return badFile(at, "This line stands before any section.", "Start the file with [defaults].")
	case python.DuplicateOption:
		return badFile(at, "The key "+fault.Key+" appears twice in ["+fault.Section+"].", "Keep one of them.")
	}
	return badFile(at, "This line is neither a [section] nor a setting.", "Write it as: key = value")
}
