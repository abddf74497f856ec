package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"labctl/grader/report"
	"labctl/internal/base/term"
	"labctl/internal/class/batch"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge results, and convert them to any format",
		Long: "Report reads what `labctl grade --format json` wrote; - is standard input. It refuses a doubled shard.\n" +
			"If one is missing it reports the rest, and exits with 3. Otherwise it exits as grade did.",
		Example: "  labctl report shard-*.jsonl --output report.html\n" +
			"  labctl report results.jsonl --format moodle --roster participants.csv --output grades.csv",
		Args: arguments(1, -1),
	}
	output := outputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths, err := batch.Expand(args)
		if err != nil {
			return err
		}
		if err := output.Settle(paths); err != nil {
			return err
		}
		results, gaps, err := batch.Merge(paths)
		if err != nil {
			return err
		}
		if err := report.Check(output.Format, results.All(), output.Options); err != nil {
			return err
		}
		if err := output.Write(cmd.OutOrStdout(), results); err != nil {
			return couldNotGrade(err)
		}
		if len(gaps) > 0 {
			return couldNotGrade(errors.New("The report is not complete.\n" + strings.Join(gaps, "\n")))
		}
		return exitFor(results.Status())
	}
	return cmd
}

// outputFlags adds the flags of the commands that write a report in any format.
func outputFlags(cmd *cobra.Command) *batch.Output {
	output := &batch.Output{Options: report.Options{Notify: func(message string) { notify(cmd, message) }}}
	flags := cmd.Flags()
	flags.StringVarP(&output.Format, "format", "f", "", "the report's `FORMAT`: "+strings.Join(report.Formats(), ", ")+" (default by the ending of --output, or terminal)")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
	flags.StringVarP(&output.Path, "output", "o", "", "write the report to `FILE`")
	flags.BoolVarP(&output.Options.Verbose, "verbose", "v", false, "show each step's command, output and checks")
	flags.BoolVar(&output.Options.ShowHidden, "show-hidden", false, "show hidden checks in formats that learners may see")
	flags.StringVar(&output.Options.Roster, "roster", "", "for canvas and moodle: a CSV `FILE` of the learners")
	flags.StringVar(&output.Options.Assignment, "assignment", "", "for canvas and moodle: the `TITLE` of the column of scores (default the lab's name)")
	return output
}

// notify tells something beside a report, which may be on standard output.
func notify(cmd *cobra.Command, message string) { fmt.Fprintln(cmd.ErrOrStderr(), term.Safe(message)) }
