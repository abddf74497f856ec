package facts

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// localFacts reads each *.fact file, or the output of one that is executable, as JSON or else INI.
func localFacts(t *kit.Task, facts kit.Result) {
	local := kit.Result{}
	for _, path := range kit.Glob(t.Str("fact_path"), "*.fact") {
		name, text := strings.TrimSuffix(filepath.Base(path), ".fact"), read(path)
		problem := ""
		if info, _ := kit.Stat(path); info.Mode&0o100 != 0 {
			out, err := t.Start(kit.Process{Argv: []string{path}})
			if text = out.Stdout; err != nil {
				problem = "Could not execute fact script (" + path + "): " + kit.Describe(err)
			} else if out.Code != 0 {
				problem = "Failure executing fact script (" + path + "), err: " + out.Stderr
			}
		}
		if sections, ok := parseINI(text); problem == "" && json.Valid([]byte(text)) {
			local[name] = json.RawMessage(text)
		} else if problem == "" && ok {
			local[name] = sections
		} else {
			if problem == "" {
				problem = "error loading facts as JSON or ini - please check content: " + path
			}
			local[name] = problem
			t.Warn("%s", problem)
		}
	}
	facts["local"] = local
}

func parseINI(text string) (map[string]map[string]string, bool) {
	sections := map[string]map[string]string{}
	var section map[string]string
	key := ""
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		separator := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && (raw[0] == ' ' || raw[0] == '\t'):
			section[key] += "\n" + line
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			section, key = map[string]string{}, ""
			sections[line[1:len(line)-1]] = section
		case section == nil || separator < 1:
			return nil, false
		default:
			key = strings.ToLower(strings.TrimSpace(line[:separator]))
			section[key] = strings.TrimSpace(line[separator+1:])
		}
	}
	return sections, true
}
