package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
)

func startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start LAB [DIR]",
		Short: "Begin a lab: write its starter files and its guide",
		Long: "Start writes a lab's starter files and its guide, and the folder remembers its lab. It overwrites nothing: " +
			"run again, it puts back only what is missing.\n\n" +
			"DIR defaults to the current folder. All that it holds is graded, so give each lab a folder of its own.",
		Example: "  labctl start idempotence my-lab\n  labctl start state-drift ~/labs/drift --lang ja\n  labctl start ./our-lab work --learner s1234567",
		Args:    arguments(1, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return completeLab(cmd, args, typed)
		},
	}
	learner := cmd.Flags().String("learner", "", "your id in the course, from which a lab may draw values of your own (default your user name)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			here, _ := os.Getwd()
			if home, _ := os.UserHomeDir(); here == home {
				return message.New("start.home").With("Source", shell.Quote(args[0]))
			}
			args = append(args, ".")
		}
		folder, started, err := workspace.Start(args[0], args[1], workspace.Options{Learner: *learner, Lang: langOf(cmd)})
		if err != nil {
			return err
		}
		page := lesson.On(cmd.OutOrStdout(), folder)
		page.Intro()
		page.Line("")
		if len(started.Written) > 0 {
			page.Tell(message.New("start.wrote").Count(len(started.Written)).With("Dir", folder.Dir), nil)
		}
		if len(started.Kept) > 0 {
			page.Tell(message.New("start.kept").With("Names", strings.Join(started.Kept, ", ")), nil)
		}
		if len(folder.Lab.Parameters) > 0 {
			page.Tell(message.New("start.own-values").With("Learner", folder.Learner), page.Colour.Yellow)
		}
		if note := folder.Lab.HiddenNote(); note != "" {
			page.Say("", 0, note, nil)
		}
		page.Line("\n%s", page.Colour.Bold(page.Text(message.New("start.next"))))
		if dir := nearby(folder.Dir); dir != "." {
			page.Line("  %s", page.Colour.Cyan("cd "+term.Line(shell.Quote(dir))))
		}
		page.Say("  "+page.Colour.Cyan("labctl shell")+"          ", 24, page.Text(message.New("start.by-shell")), nil)
		page.Say("  "+page.Colour.Cyan("labctl serve")+"          ", 24, page.Text(message.New("start.by-browser")), nil)
		page.Say("  "+page.Colour.Cyan("labctl check --watch")+"  ", 24, page.Text(message.New("start.by-editor").With("Guide", workspace.GuideName)), nil)
		return nil
	}
	return cmd
}
