package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

func listCommand() *cobra.Command {
	return inFolder(&cobra.Command{
		Use:   "list [DIR]",
		Short: "Show the labs, and how far you are in each",
		Long: "List shows the built-in labs, and any other that you have started, with the last grade of your folder for each.\n" +
			"In a course's folder it shows that course, with its due dates and what to do next.",
		Example: "  labctl list\n  labctl list --lang ja",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			course, err := workspace.OpenCourse(dir)
			switch {
			case err == nil:
				listCourse(pageWithoutLab(cmd, course.ChosenLang()), course)
				return nil
			case !errors.Is(err, workspace.ErrNoCourse):
				return err
			}
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				return message.New("workbench.not-a-folder").With("Dir", dir)
			}
			return listAll(pageWithoutLab(cmd, workspace.LangAt(dir)), dir)
		},
	})
}

// listing is one lab's lines in a list.
type listing struct {
	heading, mark, name string
	lab                 *labs.Lab // nil if its folder does not open
	standing            message.Message
}

func listAll(page lesson.Page, dir string) error {
	all, err := labs.Builtin(labs.Options{Lang: page.Folder.Lang})
	if err != nil {
		return err
	}
	known := workspace.Known(dir)
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if !slices.Contains(labs.BuiltinNames(), name) {
			if folder, err := workspace.Open(known[name].Dir, page.Folder.Lang); err == nil {
				all = append(all, folder.Lab)
			}
		}
	}
	var rows []listing
	for _, lab := range all {
		row := listing{heading: lab.Course, mark: " ", name: lab.Name, lab: lab}
		if !slices.Contains(labs.BuiltinNames(), lab.Name) {
			row.heading = page.Text(message.New("progress.other-labs"))
		}
		if progress, started := known[lab.Name]; started {
			where := message.New("progress.in-folder").With("Dir", nearby(progress.Dir))
			if nearby(progress.Dir) == "." {
				where = message.New("progress.in-this-folder")
			}
			row.mark, row.standing = standingOf(progress, page.Colour)
			row.standing = where.WithMessage("Standing", row.standing)
		}
		rows = append(rows, row)
	}
	showListings(page, rows)
	page.Line("\n%s", page.Text(message.New("progress.begin").With("Command", page.Colour.Cyan("labctl start LAB DIR"))))
	return nil
}

func listCourse(page lesson.Page, course *workspace.Course) {
	var rows []listing
	now, lang := time.Now(), page.Folder.Lang
	for _, entry := range course.Labs {
		row := listing{heading: course.Title(lang), mark: page.Colour.Red("✗"), name: entry.Name}
		folder, err := course.Open(entry, lang)
		if err != nil {
			row.standing = message.Of(err)
			rows = append(rows, row)
			continue
		}
		progress := folder.Progress()
		row.lab = folder.Lab
		row.mark, row.standing = standingOf(progress, page.Colour)
		if folder.Untouched() {
			row.mark, row.standing = " ", message.New("progress.not-started")
		}
		if due := entry.DueNote(now, progress.Done()); !due.IsZero() {
			row.standing = message.New("progress.with-due").WithMessage("Standing", row.standing).WithMessage("Due", due)
		}
		rows = append(rows, row)
	}
	showListings(page, rows)
	if strays := course.Strays(); !strays.IsZero() {
		page.Line("")
		page.Tell(strays, page.Colour.Yellow)
	}
	advice := message.New("progress.all-done").With("Command", page.Colour.Cyan("labctl pack"))
	if next := course.Next(now); next != "" {
		command := "labctl shell"
		if dir := nearby(filepath.Join(course.Dir, next)); dir != "." {
			command = "cd " + shell.Quote(dir) + " && " + command
		}
		advice = message.New("progress.next").With("Lab", term.Line(next)).
			With("Command", page.Colour.Cyan(term.Line(command))).With("Serve", page.Colour.Cyan(term.Line(strings.TrimSuffix("labctl serve "+shell.Quote(nearby(course.Dir)), " ."))))
	}
	page.Line("\n%s", page.Text(advice))
}

func showListings(page lesson.Page, rows []listing) {
	minutes := func(row listing) string {
		if row.lab == nil || row.lab.Minutes == 0 {
			return ""
		}
		return page.Text(message.New("progress.minutes").Count(row.lab.Minutes))
	}
	table := term.Table{Right: []int{1}}
	for _, row := range rows {
		table.Measure(term.Line(row.name), minutes(row))
	}
	for i, row := range rows {
		if i > 0 && row.heading != rows[i-1].heading {
			page.Line("")
		}
		if i == 0 || row.heading != rows[i-1].heading {
			page.Line("%s", page.Colour.Bold(term.Line(row.heading)))
		}
		title := ""
		if row.lab != nil {
			title = term.Line(row.lab.Title)
		}
		if row.lab != nil && row.lab.Runtime == "docker" {
			title += page.Colour.Dim(term.Gap + page.Text(message.New("progress.needs-docker")))
		} else if row.lab != nil && runner.NeedsImages(row.lab) {
			title += page.Colour.Dim(term.Gap + page.Text(message.New("node.downloads-once")))
		}
		cells := table.Cells(term.Line(row.name), minutes(row))
		page.Line("%s", strings.TrimRight(fmt.Sprintf("  %s %s  %s  %s", row.mark, page.Colour.Cyan(cells[0]), page.Colour.Dim(cells[1]), title), " "))
		if !row.standing.IsZero() {
			page.Line("    %s  %s", strings.Join(table.Cells("", ""), term.Gap), page.Colour.Dim(term.Line(page.Text(row.standing))))
		}
	}
}

func standingOf(progress workspace.Progress, colour term.Palette) (mark string, standing message.Message) {
	points := lesson.Points(progress.Score, progress.MaxScore)
	switch {
	case progress.Done():
		return colour.Green("✓"), message.New("progress.done").WithMessage("Points", points)
	case progress.Next != "":
		return colour.Yellow("▸"), message.New("progress.at-step").WithMessage("Points", points).With("Step", progress.Next)
	}
	return colour.Yellow("▸"), message.New("progress.started")
}
