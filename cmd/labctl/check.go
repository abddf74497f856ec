package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/workspace"
	"labctl/runner"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Grade your work, and show the first unfinished step",
		Long: "Check replays your files on fresh nodes, as `labctl grade` does. It shows your progress, and then the first " +
			"unfinished step: its guide, its commands, their output, and why it failed.",
		Example: "  labctl check\n  labctl check --watch\n  labctl check --step converge --verbose",
	}
	watch := cmd.Flags().BoolP("watch", "w", false, "grade again at every save; h gives a hint, r runs again, q quits")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "show every step, with all its output and checks")
	return withChecker(cmd, "the step to show", func(checker *workspace.Checker, id string) error {
		page, detail := lesson.On(cmd.OutOrStdout(), checker.Folder), lesson.Detail{Verbose: *verbose, Step: checker.Folder.Lab.Step(id)}
		detail.WithRealTools = withRealTools(cmd)
		if *watch {
			status, err := lesson.Watch(cmd.Context(), checker, page, detail, os.Stdin)
			if err != nil || status == "" {
				return err
			}
			return exitFor(status)
		}
		checker.Once = true
		result := page.Replay(cmd.Context(), checker)
		page.Grade(result, detail)
		switch result.Status {
		case grader.Failed:
			page.Note(message.New("command.after-failure"))
		case grader.Passed:
			page.Note(message.New("command.after-pass"))
		default:
		}
		return exitFor(result.Status)
	})
}

// withRealTools gives the command as it was typed, but with --engine real; or "" if it has that already.
func withRealTools(cmd *cobra.Command) string {
	if cmd.Flag("engine").Value.String() == runner.Real {
		return ""
	}
	words := append([]string{"labctl", cmd.Name()}, cmd.Flags().Args()...)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case flag.Name == "engine":
		case flag.Value.Type() != "bool":
			words = append(words, "--"+flag.Name, value)
		case value == "true":
			words = append(words, "--"+flag.Name)
		}
	})
	return quoted(append(words, "--engine", runner.Real))
}
