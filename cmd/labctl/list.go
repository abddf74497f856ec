package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labctl/internal/base/term"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Show the labs, and how far you are in each",
		Long:    "List shows the built-in labs, and any other that you have started, with the last grade of your folder for each.",
		Example: "  labctl list\n  labctl list --lang ja",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := labs.Builtin(localised(cmd))
			if err != nil {
				return err
			}
			known := workspace.Known(".")
			for _, name := range slices.Sorted(maps.Keys(known)) {
				if !slices.Contains(labs.BuiltinNames(), name) {
					if folder, err := workspace.Open(known[name].Dir, langOf(cmd)); err == nil {
						all = append(all, folder.Lab)
					}
				}
			}
			out := cmd.OutOrStdout()
			colour, course := term.For(out), ""
			table := term.Table{Widths: []int{0, len("100 min")}, Right: []int{1}}
			for _, lab := range all {
				table.Measure(term.Line(lab.Name))
			}
			for i, lab := range all {
				heading := lab.Course
				if !slices.Contains(labs.BuiltinNames(), lab.Name) {
					heading = "Other labs"
				}
				if heading != course {
					course = heading
					if i > 0 {
						fmt.Fprintln(out)
					}
					fmt.Fprintln(out, colour.Bold(course))
				}
				mark, standing := " ", ""
				if progress, started := known[lab.Name]; started {
					mark, standing = standingOf(progress, colour)
					standing = fmt.Sprintf("\n    %s  %s", strings.Join(table.Cells("", ""), term.Gap), colour.Dim(standing))
				}
				title := term.Line(lab.Title)
				if lab.Runtime == "docker" {
					title += colour.Dim("  (needs Docker)")
				}
				cells := table.Cells(term.Line(lab.Name), fmt.Sprintf("%d min", lab.Minutes))
				fmt.Fprintf(out, "  %s %s  %s  %s%s\n", mark, colour.Cyan(cells[0]), colour.Dim(cells[1]), title, standing)
			}
			fmt.Fprintln(out, "\nBegin one with", colour.Cyan("labctl start LAB DIR"))
			return nil
		},
	}
}

func standingOf(progress workspace.Progress, colour term.Palette) (mark, words string) {
	where := ", in " + nearby(progress.Dir)
	if where == ", in ." {
		where = ", in this folder"
	}
	points := fmt.Sprintf("%d of %d points", progress.Score, progress.MaxScore)
	switch {
	case progress.Done():
		return colour.Green("✓"), term.Line("done, " + points + where)
	case progress.Next != "":
		return colour.Yellow("▸"), term.Line(points + ", at the step " + progress.Next + where)
	}
	return colour.Yellow("▸"), term.Line("started" + where)
}
