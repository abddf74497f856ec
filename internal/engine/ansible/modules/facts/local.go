package facts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// localFacts reads each *.fact file. As in Ansible, the fact of a file that is of no use is a message.
func localFacts(t *kit.Task, facts kit.Result) {
	local := kit.Result{}
	for _, path := range python.Glob(t.Str("fact_path"), "*.fact") {
		fact, err := readFact(t, path)
		if err != nil {
			fact = err.Error()
			t.Warn("%s", err)
		}
		local[strings.TrimSuffix(filepath.Base(path), ".fact")] = fact
	}
	facts["local"] = local
}

// readFact reads a file, or the output of one that is executable, as JSON or else INI.
func readFact(t *kit.Task, path string) (any, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("Could not stat fact (%s): %s", path, kit.Describe(err))
	}
	text := read(path)
	if info.Mode()&0o100 != 0 {
		out, err := t.Start(kit.Process{Argv: []string{path}})
		if err != nil {
			return nil, fmt.Errorf("Could not execute fact script (%s): %s", path, kit.Describe(err))
		}
		if out.Code != 0 {
			return nil, fmt.Errorf("Failure executing fact script (%s), err: %s", path, out.Stderr)
		}
		text = out.Stdout
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text), nil
	}
	file, err := python.ParseINI(text, python.INIDialect{})
	if err != nil {
		return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", path)
	}
	sections := map[string]map[string]string{}
	for _, section := range file.Sections {
		sections[section.Name] = map[string]string{}
		options, _ := file.Options(section.Name)
		for _, option := range options {
			sections[section.Name][option.Key], err = file.Interpolate(option.Value, options)
			if err != nil {
				return nil, fmt.Errorf("error loading facts as ini - please check content: %s (%w)", path, err)
			}
		}
	}
	return sections, nil
}
