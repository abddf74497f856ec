package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/mattn/go-shellwords"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/diag"
)

const withoutEffect = "accepted, and without effect here"

// ignore accepts switches that make no difference to this engine.
func (s *session) ignore(names ...string) {
	for _, name := range names {
		s.flags.Bool(name, false, withoutEffect)
	}
}

func (s *session) parallelismFlag() { s.flags.Int("parallelism", 0, withoutEffect) }

// parse reads the flags, and checks the number of operands (most < 0 means any). If it returns false, the command ends with s.status.
func (s *session) parse(least, most int) bool {
	s.flags.SetOutput(io.Discard)
	s.flags.BoolVar(&s.compactWarnings, "compact-warnings", false, "show only the headlines of warnings")
	s.ignore("consolidate-warnings", "consolidate-errors")
	err := s.flags.Parse(s.args)
	s.args, s.status = s.flags.Args(), 1
	usage := strings.TrimSpace(fmt.Sprintf("%s %s [FLAGS] %s", s.call.Name, s.command.name, s.command.operands))
	switch {
	case errors.Is(err, flag.ErrHelp):
		s.printf("Usage: %s\n\n%s.\n\n", usage, s.command.summary)
		s.flags.SetOutput(s.call.Stdout)
		s.flags.PrintDefaults()
		s.status = 0
	case err != nil:
		s.fail(s.flagError(err))
	case most >= 0 && len(s.args) > most:
		s.fail(diag.Error(nil, "Too many command line arguments", "The form is: %s. Flags come first, and another folder is chosen with -chdir.", usage))
	case len(s.args) < least:
		s.fail(diag.Error(nil, "Not enough command line arguments", "The form is: %s", usage))
	default:
		return true
	}
	return false
}

func (s *session) flagError(err error) hcl.Diagnostics {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if unknown && slices.Contains(strings.Fields(s.command.lacks), name) {
		return diag.Unsupported(nil, fmt.Sprintf("the flag -%s of %s", name, s.command.name), "")
	}
	hint := ""
	if unknown {
		var names []string
		s.flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
		hint = suggest.Hint("-"+name, names)
	}
	return diag.Error(nil, "Failed to parse command-line flags", "%v\n\n%s", err, strings.TrimSpace(hint+" For the flags, run: "+s.call.Name+" "+s.command.name+" -help"))
}

func (s *session) revealFlag() {
	if !s.style.Terraform {
		s.flags.BoolVar(&s.reveal, "show-sensitive", false, "print sensitive values too")
	}
}

// listFlag is a flag that may be repeated.
func (s *session) listFlag(name, usage string, into *[]string) {
	s.flags.Func(name, usage, func(text string) error {
		*into = append(*into, text)
		return nil
	})
}

func (s *session) inputFlag() {
	allowed := s.input
	s.flags.BoolFunc("input", "with =false, ask for no variable", func(text string) error {
		wanted, err := strconv.ParseBool(text)
		s.input = allowed && wanted
		return err
	})
}

// withEnvironmentArgs puts the words of TF_CLI_ARGS_<command>, and then those of TF_CLI_ARGS, before a command's own.
func withEnvironmentArgs(command string, args []string) ([]string, error) {
	for _, variable := range []string{"TF_CLI_ARGS", "TF_CLI_ARGS_" + strings.NewReplacer(" ", "_", "-", "_").Replace(command)} {
		words, err := shellwords.Parse(os.Getenv(variable))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		args = append(words, args...)
	}
	return args, nil
}
