package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/term"
	"labctl/internal/class/batch"
	"labctl/internal/class/roster"
	"labctl/labs"
	"labctl/runner"
)

// grading is one call of labctl grade.
type grading struct {
	cmd            *cobra.Command
	nodes          *runner.Options
	output         *batch.Output
	labs           []*labs.Lab
	handIns        *batch.HandIns
	class          batch.Class
	options        batch.Options
	shard, learner string
	resume, quiet  bool
}

func gradeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grade LAB_OR_COURSE [DIR...]",
		Short: "Grade submissions: folders, zip and tar.gz files, or an LMS's download",
		Long: "Grade replays each submission on fresh nodes, with this copy of the lab. DIR is the current folder by default.\n" +
			"For a course, each DIR is one learner, with a folder for each lab.\n" +
			"What could not be graded gets no score: the report says so, and the exit status is 3.",
		Example: "  labctl grade idempotence class/*\n" +
			"  labctl grade ./course class/* --output results.jsonl --resume --feedback feedback\n" +
			"  labctl grade ./lab submissions.zip --format canvas --roster export.csv --output grades.csv",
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
	// A replay often waits, for the kernel or for a script that sleeps, so one more keeps every core busy.
	flags.IntVarP(&g.class.Jobs, "jobs", "j", runtime.GOMAXPROCS(0)+1, "grade `N` submissions at a time")
	flags.BoolVar(&g.resume, "resume", false, "keep the results that still hold from an earlier run with this --output")
	flags.StringVar(&g.shard, "shard", "", "grade one part of the submissions, given as `I/N`")
	flags.StringVar(&g.learner, "learner", "", "the `ID` from which per-learner values are drawn (default the roster's login, or the submission's name)")
	flags.StringSliceVar((*[]string)(&g.options.UseStartedID), "use-started-id", nil, "grade the work of these `LEARNERS` (or all) with the other id that it was started under")
	useOwnIDFlag(cmd, &g.options.UseOwnID)
	flags.BoolVarP(&g.quiet, "quiet", "q", false, "show no progress bar, and with --output no report on the terminal")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := cmp.Or(g.load(args[0]), g.nodes.Validate()); err != nil {
			return err
		}
		if err := g.gather(args[1:]); err != nil {
			return err
		}
		defer g.handIns.Close()
		if err := g.check(); err != nil {
			return err
		}
		unlock, err := g.output.Lock()
		if err != nil {
			return err
		}
		defer unlock()
		defer surviveClosedPipe()()
		return g.run()
	}
	return cmd
}

// surviveClosedPipe turns a closed pipe, as after `| head`, from a signal that kills labctl before it has
// cleaned up into an error from the write.
func surviveClosedPipe() (restore func()) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGPIPE)
	return func() { signal.Stop(caught) }
}

func (g *grading) load(nameOrDir string) error {
	options := labs.Options{Lang: langOf(g.cmd)}
	if !labs.IsCourse(nameOrDir) {
		lab, err := labs.Find(nameOrDir, options)
		g.labs = []*labs.Lab{lab}
		return err
	}
	course, err := labs.FindCourse(nameOrDir, options)
	if err != nil {
		return err
	}
	g.options.Course = course
	for _, entry := range course.Labs {
		g.labs = append(g.labs, entry.Lab)
	}
	return nil
}

// gather finds the hand-ins, and whose each is.
func (g *grading) gather(args []string) error {
	if len(args) == 0 {
		args = []string{"."}
	}
	paths, err := batch.Expand(args)
	if err != nil {
		return err
	}
	paths = batch.Distinct(paths)
	if err := g.output.Settle(paths); err != nil {
		return err
	}
	identity := batch.Identity{Learner: g.learner}
	for _, lab := range g.labs {
		identity.Assignments = append(identity.Assignments, lab.Name)
	}
	if g.options.Course != nil {
		identity.Assignments = append(identity.Assignments, g.options.Course.Name)
	}
	if path := g.output.Options.Roster; path != "" {
		if identity.Roster, err = roster.Read(path); err != nil {
			return err
		}
	}
	g.handIns = batch.Gather(paths, identity)
	return nil
}

// check finds whatever else is wrong with the call before anything is graded or written.
func (g *grading) check() error {
	g.class.Paths = g.handIns.Paths()
	owners := g.handIns.Owners()
	switch {
	case g.class.Jobs < 1:
		return errors.New("--jobs must be at least 1.")
	case g.resume && !g.output.IsFile():
		return errors.New("--resume needs --output FILE, where the results are kept.")
	case g.learner != "" && len(owners) > 1:
		return errors.New("--learner goes with one submission. In a class, each submission's name is its learner.")
	case slices.Contains(g.options.UseOwnID, "all") && slices.Contains(g.options.UseStartedID, "all"):
		return errors.New("--use-started-id and --use-own-id cannot both be all.")
	}
	if err := cmp.Or(g.options.UseStartedID.Check("--use-started-id", owners), g.options.UseOwnID.Check("--use-own-id", owners)); err != nil {
		return err
	}
	if g.cmd.Flags().Changed("shard") {
		var err error
		if g.class.Paths, g.class.Shard, err = batch.Split(g.class.Paths, g.shard); err != nil {
			return err
		}
	}
	return report.Check(g.output.Format, func(yield func(grader.Result) bool) {
		for _, lab := range g.labs {
			for _, path := range g.class.Paths {
				result := grader.Result{Lab: lab.Name, Title: lab.Title, Submission: batch.Label(path), Course: batch.PlaceOf(g.options.Course, lab.Name)}
				result.Owner = g.handIns.At(path).Owner
				if !yield(result) {
					return
				}
			}
		}
	}, g.output.Options)
}

func (g *grading) run() (err error) {
	if g.class.Journal, err = g.output.OpenJournal(g.resume); err != nil {
		return err
	}
	defer g.class.Journal.Close()
	for _, remark := range g.handIns.Remarks {
		notify(g.cmd, remark)
	}
	for _, lab := range g.labs {
		if lab.HiddenPoints > 0 && len(g.handIns.All) > 1 { // a class's report does not show each result's note of it
			notify(g.cmd, fmt.Sprintf("This is a learner's copy of %s, which lacks hidden checks worth %s. Grade the class with the copy that it was exported from.",
				lab.Name, term.Plural(lab.HiddenPoints, "point")))
		}
	}
	outcome, unavailable, err := g.grade()
	if err == nil {
		err = g.report(outcome)
	}
	switch {
	case errors.Is(err, syscall.EPIPE):
		return &exitError{code: exitUngraded} // whoever closed the pipe has read enough
	case err != nil:
		return couldNotGrade(err)
	case outcome.Status() != grader.Error:
	case g.cmd.Context().Err() != nil && g.output.IsFile():
		return couldNotGrade(errors.New("Interrupted. To go on, give the same command with --resume."))
	case unavailable != nil && (outcome.Len() > 1 || g.output.Format != "terminal"):
		return couldNotGrade(unavailable) // a line in a class's report has no room for the cure
	}
	return exitFor(outcome.Status())
}

func (g *grading) grade() (outcome batch.Outcome, unavailable, err error) {
	stdout, stderr := g.cmd.OutOrStdout(), g.cmd.ErrOrStderr()
	if g.output.Format == "json" && g.output.Path == "" {
		g.class.Stream = stdout
	}
	linesInTheWay := g.class.Stream != nil && term.IsTerminal(stdout)
	if total := len(g.class.Paths) * len(g.labs); total > 1 && term.IsTerminal(stderr) && !g.quiet && !linesInTheWay {
		bar := batch.NewBar(stderr, total)
		defer bar.Clear()
		g.class.Progress = bar.Add
	}
	g.options.Nodes = *g.nodes
	return g.class.RunLabs(g.cmd.Context(), g.labs, g.handIns, g.options)
}

func (g *grading) report(outcome batch.Outcome) error {
	stdout, results := g.cmd.OutOrStdout(), outcome.Results
	inJournal := g.output.Format == "json" && g.output.IsFile()
	err := g.class.Journal.Finish(results)
	if g.class.Stream == nil && !inJournal {
		err = g.write(results, err)
	}
	if err == nil {
		err = g.output.WriteFeedback(results, langOf(g.cmd))
	}
	if err == nil && g.output.IsFile() && !inJournal && !g.resume && results.Status() != grader.Error {
		defer os.Remove(g.output.JournalPath())
	}
	if g.output.IsFile() && (!g.quiet || err != nil) {
		options := report.Options{Verbose: g.output.Options.Verbose, ShowHidden: g.output.Options.ShowHidden, Roster: g.output.Options.Roster}
		err = cmp.Or(err, report.Write(stdout, "terminal", results.All(), options))
	}
	if unlisted := g.handIns.Unlisted(); unlisted != "" {
		notify(g.cmd, unlisted)
	}
	if outcome.Reused > 0 {
		notify(g.cmd, fmt.Sprintf("Kept %d of %d results from the earlier run.", outcome.Reused, results.Len()))
	}
	if outcome.Dropped > 0 {
		notify(g.cmd, fmt.Sprintf("Dropped %d of the earlier results: their submissions are not in this run.", outcome.Dropped))
	}
	return err
}

// write writes the report. What went wrong with the journal matters only if the report fails too.
func (g *grading) write(results *batch.Results, journalErr error) error {
	err := g.output.Write(g.cmd.OutOrStdout(), results)
	if err == nil || !g.output.IsFile() {
		return err
	}
	return errors.Join(err, cmp.Or(journalErr, fmt.Errorf("No grade is lost: all are in %s. Mend that, and give the same command with --resume.", g.output.JournalPath())))
}
