package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/term"
	"labctl/internal/class/batch"
	"labctl/labs"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge results, and convert them to any format",
		Long: "Report reads what `labctl grade --format json` wrote, of any labs; - is standard input. It refuses a doubled shard.\n" +
			"If one is missing it reports the rest, and exits with 3. Otherwise it exits as grade did.",
		Example: "  labctl report shard-*.jsonl --output report.html\n" +
			"  labctl report results.jsonl --format moodle --roster participants.csv --output grades.csv",
		Args: arguments(1, -1),
	}
	output := outputFlags(cmd)
	var useOwnID batch.Learners
	useOwnIDFlag(cmd, &useOwnID)
	course := cmd.Flags().String("course", "", "take the labs' order, weights and deadlines from this `COURSE`")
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
		absent, err := amend(results, *course, langOf(cmd), useOwnID)
		if err != nil {
			return err
		}
		if len(absent) > 0 {
			notify(cmd, "There are no results for these labs of the course, which count in no total: "+strings.Join(absent, ", ")+".")
		}
		if err := report.Check(output.Format, results.Outlines(), output.Options); err != nil {
			return err
		}
		unlock, err := output.Lock()
		if err != nil {
			return err
		}
		defer unlock()
		if err := output.Write(cmd.OutOrStdout(), results); err != nil {
			return couldNotGrade(err)
		}
		if err := output.WriteFeedback(results, langOf(cmd)); err != nil {
			return couldNotGrade(err)
		}
		if len(gaps) > 0 {
			return couldNotGrade(errors.New("The report is not complete.\n" + strings.Join(gaps, "\n")))
		}
		return exitFor(results.Status())
	}
	return cmd
}

// amend applies what the instructor has decided since grading. It returns the course's labs that have no results.
func amend(results *batch.Results, courseName, lang string, useOwnID batch.Learners) (absent []string, err error) {
	var course *labs.Course
	if courseName != "" {
		if course, err = labs.FindCourse(courseName, labs.Options{Lang: lang}); err != nil {
			return nil, err
		}
		graded := results.Labs()
		for _, lab := range graded {
			if course.Lab(lab) == nil {
				return nil, fmt.Errorf("There are results of the lab %q, which is not in the course %s. Leave them out, or add the lab.", lab, courseName)
			}
		}
		absent = slices.DeleteFunc(batch.LabNames(course), func(lab string) bool { return slices.Contains(graded, lab) })
	}
	if len(useOwnID) > 0 {
		var owners []string
		for result := range results.Outlines() {
			owners = append(owners, result.Owner)
		}
		if err := useOwnID.Check("--use-own-id", owners); err != nil {
			return nil, err
		}
	}
	results.Amend = func(result *grader.Result) {
		if course != nil {
			result.Course = batch.PlaceOf(course, result.Lab)
		}
		if (result.Withheld == grader.OtherID || result.Withheld == grader.UnknownID) && useOwnID.Has(result.Owner) {
			result.Withheld = ""
		}
		if lang != "" {
			*result = result.In(lang)
		}
	}
	return absent, nil
}

func useOwnIDFlag(cmd *cobra.Command, learners *batch.Learners) {
	cmd.Flags().StringSliceVar((*[]string)(learners), "use-own-id", nil, "let the scores of these `LEARNERS` (or all) stand, though their work was started under another id")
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
	flags.StringVar(&output.Options.Roster, "roster", "", "a CSV `FILE` of the learners, such as the gradebook's export, which gives each their id")
	flags.StringVar(&output.Feedback, "feedback", "", "write a page for each learner into `DIR`")
	flags.StringVar(&output.Options.Assignment, "assignment", "", "for a gradebook of one lab: the `TITLE` of the column of scores (default the lab's name)")
	return output
}

// notify tells something beside a report, which may be on standard output.
func notify(cmd *cobra.Command, message string) { fmt.Fprintln(cmd.ErrOrStderr(), term.Safe(message)) }
