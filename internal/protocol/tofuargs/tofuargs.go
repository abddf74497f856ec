// Package tofuargs reads a command line of tofu or terraform, for the engine and for all who watch one.
package tofuargs

import (
	"slices"
	"strings"
)

// Option is one flag. One that stands alone has the value "true".
type Option struct {
	Name, Value string
	Text        string // the flag's word, as typed
}

// Line is a command line, without the program's name.
type Line struct {
	Global   []Option // those before the command, such as -chdir
	Command  string   // one word: for "state mv", mv is the first operand
	At       int      // the command's place among the arguments; their number if there is none
	Options  []Option
	Operands []string
}

// Parse reads the arguments. It rejects nothing: which flags a command has is for the tool to say.
func Parse(args []string) Line {
	line := Line{At: len(args)}
	for i := 0; i < len(args); i++ {
		word, afterCommand := args[i], i > line.At
		if !strings.HasPrefix(word, "-") || word == "-" {
			if afterCommand {
				line.Operands = append(line.Operands, word)
			} else {
				line.Command, line.At = word, i
			}
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		switch {
		case joined:
		case afterCommand && TakesValue(line.Command, name) && i+1 < len(args):
			i++
			value = args[i]
		default:
			value = "true"
		}
		if afterCommand {
			line.Options = append(line.Options, Option{name, value, word})
		} else {
			line.Global = append(line.Global, Option{name, value, word})
		}
	}
	return line
}

// TakesValue reports whether a flag of a command takes the next word as its value, when it has no equals sign.
func TakesValue(command, flag string) bool {
	switch flag {
	case "state":
		return command != "show"
	case "plan":
		return command != "console"
	case "backend-config", "backup", "backup-out", "exclude", "exclude-file", "filter", "from-module", "generate-config-out", "id",
		"lock-timeout", "lockfile", "out", "parallelism", "platform", "plugin-dir", "replace", "state-out", "target", "target-file",
		"test-directory", "type", "var", "var-file":
		return true
	}
	return false
}

// Values returns each value given for a flag, before the command or after it.
func (l Line) Values(name string) (values []string) {
	for _, option := range slices.Concat(l.Global, l.Options) {
		if option.Name == name {
			values = append(values, option.Value)
		}
	}
	return values
}

// Value returns the last value given for a flag, or "".
func (l Line) Value(name string) string {
	if values := l.Values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Has reports whether a switch is on.
func (l Line) Has(name string) bool { return l.Value(name) == "true" }

// Operand returns the first operand, or "".
func (l Line) Operand() string {
	if len(l.Operands) == 0 {
		return ""
	}
	return l.Operands[0]
}

// AsksApproval reports whether the command would wait for a "yes" that the line says nothing about.
func (l Line) AsksApproval() bool {
	return (l.Command == "apply" || l.Command == "destroy") && len(l.Operands) == 0 &&
		l.Values("auto-approve") == nil && !l.Has("help") && !l.Has("h")
}
