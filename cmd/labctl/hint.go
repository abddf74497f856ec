package main

import (
	"github.com/spf13/cobra"

	"labctl/internal/base/message"
	"labctl/internal/learn/lesson"
	"labctl/labs"
)

func hintCommand() *cobra.Command {
	return aboutStep(&cobra.Command{
		Use:     "hint [DIR]",
		Short:   "Show one more hint for the step that you are on",
		Example: "  labctl hint\n  labctl hint --step converge",
	}, func(page lesson.Page, step *labs.Step) error { return page.NextHint(step, "`labctl hint`") })
}

// aboutStep makes a command show something of the step that the learner is on, or names.
func aboutStep(cmd *cobra.Command, show func(lesson.Page, *labs.Step) error) *cobra.Command {
	id := stepFlag(inFolder(cmd), "the step")
	options := nodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder, err := openAtStep(cmd, args, id)
		if err != nil {
			return err
		}
		step, err := currentStep(cmd, folder, *id, *options)
		if err != nil {
			return err
		}
		page := lesson.On(cmd.OutOrStdout(), folder)
		if step == nil {
			page.Note(message.New("command.all-pass").With("Command", cmd.CommandPath()).With("Step", folder.Lab.Steps[0].ID))
			return nil
		}
		return show(page, step)
	}
	return cmd
}
