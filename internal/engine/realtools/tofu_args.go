package realtools

import (
	"path/filepath"
	"slices"

	"labctl/internal/protocol/tofuargs"
)

// commandLine is a tofu command line, with what reporting on it takes.
type commandLine struct {
	tofuargs.Line
	dir      string // absolute, after -chdir
	command  string
	options  map[string][]string
	planning []string // the options that shape a plan
}

func parseCommandLine(args []string) commandLine {
	shapePlan := []string{"exclude", "exclude-file", "refresh", "replace", "state", "target", "target-file", "var", "var-file"}
	line := commandLine{Line: tofuargs.Parse(args), options: map[string][]string{}}
	line.command = line.Command
	for _, option := range line.Options {
		line.options[option.Name] = append(line.options[option.Name], option.Value)
		if slices.Contains(shapePlan, option.Name) {
			line.planning = append(line.planning, "-"+option.Name+"="+option.Value)
		}
	}
	line.dir, _ = filepath.Abs(line.Value("chdir"))
	return line
}

func (l commandLine) value(name string) string { return l.Value(name) }

func (l commandLine) has(name string) bool { return l.Has(name) }

func (l commandLine) operand() string { return l.Operand() }

// path makes a name on the command line absolute.
func (l commandLine) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(l.dir, name)
}
