package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/class/submission"
	"labctl/internal/lab/normalize"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

// Options say how a class is graded.
type Options struct {
	Nodes runner.Options
	// Course is set if each hand-in holds a folder for each lab.
	Course *labs.Course
	// For work that was started under another id: whose is graded with that id, and whose with their own all the same.
	UseStartedID, UseOwnID Learners
}

// LabGrader is the Grader of a real lab. Its paths are those of a class's hand-ins.
type LabGrader struct {
	// Unavailable is why nodes cannot be started, if so. Every result is then an error, and there is still a report.
	Unavailable error

	lab           *labs.Lab
	isBuiltin     bool
	digest        string
	starter       labs.Files
	starterDigest string     // its WorkDigest
	solution      labs.Files // only what is laid over the starter
	labsText      string     // the starter and the solution, with no learner's values
	class         *HandIns
	options       Options
	query         submission.Query
	values        *classValues
	grader        *grader.Grader
	replays       replays
}

// NewLabGrader chooses a runtime.
func NewLabGrader(ctx context.Context, lab *labs.Lab, class *HandIns, options Options) (*LabGrader, error) {
	l, err := newLabReader(lab, class, options)
	if err == nil {
		l.grader, l.Unavailable = grader.New(ctx, lab, options.Nodes)
	}
	return l, err
}

// newLabReader is a LabGrader that can find and read work, and has no runtime yet.
func newLabReader(lab *labs.Lab, class *HandIns, options Options) (*LabGrader, error) {
	l := &LabGrader{lab: lab, class: class, options: options, values: newClassValues(lab, class.Owners())}
	solution, err := lab.Folder("solution")
	if err != nil {
		return nil, err
	}
	l.solution = solution
	if l.starter, err = lab.Starter(); err != nil {
		return nil, err
	}
	if l.digest, err = lab.Digest(); err != nil {
		return nil, err
	}
	l.starterDigest = workspace.WorkDigest(lab, l.starter)
	l.isBuiltin = slices.Contains(labs.BuiltinNames(), lab.Name)
	known := newLabNames(append([]string{lab.Name}, labs.BuiltinNames()...), true)
	if options.Course != nil {
		known = labNamesOf(options.Course)
	}
	l.query = submission.Query{
		Options: submission.Options{MaxBytes: int64(lab.Limits.Submission), MaxFiles: lab.Limits.Files, Skip: lab.Ignores},
		Expects: normalize.TopNames(lab, l.starter, solution), Marker: workspace.MarkerPath, Lab: lab.Name, LabOf: known.of, LabOfDownload: known.ofDownload,
	}
	for name, file := range l.starter.Overlay(solution) {
		if !file.Dir && path.Dir(name) != "." {
			l.query.Nested = append(l.query.Nested, path.Base(name))
		}
	}
	if len(lab.Parameters) > 0 {
		for dir, files := range map[string]labs.Files{"starter": l.starter, "solution": solution} {
			for name := range files {
				l.labsText += rawFile(lab, dir+"/"+name) + "\n"
			}
		}
	}
	return l, nil
}

// LabNames lists a course's labs.
func LabNames(course *labs.Course) (names []string) {
	for _, entry := range course.Labs {
		names = append(names, entry.Lab.Name)
	}
	return names
}

// PlaceOf returns a lab's place in a course, or nil if it has none.
func PlaceOf(course *labs.Course, lab string) *grader.CoursePlace {
	if course == nil || course.Lab(lab) == nil {
		return nil
	}
	entry := course.Lab(lab)
	place := &grader.CoursePlace{
		Name: course.Name, Title: course.Title, Index: slices.Index(LabNames(course), lab) + 1, Of: len(course.Labs),
		Weight: float64(entry.Weight), Due: entry.Due.Time, Assignment: entry.Assignment,
	}
	if len(course.Titles()) > 1 {
		place.Titles = course.Titles()
	}
	return place
}

// Close releases the runtime.
func (l *LabGrader) Close() error {
	l.replays.close()
	if l.Unavailable != nil {
		return nil
	}
	return l.grader.Close()
}

// prepared is a hand-in that is ready for its replay.
type prepared struct {
	grader.Submission
	facts grader.HandIn
	dir   string // where the work is in a folder on disk
	notes []message.Message
}

func (l *LabGrader) Grade(ctx context.Context, name string) grader.Result {
	p, err := l.prepare(name)
	if err != nil || l.Unavailable != nil {
		return l.ungraded(p, cmp.Or(err, l.Unavailable))
	}
	// A replay depends on nothing of a learner but their files and their values.
	key := fmt.Sprintf("%s %q", p.Files.Digest(), l.lab.ValuesFor(p.Learner))
	result := l.replays.once(ctx, key, func() grader.Result { return l.grader.Grade(ctx, p.Submission) })
	for i := range result.Steps {
		step := &result.Steps[i]
		step.File = under(p.dir, step.File)
		for k := range step.Checks {
			step.Checks[k].File = under(p.dir, step.Checks[k].File)
		}
	}
	return l.finish(result, p)
}

// finish adds what is known of the hand-in to its result.
func (l *LabGrader) finish(result grader.Result, p prepared) grader.Result {
	result.Submission, result.Learner, result.HandIn = p.Name, p.Learner, p.facts
	result.Course = PlaceOf(l.options.Course, l.lab.Name)
	if result.Status == grader.Passed {
		result.Withheld = "" // no doubt can have lowered full marks
	}
	result.AddNotes(p.notes...)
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

func (l *LabGrader) Current(name string, earlier grader.Result) (grader.Result, bool) {
	p, err := l.prepare(name)
	if err != nil {
		return earlier, false
	}
	now := l.ungraded(p, errors.New("not graded yet"))
	// Good results must not be lost because Docker is down today.
	if l.Unavailable != nil {
		now.Runtime, now.Engine = cmp.Or(l.options.Nodes.Runtime, runner.Auto), cmp.Or(l.options.Nodes.Engine, runner.Engines()[0])
	}
	holds := earlier.Lab == now.Lab && earlier.LabDigest == now.LabDigest && earlier.SubmissionDigest == now.SubmissionDigest &&
		earlier.Learner == now.Learner && earlier.Version == now.Version && earlier.Engine == now.Engine &&
		(earlier.Runtime == now.Runtime || now.Runtime == runner.Auto) && earlier.StartedAs == now.StartedAs &&
		(earlier.Withheld == now.Withheld || earlier.Status == grader.Passed)
	p.notes = nil // it has them already
	return l.finish(earlier, p), holds
}

func (l *LabGrader) named(name string) prepared {
	h := l.class.At(name)
	return prepared{Submission: grader.Submission{Name: Label(name), Learner: h.Owner}, facts: grader.HandIn{Owner: h.Owner}}
}

// prepare finds and reads the work, and settles the id from which its values are drawn.
func (l *LabGrader) prepare(name string) (prepared, error) {
	p, h := l.named(name), l.class.At(name)
	w, err := l.findWork(h)
	p.facts.LeftOut, p.facts.Untouched = w.unused, w.untouched
	if err != nil {
		return p, err
	}
	p.Files, p.dir, p.notes = w.files, w.place.Dir, w.notes
	p.facts.Late = w.place.Upload.Late
	p.facts.StartedLang, _ = workspace.ParseLang(w.marker.Lang)
	l.settleID(&p, h, w.marker.Learner)
	if !w.doubt.IsZero() {
		p.facts.Withheld, p.notes = grader.Ambiguous, append(p.notes, w.doubt)
	}
	starter := w.starter
	if len(l.lab.Parameters) > 0 && !l.values.same(p.Learner, cmp.Or(w.marker.Learner, h.Owner)) {
		given, err := l.starterFor(p.Learner)
		if err != nil {
			return p, err
		}
		starter = given.files
	}
	if w.untouched {
		return p, nil // an earlier version of the starter is nobody's own work
	}
	var text string
	p.facts.Fingerprints, p.facts.Unnamed, text = l.ownWork(w.files, starter)
	// The id that the instructor accepted may still be a classmate's.
	own := h.Owner
	if p.facts.StartedAs == "" {
		own = p.Learner
	}
	p.facts.ValuesOf = l.values.holders(text, l.labsText, own)
	return p, nil
}

// settleID takes the id that the work was started under if that is one of the owner's, or the instructor says so.
func (l *LabGrader) settleID(p *prepared, h *HandIn, started string) {
	if len(l.lab.Parameters) == 0 {
		return
	}
	another := started != "" && !l.values.same(started, h.Owner)
	if started == "" {
		started, another = l.values.startedUnder(p.Files, h.ids)
	}
	isOwn := slices.ContainsFunc(h.ids, func(id string) bool { return strings.EqualFold(id, strings.TrimSpace(started)) })
	var note message.Message
	switch {
	case !another && h.unsure && started == "":
		p.facts.Withheld, note = grader.UnknownID, message.New("handin.unknown-id").With("Owner", h.Owner)
	case !another:
		return
	case started != "" && isOwn:
		p.Learner = started
		return
	case started == "":
		p.facts.Withheld, note = grader.OtherID, message.New("handin.other-values").With("Owner", h.Owner)
	case l.options.UseStartedID.Has(h.Owner):
		p.Learner, p.facts.StartedAs = started, started
		note = message.New("handin.graded-as-started").With("Started", started).With("Owner", h.Owner)
	default:
		p.facts.Withheld, p.facts.StartedAs = grader.OtherID, started
		note = message.New("handin.other-id").With("Started", started).With("Owner", h.Owner)
	}
	if l.options.UseOwnID.Has(h.Owner) {
		p.facts.Withheld = ""
	}
	p.notes = append(p.notes, note)
}

func (l *LabGrader) ungraded(p prepared, cause error) (result grader.Result) {
	if none, isNone := errors.AsType[*noScore](cause); isNone {
		p.facts.Withheld = none.withheld
	} else if reason := refusalOf(cause); !reason.IsZero() {
		cause, p.facts.Withheld = labs.Refusal(reason), grader.Refused
	}
	if l.Unavailable == nil {
		result = l.grader.Ungraded(p.Submission, cause)
	} else {
		result = grader.Ungraded(l.lab, p.Submission, cause)
		result.LabDigest = l.digest
	}
	return l.finish(result, p)
}
