// Package cmdline parses the command lines of the Ansible commands, and starts what they share.
package cmdline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// ErrDone says that --help or --version has been answered and nothing is left to do.
var ErrDone = errors.New("done")

// Finish ends a command: it shows err, if that is a fault, and gives the exit status.
func Finish(report *diag.Reporter, err error) int {
	if errors.Is(err, ErrDone) {
		return 0
	}
	return report.Fail(err)
}

// Parser reads options as Python's argparse does: anywhere among the arguments, short ones bundled,
// long ones by any prefix that fits only one. Each names argument is the spellings of one option, as in "-C --check".
type Parser struct {
	call         tool.Call
	usage, about string
	options      []*option
}

type option struct {
	names       []string
	placeholder string // empty if it takes no value
	help        string // empty to leave it out of --help
	set         func(value string) error
	given       bool
}

func (o *option) take(value string) error {
	o.given = true
	return o.set(value)
}

// NewParser parses call.Args. usage is what follows the command's name in --help, and about says what it does.
func NewParser(call tool.Call, usage, about string) *Parser {
	p := &Parser{call: call, usage: usage, about: about}
	p.Func("-h --help", "", "show this help", func(string) error {
		p.printHelp()
		return ErrDone
	})
	return p
}

// Func adds an option that calls set each time it is given. It takes a value unless placeholder is empty.
func (p *Parser) Func(names, placeholder, help string, set func(value string) error) {
	p.options = append(p.options, &option{names: strings.Fields(names), placeholder: placeholder, help: help, set: set})
}

// Bool adds a switch.
func (p *Parser) Bool(to *bool, names, help string) {
	p.Func(names, "", help, func(string) error { *to = true; return nil })
}

// String adds an option whose last value counts.
func (p *Parser) String(to *string, names, placeholder, help string) {
	p.Func(names, placeholder, help, func(value string) error { *to = value; return nil })
}

// Strings adds an option that may be repeated.
func (p *Parser) Strings(to *[]string, names, placeholder, help string) {
	p.Func(names, placeholder, help, func(value string) error { *to = append(*to, value); return nil })
}

// Int adds an option whose value is a whole number.
func (p *Parser) Int(to *int, names, placeholder, help string) {
	p.Func(names, placeholder, help, func(value string) (err error) {
		*to, err = p.number(names, value)
		return err
	})
}

func (p *Parser) number(names, value string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil {
		return 0, p.Errorf("The option %s needs a whole number, not %q.", strings.ReplaceAll(names, " ", "/"), value)
	}
	return n, nil
}

// Refuse adds an option that Ansible has and the engine lacks.
func (p *Parser) Refuse(names, placeholder string) {
	p.Func(names, placeholder, "", func(string) error {
		return diag.Unsupportedf(event.Position{}, "The option %s", strings.ReplaceAll(names, " ", "/"))
	})
}

// Errorf makes the error of a command line that does not parse, which exits with 2.
func (p *Parser) Errorf(format string, args ...any) *diag.Error {
	return diag.Errorf(event.Position{}, format, args...).
		WithCure("Usage: %s %s (%[1]s --help lists the options)", p.call.Name, p.usage).WithExit(diag.ExitFailed)
}

// Parse acts on the options and returns the other arguments.
func (p *Parser) Parse() ([]string, error) {
	var plain []string
	for rest := p.call.Args; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		var err error
		switch {
		case arg == "--":
			return append(plain, rest...), nil
		case !p.isOption(arg):
			plain = append(plain, arg)
		case strings.HasPrefix(arg, "--"):
			rest, err = p.long(arg, rest)
		default:
			rest, err = p.short(arg, rest)
		}
		if err != nil {
			return nil, err
		}
	}
	return plain, nil
}

// CheckAction fails if an option was given that belongs to other actions of the command.
// owners maps such options, each by one of its names, to their actions.
func (p *Parser) CheckAction(action string, owners map[string][]string) error {
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		if o := p.named(name); o.given && !slices.Contains(owners[name], action) {
			return p.Errorf("%s takes no %s, which is for %s.", action, strings.Join(o.names[:min(2, len(o.names))], "/"), strings.Join(owners[name], ", "))
		}
	}
	return nil
}

// isOption is false for "-", a negative number, and text with a space that no option starts.
func (p *Parser) isOption(arg string) bool {
	if len(arg) < 2 || arg[0] != '-' || arg[1] >= '0' && arg[1] <= '9' {
		return false
	}
	name, _, _ := strings.Cut(arg, "=")
	return !strings.Contains(name, " ") || p.named(arg[:2]) != nil
}

func (p *Parser) named(name string) *option {
	for _, o := range p.options {
		if slices.Contains(o.names, name) {
			return o
		}
	}
	return nil
}

func (p *Parser) long(arg string, rest []string) ([]string, error) {
	name, value, joined := strings.Cut(arg, "=")
	o := p.named(name)
	if o == nil {
		var all, fitting []string
		for _, candidate := range p.options {
			all = append(all, candidate.names...)
		}
		for _, spelling := range all {
			if strings.HasPrefix(spelling, name) {
				fitting = append(fitting, spelling)
			}
		}
		if len(fitting) == 0 {
			return nil, p.Errorf("%s", strings.TrimSpace(fmt.Sprintf("There is no option %s. %s", name, strings.TrimSpace(suggest.Hint(name, all)))))
		}
		if len(fitting) > 1 {
			return nil, p.Errorf("The option %s could mean %s.", name, strings.Join(fitting, " or "))
		}
		o = p.named(fitting[0])
	}
	switch {
	case joined && o.placeholder == "":
		return nil, p.Errorf("The option %s takes no value.", name)
	case joined || o.placeholder == "":
		return rest, o.take(value)
	}
	return p.takeNext(o, name, rest)
}

func (p *Parser) short(arg string, rest []string) ([]string, error) {
	for i, letter := range arg[1:] {
		name := "-" + string(letter)
		o := p.named(name)
		if o == nil {
			return nil, p.Errorf("There is no option %s.", name)
		}
		if o.placeholder != "" {
			if value := arg[i+2:]; value != "" {
				return rest, o.take(strings.TrimPrefix(value, "="))
			}
			return p.takeNext(o, name, rest)
		}
		if err := o.take(""); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func (p *Parser) takeNext(o *option, name string, rest []string) ([]string, error) {
	if len(rest) == 0 || p.isOption(rest[0]) {
		return nil, p.Errorf("The option %s needs a value: %[1]s %s.", name, o.placeholder)
	}
	return rest[1:], o.take(rest[0])
}

func (p *Parser) printHelp() {
	fmt.Fprintf(p.call.Stdout, "usage: %s %s\n\n%s\n\noptions:\n", p.call.Name, p.usage, p.about)
	for _, o := range p.options {
		if o.help != "" {
			spelling := strings.Join(o.names[:min(2, len(o.names))], ", ") + " " + o.placeholder
			fmt.Fprintf(p.call.Stdout, "  %-34s %s\n", spelling, o.help)
		}
	}
}
