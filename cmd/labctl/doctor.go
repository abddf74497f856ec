package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/base/term"
	"labctl/internal/learn/doctor"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show what works on this machine, and the cure for what does not",
		Long: "Doctor starts real nodes on each runtime and says what it finds.\n" +
			"It exits with 0 if some runtime can serve a lab with two users, and else with 3.",
		Example: "  labctl doctor",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := cmd.OutOrStdout()
			colour := term.For(out)
			marks := map[doctor.Health]string{doctor.Works: colour.Green("✓"), doctor.Partly: colour.Yellow("!"), doctor.Broken: colour.Red("✗")}
			findings, usable := doctor.Examine(cmd.Context())
			if cmd.Context().Err() != nil {
				return context.Cause(cmd.Context()) // what was cut short would read as a fault
			}
			table, lang := term.Table{Widths: []int{18}}, spokenLang(cmd)
			for _, finding := range findings {
				table.Measure(finding.Subject.In(lang))
			}
			for _, finding := range findings {
				lead := marks[finding.Health] + " " + colour.Bold(table.Cells(finding.Subject.In(lang))[0])
				for _, line := range term.Wrap(term.Safe(finding.Detail.In(lang)), max(term.Columns(out)-table.Width()-3, 0)) {
					fmt.Fprintln(out, lead, line)
					lead = "  " + table.Cells("")[0]
				}
			}
			if !usable {
				return &exitError{code: exitUngraded}
			}
			return nil
		},
	}
}
