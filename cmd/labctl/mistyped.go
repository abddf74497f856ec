package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
)

// unknownCommand words what cobra says only in English.
func unknownCommand(root *cobra.Command, args []string) error {
	root.FParseErrWhitelist.UnknownFlags = true
	_ = root.ParseFlags(args) // for --lang, and to tell the command from the flags
	typed := root.Flags().Arg(0)
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	return message.Sentences(message.New("command.unknown").With("Name", typed), suggest.Worded(typed, names), message.New("command.help-lists"))
}

// flagError words what pflag says only in English.
func flagError(cmd *cobra.Command, err error) error {
	fault := message.New("command.bad-flag").WithMessage("Cause", message.Of(err))
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		typed := "--" + unknown.GetSpecifiedName()
		var names []string
		if unknown.GetSpecifiedShortnames() == "" {
			cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		} else {
			typed = typed[1:]
		}
		fault = message.Sentences(message.New("command.unknown-flag").With("Flag", typed), suggest.Worded(typed, names))
	} else if empty, is := errors.AsType[*pflag.ValueRequiredError](err); is {
		fault = message.New("command.flag-needs-value").With("Flag", "--"+empty.GetFlag().Name)
	} else if invalid, is := errors.AsType[*pflag.InvalidValueError](err); is {
		why, _ := errors.AsType[message.Message](err) // the standard library's reasons name its own functions
		if errors.Is(err, strconv.ErrRange) {
			why = message.New("command.out-of-range")
		}
		fault = message.Sentences(message.New("command.bad-flag-value").With("Flag", "--"+invalid.GetFlag().Name).With("Value", invalid.GetValue()), why)
	}
	return message.Sentences(fault, message.New("command.see-help").With("Command", cmd.CommandPath()))
}
