package main

import (
	"github.com/spf13/cobra"

	"labctl/internal/learn/lesson"
)

func solutionCommand() *cobra.Command {
	return aboutStep(&cobra.Command{
		Use:     "solution [DIR]",
		Short:   "Show a step's solution, as a diff against your files",
		Long:    "Solution shows how your files differ from the solution of one step, and changes nothing.",
		Example: "  labctl solution\n  labctl solution --step converge\n  labctl solution | patch -p1",
	}, lesson.Page.Solution)
}
