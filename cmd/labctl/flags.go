package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/labs"
	"labctl/runner"
)

// nodeFlags adds the flags of every command that starts nodes.
func nodeFlags(cmd *cobra.Command) *runner.Options {
	options := new(runner.Options)
	choiceFlag(cmd, &options.Runtime, "runtime", runner.Runtimes(), "where nodes run")
	choiceFlag(cmd, &options.Engine, "engine", runner.Engines(), "which Ansible and OpenTofu run")
	return options
}

// choiceFlag adds a flag that takes one of a few words. Left out, its value stays empty, which means the first.
func choiceFlag(cmd *cobra.Command, value *string, name string, choices []string, usage string) {
	cmd.Flags().StringVar(value, name, "", fmt.Sprintf("%s: %s (default %s)", usage, strings.Join(choices, ", "), choices[0]))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// completeLab offers the built-in labs and courses, and folders.
func completeLab(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	for _, name := range append(labs.BuiltinNames(), labs.BuiltinCourseNames()...) {
		if strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// arguments accepts from least to most arguments (any number, if most is negative), and else shows the usage.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return message.New("command.usage").With("Form", cmd.UseLine()).With("Command", cmd.CommandPath())
		}
		return nil
	}
}

// newGrader chooses a runtime, and gives each kind of failure its exit status.
func newGrader(cmd *cobra.Command, lab *labs.Lab, options runner.Options) (*grader.Grader, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	g, err := grader.New(cmd.Context(), lab, options)
	if err != nil {
		return nil, couldNotGrade(err)
	}
	return g, nil
}
