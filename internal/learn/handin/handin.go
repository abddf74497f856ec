// Package handin packs a learner's work into the zip that they hand in, and shows the score that it will get.
package handin

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/atomicfile"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

// Plan is one zip of one or more labs.
type Plan struct {
	Zip     string // where it is written
	Folders []*workspace.Folder

	course  *workspace.Course // nil for a lab that is of none
	leftOut []string
	strays  message.Message
}

// Of plans the zip of the lab's folder at or above dir, or else of each lab that has been begun in the course's.
func Of(dir, lang string) (*Plan, error) {
	course, _ := workspace.OpenCourse(dir)
	p := &Plan{course: course}
	folder, err := workspace.Open(dir, lang)
	if err == nil {
		// Inside the folder, the zip would be part of the next one.
		p.Folders, p.Zip = []*workspace.Folder{folder}, filepath.Join(filepath.Dir(folder.Dir), zipName(folder.Lab.Name, folder.Learner))
		return p, nil
	}
	if course == nil || !errors.Is(err, workspace.ErrNotStarted) {
		return nil, err
	}
	for _, entry := range course.Labs {
		folder, err := course.Open(entry, lang)
		_, absent := os.Stat(filepath.Join(course.Dir, entry.Name))
		switch {
		case absent != nil || err == nil && folder.Untouched() && !folder.HasDrafts() && len(shell.WaitingSteps(folder)) == 0:
			p.leftOut = append(p.leftOut, entry.Name)
		case err != nil:
			return nil, err
		default:
			p.Folders = append(p.Folders, folder)
		}
	}
	p.strays = course.Strays()
	switch {
	case len(p.Folders) == 0 && p.strays.IsZero():
		return nil, message.New("pack.nothing")
	case len(p.Folders) == 0:
		return nil, p.strays
	}
	p.Zip = filepath.Join(course.Dir, zipName(course.Name, p.Folders[0].Learner))
	return p, nil
}

func zipName(name, learner string) string {
	return regexp.MustCompile(`[^\pL\pN._@-]+`).ReplaceAllString(name+"-"+learner, "_") + ".zip"
}

// Write grades the files, tells each lab's score, and writes exactly those files. Work that cannot be graded here is packed too.
func (p *Plan) Write(ctx context.Context, out io.Writer, nodes runner.Options) error {
	target, err := filepath.Abs(p.Zip)
	if err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Dir(target)); err != nil || !info.IsDir() || !strings.EqualFold(filepath.Ext(target), ".zip") {
		return message.New("pack.bad-output").With("Zip", p.Zip)
	}
	if len(p.leftOut) > 0 {
		lesson.On(out, p.Folders[0]).Note(message.New("pack.left-out").With("Labs", strings.Join(p.leftOut, ", ")))
	}
	if page := lesson.On(out, p.Folders[0]); !p.strays.IsZero() {
		page.Tell(p.strays, page.Colour.Yellow)
	}
	packed := make([]labs.Files, len(p.Folders))
	for i, folder := range p.Folders {
		submission, err := folder.Submission()
		if err != nil {
			return fmt.Errorf("%s: %w", folder.Lab.Name, err)
		}
		if own, err := filepath.Rel(folder.Dir, target); err == nil {
			delete(submission.Files, filepath.ToSlash(own))
		}
		maps.DeleteFunc(submission.Files, isEarlierPack)
		packed[i] = submission.Files
		result := folder.GradeOnce(ctx, submission, nodes)
		if err := ctx.Err(); err != nil {
			return err
		}
		folder.Record(result)
		p.show(lesson.On(out, folder), report.Conceal(result))
	}
	return atomicfile.Stream(target, 0o644, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for i, folder := range p.Folders {
			if err := add(archive, folder, packed[i]); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// Written says that the zip, under the name given, is ready to hand in.
func (p *Plan) Written(name string) message.Message {
	return message.New("pack.wrote").With("Zip", name).With("Learner", p.Folders[0].Learner)
}

// show prints a lab's score, and whatever the learner might think is in the zip and is not.
func (p *Plan) show(page lesson.Page, result grader.Result) {
	folder := page.Folder
	page.Line("\n%s", page.Colour.Bold(term.Line(folder.Lab.Name+": "+folder.Lab.Title)))
	page.Score(result)
	if i := lesson.Unfinished(result); i >= 0 && result.Status == grader.Failed {
		page.Note(message.New("pack.unfinished").With("Step", result.Steps[i].ID))
	} else if i >= 0 && result.Steps[i].Message == result.Message {
		page.Say("", 0, result.Message, nil)
	}
	for _, step := range shell.WaitingSteps(folder) {
		if result.Steps[folder.Index(step)].Status != grader.Passed {
			page.Tell(shell.NotSavedYet(step), page.Colour.Yellow)
		}
	}
	if folder.HasDrafts() {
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
