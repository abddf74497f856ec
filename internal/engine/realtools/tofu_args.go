package realtools

import (
	"path/filepath"
	"slices"
	"strings"
)

// commandLine is as much of a tofu command line as reporting on it takes.
type commandLine struct {
	dir      string // absolute, after -chdir
	command  string
	options  map[string][]string
	operands []string
	planning []string // the options that shape a plan, as typed
}

func parseCommandLine(args []string) commandLine {
	shapePlan := []string{"exclude", "exclude-file", "replace", "state", "target", "target-file", "var", "var-file"}
	line := commandLine{options: map[string][]string{}}
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			if line.command == "" {
				line.command = args[i]
			} else {
				line.operands = append(line.operands, args[i])
			}
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		valued := slices.Contains(shapePlan, name) || slices.Contains([]string{"backup", "lock-timeout", "out", "parallelism", "state-out"}, name)
		if !joined && valued && i+1 < len(args) {
			i++
			value = args[i]
		} else if !joined {
			value = "true"
		}
		line.options[name] = append(line.options[name], value)
		if slices.Contains(shapePlan, name) || name == "refresh" {
			line.planning = append(line.planning, "-"+name+"="+value)
		}
	}
	line.dir, _ = filepath.Abs(line.value("chdir"))
	return line
}

func (l commandLine) value(name string) string {
	if values := l.options[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (l commandLine) has(name string) bool { return l.value(name) == "true" }

func (l commandLine) operand() string { return append(l.operands, "")[0] }

// path makes a name on the command line absolute.
func (l commandLine) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(l.dir, name)
}
