package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"labctl/internal/base/term"
	"labctl/internal/learn/console"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
)

func shellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shell [DIR]",
		Short: "Take the lab in a terminal on its control node",
		Long: "Shell opens a terminal on the control node, with the nodes as they stand before a step. Edits made there go to " +
			"your folder, and edits to your folder arrive there.\n\n" +
			"In it, `save` turns the commands that you tried into the step's script, grades the step and moves on. `help` lists the rest.",
		Example: "  labctl shell\n  labctl shell --step drift\n  echo 'ansible all -m ping' | labctl shell",
	}
	return withChecker(cmd, "the step to stand before", func(checker *workspace.Checker, id string) error {
		live, err := shell.Open(cmd.Context(), checker, shell.Options{Step: id})
		if err != nil {
			return couldNotGrade(err)
		}
		err = attach(cmd.Context(), live)
		page := lesson.On(cmd.ErrOrStderr(), checker.Folder)
		for _, notice := range live.Close() {
			page.Note(notice)
		}
		if err != nil && !errors.Is(err, context.Canceled) {
			return couldNotGrade(err)
		}
		return nil
	})
}

// attach runs the control node's shell on labctl's own terminal, or on its pipes.
func attach(ctx context.Context, live *shell.Live) error {
	terminal := shell.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Term: os.Getenv("TERM"), Plain: !bool(term.For(os.Stdout)), Quiet: true, Edit: console.Edit}
	if console.Attended() {
		raw, err := console.Open()
		if err != nil {
			return err
		}
		defer raw.Close()
		terminal.In, terminal.Edit, terminal.Quiet = raw, raw.Edit, false
		terminal.Size, terminal.Resize = console.Size(), console.Resizes(ctx)
	}
	_, err := live.Attach(ctx, terminal)
	return err
}
