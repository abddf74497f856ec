package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/term"
	"labctl/internal/class/batch"
	"labctl/labs"
	"labctl/runner"
)

// grading is one call of labctl grade.
type grading struct {
	cmd            *cobra.Command
	nodes          *runner.Options
	output         *batch.Output
	class          batch.Class
	shard, learner string
	resume, quiet  bool
}

func gradeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grade LAB [DIR...]",
		Short: "Grade submissions: folders, or zip and tar.gz files",
		Long: "Grade replays each submission on fresh nodes, with this copy of the lab. DIR is the current folder by default.\n" +
			"What could not be graded gets no score: the report says so, and the exit status is 3.",
		Example: "  labctl grade idempotence class/*\n" +
			"  labctl grade ./lab class/* --output results.jsonl --resume\n" +
			"  labctl grade ./lab class/* --format canvas --roster export.csv --output grades.csv",
		Args: arguments(1, -1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return completeLab(cmd, args, typed)
		},
	}
	g := &grading{cmd: cmd, nodes: nodeFlags(cmd), output: outputFlags(cmd)}
	flags := cmd.Flags()
	flags.IntVarP(&g.class.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "grade `N` submissions at a time")
	flags.BoolVar(&g.resume, "resume", false, "keep the results that still hold from an earlier run with this --output")
	flags.StringVar(&g.shard, "shard", "", "grade one part of the submissions, given as `I/N`")
	flags.StringVar(&g.learner, "learner", "", "the `ID` from which per-learner values are drawn (default the submission's name)")
	flags.BoolVarP(&g.quiet, "quiet", "q", false, "show no progress bar, and with --output no report on the terminal")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		lab, err := labs.Find(args[0], labs.Options{Lang: langOf(cmd)})
		if err != nil {
			return err
		}
		if err := g.prepare(lab, args[1:]); err != nil {
			return err
		}
		return g.run(lab)
	}
	return cmd
}

// prepare finds whatever is wrong with the call before anything is graded or written.
func (g *grading) prepare(lab *labs.Lab, args []string) (err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	paths, err := batch.Expand(args)
	if paths = batch.Distinct(paths); err == nil {
		err = cmp.Or(g.nodes.Validate(), g.output.Settle(paths))
	}
	switch {
	case err != nil:
		return err
	case g.class.Jobs < 1:
		return errors.New("--jobs must be at least 1.")
	case g.resume && !g.output.IsFile():
		return errors.New("--resume needs --output FILE, where the results are kept.")
	case g.learner != "" && len(paths) > 1:
		return errors.New("--learner goes with one submission. In a class, each submission's name is its learner.")
	}
	if g.class.Paths = paths; g.cmd.Flags().Changed("shard") {
		if g.class.Paths, g.class.Shard, err = batch.Split(paths, g.shard); err != nil {
			return err
		}
	}
	return report.Check(g.output.Format, func(yield func(grader.Result) bool) {
		for _, path := range g.class.Paths {
			if !yield(grader.Result{Lab: lab.Name, Submission: batch.Label(path), Learner: g.learner}) {
				return
			}
		}
	}, g.output.Options)
}

func (g *grading) run(lab *labs.Lab) error {
	labGrader, err := batch.NewLabGrader(g.cmd.Context(), lab, *g.nodes, g.learner)
	if err != nil {
		return err
	}
	defer labGrader.Close()
	if g.class.Journal, err = g.output.OpenJournal(g.resume); err != nil {
		return err
	}
	defer g.class.Journal.Close()
	g.class.Grader = labGrader
	outcome, err := g.grade()
	if err == nil {
		err = g.report(outcome)
	}
	switch {
	case err != nil:
		return couldNotGrade(err)
	case outcome.Status() != grader.Error:
	case g.cmd.Context().Err() != nil && g.output.IsFile():
		return couldNotGrade(errors.New("Interrupted. To go on, give the same command with --resume."))
	case labGrader.Unavailable != nil && (len(g.class.Paths) > 1 || g.output.Format != "terminal"):
		return couldNotGrade(labGrader.Unavailable) // a line in a class's report has no room for the cure
	}
	return exitFor(outcome.Status())
}

func (g *grading) grade() (batch.Outcome, error) {
	stdout, stderr := g.cmd.OutOrStdout(), g.cmd.ErrOrStderr()
	if g.output.Format == "json" && g.output.Path == "" {
		g.class.Stream = stdout
	}
	linesInTheWay := g.class.Stream != nil && term.IsTerminal(stdout)
	if len(g.class.Paths) > 1 && term.IsTerminal(stderr) && !g.quiet && !linesInTheWay {
		bar := batch.NewBar(stderr, len(g.class.Paths))
		defer bar.Clear()
		g.class.Progress = bar.Add
	}
	return g.class.Run(g.cmd.Context())
}

func (g *grading) report(outcome batch.Outcome) error {
	stdout, results := g.cmd.OutOrStdout(), outcome.Results
	inJournal := g.output.Format == "json" && g.output.IsFile()
	err := g.class.Journal.Finish(results)
	if g.class.Stream == nil && !inJournal {
		err = g.output.Write(stdout, results) // an untidy journal does not stand in the way
	}
	if g.output.IsFile() && (!g.quiet || err != nil) {
		options := report.Options{Verbose: g.output.Options.Verbose, ShowHidden: g.output.Options.ShowHidden}
		err = cmp.Or(err, report.Write(stdout, "terminal", results.All(), options))
	}
	if outcome.Reused > 0 {
		notify(g.cmd, fmt.Sprintf("Kept %d of %d results from the earlier run.", outcome.Reused, len(g.class.Paths)))
	}
	if outcome.Dropped > 0 {
		notify(g.cmd, fmt.Sprintf("Dropped %d of the earlier results: their submissions are not in this run.", outcome.Dropped))
	}
	if err == nil && g.output.IsFile() && !inJournal && !g.resume && results.Status() != grader.Error {
		return os.Remove(g.output.JournalPath())
	}
	return err
}
