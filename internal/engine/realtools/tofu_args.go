package realtools

import (
	"path/filepath"
	"slices"

	"labctl/internal/protocol/tofuargs"
)

// commandLine is a tofu command line, with what reporting on it takes.
type commandLine struct {
	tofuargs.Line
	dir      string   // absolute, after -chdir
	planning []string // the options that shape a plan
}

func parseCommandLine(args []string) commandLine {
	shapePlan := []string{"exclude", "exclude-file", "refresh", "replace", "state", "target", "target-file", "var", "var-file"}
	line := commandLine{Line: tofuargs.Parse(args)}
	for _, option := range line.Options {
		if slices.Contains(shapePlan, option.Name) {
			line.planning = append(line.planning, "-"+option.Name+"="+option.Value)
		}
	}
	line.dir, _ = filepath.Abs(line.Value("chdir"))
	return line
}

// path makes a name on the command line absolute.
func (l commandLine) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(l.dir, name)
}
