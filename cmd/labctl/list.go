package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/term"
	"labctl/labs"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Show the built-in labs",
		Example: "  labctl list",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := labs.Builtin(labs.Options{})
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			colour, width, course := term.For(out), 0, ""
			for _, lab := range all {
				width = max(width, term.Width(lab.Name))
			}
			for i, lab := range all {
				if lab.Course != course {
					if course = lab.Course; i > 0 {
						fmt.Fprintln(out)
					}
					fmt.Fprintln(out, colour.Bold(course))
				}
				fmt.Fprintf(out, "  %s  %s  %s\n", colour.Cyan(term.Pad(lab.Name, width)), colour.Dim(fmt.Sprintf("%3d min", lab.Minutes)), lab.Title)
			}
			return nil
		},
	}
}
