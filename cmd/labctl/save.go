package main

import (
	"bufio"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/learn/console"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
)

func saveCommand() *cobra.Command {
	cmd := inFolder(&cobra.Command{
		Use:   "save [DIR]",
		Short: "Turn the commands that you tried in the shell into the step's script",
		Long: "Save shows the commands that you tried in `labctl shell`, lets you choose among them, and writes the step's script.\n\n" +
			"Typed in the shell, it then grades the step and moves on. Outside, it takes the commands of the last shell, even one that was killed.\n" +
			"If the new script would lower your score, it asks first.",
		Example: "  labctl save\n  labctl save --yes",
	})
	yes := cmd.Flags().BoolP("yes", "y", false, "take the proposed commands without asking")
	id := cmd.Flags().String("step", "", "the step whose commands to save (default the last at which you tried any)")
	options := nodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder, err := openAtStep(cmd, args, id)
		if err != nil {
			return err
		}
		page := lesson.On(cmd.OutOrStdout(), folder)
		var ask shell.Ask
		if console.Attended() && !*yes {
			ask = asker(cmd.Context(), page)
		}
		if err := options.Validate(); err != nil {
			return err
		}
		grade := func(submission grader.Submission) grader.Result {
			return folder.GradeOnce(cmd.Context(), submission, *options)
		}
		if err := shell.SaveTried(page, folder.Lab.Step(*id), ask, grade); err != nil {
			return err
		}
		page.Note(message.New("command.after-save"))
		return nil
	}
	return cmd
}

// asker reads answers from standard input, and gives up at Ctrl-C.
func asker(ctx context.Context, page lesson.Page) shell.Ask {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- input.Text()
		}
	}()
	return func(question string) (string, error) {
		fmt.Fprint(page.Out, page.Colour.Bold(question))
		select {
		case line, open := <-lines:
			if open {
				return line, nil
			}
		case <-ctx.Done():
		}
		page.Line("")
		return "", shell.ErrUnanswered
	}
}
