package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/console"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
)

func startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start SOURCE [DIR]",
		Short: "Begin a lab or a course: write the starter files and the guide",
		Long: "Start writes a lab's starter files and its guide, and the folder remembers its lab. It overwrites none of your work: " +
			"run again, it puts back only what is missing.\n\n" +
			"SOURCE is a built-in lab or course, a folder, a zip or a git URL. A course gives each lab a folder in DIR. " +
			"There, `labctl start` alone brings in new and corrected labs.\n\n" +
			"DIR defaults to the current folder. All that a lab's folder holds is graded, so give each lab its own.",
		Example: "  labctl start idempotence my-lab\n  labctl start state-drift ~/labs/drift --lang ja\n" +
			"  labctl start spring-term.zip ~/course --learner s1234567\n  labctl start https://git.example.edu/automation/spring-term.git ~/course",
		Args: arguments(0, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return completeLab(cmd, args, typed)
		},
	}
	learner := cmd.Flags().String("learner", "", "your id in the course, from which a lab may draw values of your own (default your user name)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, dir, err := startArguments(cmd, args)
		if err != nil {
			return err
		}
		if _, gone := os.Stat(name); len(args) == 0 && filepath.IsAbs(name) && gone != nil {
			return message.New("start.source-gone").With("Source", name).With("Dir", shell.Quote(nearby(dir)))
		}
		source, err := openSource(cmd.Context(), name)
		if err != nil {
			return err
		}
		options := workspace.Options{Learner: strings.TrimSpace(*learner), Lang: langOf(cmd)}
		if options.Learner == "" && source.hasParameters() && console.Attended() && !knowsLearner(dir) {
			if options.Learner, err = askLearner(cmd); err != nil {
				return err
			}
		}
		if source.course != nil {
			return startCourse(cmd, source, dir, options)
		}
		folder, started, err := startLab(source, name, dir, options)
		if err == nil {
			welcome(lesson.On(cmd.OutOrStdout(), folder), started)
		}
		return err
	}
	return cmd
}

func startArguments(cmd *cobra.Command, args []string) (source, dir string, err error) {
	if len(args) == 2 {
		return args[0], args[1], nil
	}
	course, _ := workspace.OpenCourse(".")
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	switch {
	case len(args) == 0 && course != nil:
		return course.Source, course.Dir, nil
	case len(args) == 0:
		return "", "", arguments(1, 2)(cmd, args)
	case here == home:
		return "", "", message.New("start.home").With("Source", shell.Quote(args[0]))
	}
	return args[0], ".", nil
}

func knowsLearner(dir string) bool {
	course, err := workspace.OpenCourse(dir)
	at, _ := filepath.Abs(dir)
	return workspace.IsStarted(dir) || err == nil && course.Dir == at && course.Learner != ""
}

func askLearner(cmd *cobra.Command) (string, error) {
	page := pageWithoutLab(cmd, "")
	page.Tell(message.New("start.id-matters"), nil)
	reply, err := asker(cmd.Context(), page)(page.Text(message.New("start.ask-id").With("User", workspace.UserName())) + " ")
	// A Japanese keyboard types full-width letters, from which other values would be drawn.
	return cmp.Or(strings.TrimSpace(norm.NFKC.String(reply)), workspace.UserName()), err
}

func startLab(source source, name, dir string, options workspace.Options) (*workspace.Folder, workspace.Started, error) {
	if source.fleeting {
		return workspace.StartCopy(source.lab, dir, options)
	}
	folder, started, err := workspace.Start(name, dir, options)
	// A lab with no solution is a handout, and the learner's folder must outlast it.
	if err == nil && !folder.HasSolution() {
		_ = folder.KeepLabCopy(&started) // without a copy, the folder works for as long as the lab stays where it is
	}
	return folder, started, err
}

func welcome(page lesson.Page, started workspace.Started) {
	folder := page.Folder
	page.Intro()
	page.Line("")
	if len(started.Written) > 0 {
		page.Tell(message.New("start.wrote").Count(len(started.Written)).With("Dir", folder.Dir), nil)
	}
	if len(started.Kept) > 0 {
		page.Tell(message.New("start.kept").With("Names", strings.Join(started.Kept, ", ")), nil)
	}
	tellCorrections(page, folder.Lab.Name, started)
	for _, note := range folder.Notes() {
		page.Tell(note, page.Colour.Yellow)
	}
	page.Line("\n%s", page.Colour.Bold(page.Text(message.New("start.next"))))
	if dir := nearby(folder.Dir); dir != "." {
		page.Line("  %s", page.Colour.Cyan("cd "+term.Line(shell.Quote(dir))))
	}
	page.Say("  "+page.Colour.Cyan("labctl shell")+"          ", 24, page.Text(message.New("start.by-shell")), nil)
	page.Say("  "+page.Colour.Cyan("labctl serve")+"          ", 24, page.Text(message.New("start.by-browser")), nil)
	page.Say("  "+page.Colour.Cyan("labctl check --watch")+"  ", 24, page.Text(message.New("start.by-editor").With("Guide", workspace.GuideName)), nil)
}

func tellCorrections(page lesson.Page, lab string, started workspace.Started) {
	if started.Corrected {
		page.Tell(message.New("start.corrected").With("Lab", lab), nil)
	}
	if len(started.Updated) > 0 {
		page.Note(message.New("start.updated").With("Names", strings.Join(started.Updated, ", ")))
	}
	if len(started.Outdated) > 0 {
		page.Tell(message.New("start.outdated").With("Names", strings.Join(started.Outdated, ", ")), page.Colour.Yellow)
	}
}

func startCourse(cmd *cobra.Command, source source, dir string, options workspace.Options) error {
	course, starts, err := workspace.StartCourse(*source.course, dir, options)
	if err != nil {
		return err
	}
	page := pageWithoutLab(cmd, course.ChosenLang())
	var added []string
	var failure error
	changed := false
	for _, start := range starts {
		switch {
		case start.Err != nil:
			failure = &exitError{code: exitWrongCall}
			page.Tell(message.New("start.lab-failed").With("Lab", start.Name).WithMessage("Cause", message.Of(start.Err)), page.Colour.Red)
		case start.New:
			added = append(added, start.Name)
		default:
			changed = changed || start.Corrected
			tellCorrections(page, start.Name, start.Started)
		}
	}
	if len(added) > 0 {
		page.Tell(message.New("start.added").With("Dir", course.Dir).With("Labs", strings.Join(added, ", ")), nil)
	} else if !changed && failure == nil {
		page.Tell(message.New("start.up-to-date"), nil)
	}
	if len(added) > 0 && source.hasParameters() {
		if folder, err := course.Open(workspace.CourseLab{Name: added[0]}, ""); err == nil {
			page.Tell(message.New("start.own-course-values").With("Learner", folder.Learner), page.Colour.Yellow)
		}
	}
	page.Line("")
	listCourse(page, course)
	return failure
}
