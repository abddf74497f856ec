package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"labctl/grader"
	"labctl/internal/class/submission"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

// LabGrader is the Grader of a real lab.
type LabGrader struct {
	// Unavailable is why nodes cannot be started, if so. Every result is then an error, and there is still a report.
	Unavailable error

	lab     *labs.Lab
	digest  string
	learner string
	asked   runner.Options
	opening submission.Options
	grader  *grader.Grader
}

// NewLabGrader chooses a runtime. With an empty learner, each submission's name is its learner.
func NewLabGrader(ctx context.Context, lab *labs.Lab, options runner.Options, learner string) (*LabGrader, error) {
	solution, err := lab.Folder("solution")
	if err != nil {
		return nil, err
	}
	starter, err := lab.Starter()
	if err != nil {
		return nil, err
	}
	l := &LabGrader{lab: lab, learner: learner, asked: options}
	l.opening = submission.Options{MaxBytes: int64(lab.Limits.Submission), MaxFiles: lab.Limits.Files, Skip: func(name string) bool {
		return lab.Ignores(name) && !strings.HasSuffix(name, workspace.MarkerPath)
	}}
	for name := range starter.Overlay(solution) {
		// Any repository has a README, so it does not show where the work is.
		if !strings.Contains(name, "/") && !strings.HasPrefix(name, "README") {
			l.opening.Names = append(l.opening.Names, name)
		}
	}
	if l.digest, err = lab.Digest(); err != nil {
		return nil, err
	}
	l.grader, l.Unavailable = grader.New(ctx, lab, options)
	return l, nil
}

// Close releases the runtime.
func (l *LabGrader) Close() error {
	if l.Unavailable != nil {
		return nil
	}
	return l.grader.Close()
}

func (l *LabGrader) Grade(ctx context.Context, name string) grader.Result {
	work, opened, err := l.read(name)
	if err = cmp.Or(err, l.Unavailable); err != nil {
		return l.ungraded(work, err)
	}
	result := l.grader.Grade(ctx, work)
	result.Notes = append(opened.Notes, result.Notes...)
	for i := range result.Steps {
		step := &result.Steps[i]
		step.File = under(opened.Dir, step.File)
		for k := range step.Checks {
			step.Checks[k].File = under(opened.Dir, step.Checks[k].File)
		}
	}
	return result
}

// under gives a file's path from the top of a submission whose work is in dir.
func under(dir, file string) string {
	if dir == "" || file == "" || path.IsAbs(file) {
		return file
	}
	return path.Join(dir, file)
}

func (l *LabGrader) Ungraded(name, why string) grader.Result {
	return l.ungraded(l.named(name), errors.New(why))
}

func (l *LabGrader) Current(name string, earlier grader.Result) bool {
	work, _, err := l.read(name)
	if err != nil {
		return false
	}
	now := l.ungraded(work, errors.New("not graded yet"))
	// Good results must not be lost because Docker is down today.
	if l.Unavailable != nil {
		now.Runtime, now.Engine = cmp.Or(l.asked.Runtime, runner.Auto), cmp.Or(l.asked.Engine, runner.Engines()[0])
	}
	return earlier.Lab == now.Lab && earlier.LabDigest == now.LabDigest && earlier.SubmissionDigest == now.SubmissionDigest &&
		earlier.Learner == now.Learner && earlier.Version == now.Version && earlier.Engine == now.Engine &&
		(earlier.Runtime == now.Runtime || now.Runtime == runner.Auto)
}

func (l *LabGrader) named(name string) grader.Submission {
	return grader.Submission{Name: Label(name), Learner: cmp.Or(l.learner, Label(submission.Name(name)))}
}

func (l *LabGrader) read(name string) (grader.Submission, *submission.Submission, error) {
	work := l.named(name)
	opened, err := submission.Open(name, l.opening)
	if refusal, refused := errors.AsType[submission.Refusal](err); refused {
		return work, nil, &labs.RefusedError{Reason: string(refusal)}
	} else if err != nil {
		return work, nil, err
	}
	defer opened.Close()
	files, err := l.lab.ReadSubmission(opened.FS)
	if err == nil {
		work.Files = files
	}
	// The marker only explains: it can be copied with the work, so the id never comes from it.
	if started := workspace.LearnerOf(opened.FS); started != "" && !workspace.SameValues(l.lab, started, work.Learner) {
		opened.Notes = append(opened.Notes, fmt.Sprintf("This folder was started as %q, but is graded as %q, who has other values. "+
			"Start in a new folder with `labctl start LAB DIR --learner ID`, or grade it with --learner.", started, work.Learner))
	}
	return work, opened, err
}

func (l *LabGrader) ungraded(work grader.Submission, cause error) grader.Result {
	if l.Unavailable == nil {
		return l.grader.Ungraded(work, cause)
	}
	result := grader.Ungraded(l.lab, work, cause)
	result.LabDigest = l.digest
	return result
}
