package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/atomicfile"
	"labctl/internal/base/message"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workbench"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

func packCommand() *cobra.Command {
	cmd := inFolder(&cobra.Command{
		Use:   "pack [DIR]",
		Short: "Write the zip to hand in, after showing the score that it will get",
		Long: "Pack grades a lab's folder, or every lab that you have begun in a course's, and writes a zip of exactly those files.\n" +
			"Generated files, such as a state, are left out.",
		Example: "  labctl pack\n  labctl pack ~/course -o ~/Desktop/week-3.zip",
	})
	output := cmd.Flags().StringP("output", "o", "", "the zip to write (default NAME-ID.zip, beside a lab's folder or in a course's)")
	options := nodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Validate(); err != nil {
			return err
		}
		p, err := planPacking(cmd, args)
		if err != nil {
			return err
		}
		if *output != "" {
			p.zip = *output
		}
		return p.run(cmd, *options)
	}
	return cmd
}

// packing is one zip of one or more labs.
type packing struct {
	lesson.Page
	folders []*workspace.Folder
	course  *workspace.Course // nil for a lab that is of none
	zip     string
}

func planPacking(cmd *cobra.Command, args []string) (*packing, error) {
	course, _ := workspace.OpenCourse(append(args, ".")[0])
	folder, err := openFolder(cmd, args)
	if err == nil {
		// Inside the folder, the zip would be part of the next one.
		at := filepath.Join(filepath.Dir(folder.Dir), zipName(folder.Lab.Name, folder.Learner))
		return &packing{lesson.On(cmd.OutOrStdout(), folder), []*workspace.Folder{folder}, course, at}, nil
	}
	if course == nil || !errors.Is(err, workspace.ErrNotStarted) {
		return nil, err
	}
	p := &packing{Page: pageWithoutLab(cmd, course.ChosenLang()), course: course}
	cmd.Annotations = map[string]string{folderLang: p.Folder.Lang}
	var leftOut []string
	for _, entry := range course.Labs {
		folder, err := course.Open(entry, langOf(cmd))
		switch _, absent := os.Stat(filepath.Join(course.Dir, entry.Name)); {
		case absent != nil || err == nil && folder.Untouched():
			leftOut = append(leftOut, entry.Name)
		case err != nil:
			return nil, err
		default:
			p.folders = append(p.folders, folder)
		}
	}
	if len(p.folders) == 0 {
		return nil, message.New("pack.nothing")
	}
	if len(leftOut) > 0 {
		p.Note(message.New("pack.left-out").With("Labs", strings.Join(leftOut, ", ")))
	}
	p.zip = filepath.Join(course.Dir, zipName(course.Name, p.folders[0].Learner))
	return p, nil
}

func zipName(name, learner string) string {
	return regexp.MustCompile(`[^\pL\pN._@-]+`).ReplaceAllString(name+"-"+learner, "_") + ".zip"
}

func (p *packing) run(cmd *cobra.Command, options runner.Options) error {
	target, err := filepath.Abs(p.zip)
	if err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Dir(target)); err != nil || !info.IsDir() || !strings.EqualFold(filepath.Ext(target), ".zip") {
		return message.New("pack.bad-output").With("Zip", p.zip)
	}
	packed := make([]labs.Files, len(p.folders))
	for i, folder := range p.folders {
		submission, err := folder.Submission()
		if err != nil {
			return fmt.Errorf("%s: %w", folder.Lab.Name, err)
		}
		if own, err := filepath.Rel(folder.Dir, target); err == nil {
			delete(submission.Files, filepath.ToSlash(own))
		}
		packed[i] = submission.Files
		result := gradeOnce(cmd, folder, submission, options)
		folder.Record(result)
		p.show(folder, report.Conceal(result))
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	err = atomicfile.Stream(target, 0o644, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for i, folder := range p.folders {
			if err := folder.Pack(archive, packed[i]); err != nil {
				return err
			}
		}
		return archive.Close()
	})
	if err == nil {
		p.Line("")
		p.Tell(message.New("pack.wrote").With("Zip", nearby(target)).With("Learner", p.folders[0].Learner), p.Colour.Bold)
	}
	return err
}

// show prints a lab's score, and whatever the learner might think is in the zip and is not.
func (p *packing) show(folder *workspace.Folder, result grader.Result) {
	page := p.Page
	page.Folder = folder
	page.Heading(folder.Lab.Name + ": " + folder.Lab.Title)
	page.Score(result)
	if i := lesson.Unfinished(result); i >= 0 && result.Status == grader.Failed {
		page.Note(message.New("pack.unfinished").With("Step", result.Steps[i].ID))
	} else if i >= 0 {
		page.Say("", 0, result.Message, nil)
	}
	for _, step := range shell.WaitingSteps(folder) {
		if result.Steps[folder.Index(step)].Status != grader.Passed {
			page.Tell(shell.NotSavedYet(step), page.Colour.Yellow)
		}
	}
	if workbench.HasDrafts(folder) {
		page.Tell(message.New("pack.drafts"), page.Colour.Yellow)
	}
	if p.course == nil {
		return
	}
	for _, entry := range p.course.Labs {
		if entry.Name == folder.Lab.Name && !entry.Due.IsZero() {
			page.Note(entry.DueNote(time.Now(), false))
		}
	}
}
