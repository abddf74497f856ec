package report

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"labctl/grader"
	"labctl/internal/base/term"
	"labctl/internal/class/roster"
)

// overview is a class's results in brief. It is made in one pass, and holds no transcripts.
type overview struct {
	Labs     []*labSummary
	Learners []*learnerRow
	roster   *roster.Roster // may be nil
	shards   map[grader.Shard]bool
}

// labSummary is how a class did in one lab.
type labSummary struct {
	Name, Title string
	Place       grader.CoursePlace // with a weight of 1 outside a course
	Tally       tally
	Steps       []*stepColumn
	causes      causeCounter
	marks       []*mark
}

// mark is a result in brief.
type mark struct {
	grader.Result     // without its steps and texts
	Number        int // its place among the lab's results, from 1
	Headline      string

	position int    // among all results, from 0
	cells    []cell // for the steps that were known when it was read
	hasWork  bool
	row      *learnerRow
	rival    string // another submission that goes by the same learner
}

// Missing reports whether nothing was handed in. It takes a nil mark.
func (m *mark) Missing() bool { return m == nil || m.Withheld == grader.NotHandedIn }

// Counts reports whether the score goes into gradebooks and totals. It takes a nil mark.
func (m *mark) Counts() bool { return m != nil && m.Scored() && m.rival == "" }

// share is the score as a fraction of the maximum.
func (m *mark) share() float64 {
	if m.Status == grader.Passed {
		return 1
	}
	return float64(m.Score) / float64(max(m.MaxScore, 1))
}

// survey reads the results once. The causes of failures and the cells of steps take time, and only html shows them.
func survey(results iter.Seq[grader.Result], rosterPath string, withCauses bool) (*overview, error) {
	o := &overview{shards: map[grader.Shard]bool{}}
	if rosterPath != "" {
		var err error
		if o.roster, err = roster.Read(rosterPath); err != nil {
			return nil, err
		}
	}
	position := 0
	for result := range results {
		if result.Shard != nil {
			o.shards[*result.Shard] = true
		}
		lab := o.lab(result)
		m := &mark{Number: len(lab.marks) + 1, Headline: term.Truncate(headline(result), 500), position: position}
		m.Result = grader.Result{Submission: result.Submission, Status: result.Status, Score: result.Score, MaxScore: result.MaxScore, HandIn: result.HandIn}
		m.Owner, m.Message = ownerOf(result), term.Truncate(firstLine(clean(result.Message)), 500)
		m.hasWork = result.SubmissionDigest != "" || result.Score > 0 || result.Withheld == grader.Ambiguous
		lab.marks = append(lab.marks, m)
		lab.Tally.add(result)
		lab.countSteps(result)
		if withCauses {
			lab.causes.add(result, m)
			m.cells = cells(result, lab.Steps)
		}
		position++
	}
	o.arrange()
	return o, nil
}

// arrange puts the labs in their course's order, and gives each learner a row.
func (o *overview) arrange() {
	slices.SortStableFunc(o.Labs, func(a, b *labSummary) int {
		return cmp.Or(strings.Compare(b.Place.Name, a.Place.Name), a.Place.Index-b.Place.Index)
	})
	o.seat()
}

func (o *overview) lab(result grader.Result) *labSummary {
	if i := slices.IndexFunc(o.Labs, func(lab *labSummary) bool { return lab.Name == result.Lab }); i >= 0 {
		return o.Labs[i]
	}
	lab := &labSummary{Name: result.Lab, Title: labTitle(result), Place: grader.CoursePlace{Weight: 1}}
	if result.Course != nil {
		lab.Place = *result.Course
	}
	o.Labs = append(o.Labs, lab)
	return lab
}

// Title is the course's, or else says how many labs there are.
func (o *overview) Title() string {
	switch len(o.Labs) {
	case 0:
		return ""
	case 1:
		return o.Labs[0].Title
	}
	return term.Line(cmp.Or(o.Labs[0].Place.Title, o.Labs[0].Place.Name, term.Plural(len(o.Labs), "lab")))
}

// Total is a learner's weighted total out of 100, in which missing work counts as nothing. It is ""
// while a lab that counts has no score yet, and for someone who handed in nothing at all.
func (o *overview) Total(row *learnerRow) string {
	var earned, weights float64
	for i, m := range row.Marks {
		weight := o.Labs[i].Place.Weight
		weights += weight
		if m.Counts() {
			earned += weight * m.share()
		} else if !m.Missing() && weight > 0 {
			return ""
		}
	}
	if weights == 0 || !slices.ContainsFunc(row.Marks, (*mark).Counts) {
		return ""
	}
	return points(100 * earned / weights)
}

// stepColumn is how a class did in one step.
type stepColumn struct {
	ID, Title string
	passed    int // of all that have a score
	// Failed counts those of the Tried who did not pass. An untouched starter and a step that was never reached are no try.
	Tried, Failed int
}

func (lab *labSummary) countSteps(result grader.Result) {
	for k, step := range result.Steps {
		i := slices.IndexFunc(lab.Steps, func(c *stepColumn) bool { return c.ID == step.ID })
		if i < 0 {
			i, lab.Steps = len(lab.Steps), append(lab.Steps, &stepColumn{ID: step.ID, Title: stepTitle(step)})
		}
		column := lab.Steps[i]
		switch {
		case !result.Scored():
		case step.Status == grader.Passed:
			column.passed++
			column.Tried++
		case step.Status == grader.Failed && !result.Untouched && result.Message == "" && isOwn(step, result.Steps[:k]):
			column.Failed++
			column.Tried++
		}
	}
}

// isOwn reports whether a step's failure says something of that step: the learner came to it, and no earlier fault is the cause.
func isOwn(step grader.StepResult, earlier []grader.StepResult) bool {
	if step.Message != "" {
		return step.Reason != grader.ReasonNoScript && !slices.ContainsFunc(earlier, func(e grader.StepResult) bool { return e.Message == step.Message })
	}
	return slices.ContainsFunc(step.Checks, func(c grader.CheckResult) bool {
		return c.Status == grader.Failed && c.Reason != grader.ReasonWorkNotDone
	})
}

// PassRate is the percentage of graded submissions that passed the step.
func (lab *labSummary) PassRate(c *stepColumn) int {
	return 100 * c.passed / max(len(lab.Tally.scores), 1)
}

// Due is the lab's deadline, in the time zone in which the course gave it, or "".
func (lab *labSummary) Due() string {
	if lab.Place.Due.IsZero() {
		return ""
	}
	return lab.Place.Due.Format("2006-01-02 15:04")
}

// isUnderWay reports whether a learner should have done the lab: it is due, or it has no deadline and half the class has begun.
func (o *overview) isUnderWay(lab *labSummary, now time.Time) bool {
	if !lab.Place.Due.IsZero() {
		return lab.Place.Due.Before(now)
	}
	begun := 0
	for _, m := range lab.marks {
		if !m.Missing() && !m.Untouched {
			begun++
		}
	}
	return 2*begun >= len(o.Learners)
}

// standing is how a learner does in the labs that are under way.
type standing struct {
	*learnerRow
	Percent int
	NotDone []string // the labs that are missing or untouched
}

// behind lists who has under half the points of the labs that are under way, or has not begun two of them. The lowest is first.
func (o *overview) behind(now time.Time) (late []standing) {
	underWay := make([]bool, len(o.Labs))
	for i, lab := range o.Labs {
		underWay[i] = lab.Place.Weight > 0 && o.isUnderWay(lab, now)
	}
	for _, row := range o.Learners {
		s := standing{learnerRow: row}
		var earned, weights float64
		for i, m := range row.Marks {
			if !underWay[i] || !m.Missing() && !m.Counts() { // what has no score yet says nothing
				continue
			}
			weights += o.Labs[i].Place.Weight
			if m.Counts() {
				earned += o.Labs[i].Place.Weight * m.share()
			}
			if m.Missing() || m.Untouched && m.Status != grader.Passed {
				s.NotDone = append(s.NotDone, term.Line(o.Labs[i].Name))
			}
		}
		if weights > 0 && (2*earned < weights || len(s.NotDone) >= 2) {
			s.Percent = int(math.Round(100 * earned / weights))
			late = append(late, s)
		}
	}
	slices.SortStableFunc(late, func(a, b standing) int { return a.Percent - b.Percent })
	return late
}

// within adds the lab's name to a learner's, if there are several labs.
func (o *overview) within(name string, lab *labSummary) string {
	if len(o.Labs) == 1 {
		return name
	}
	return name + " in " + lab.Name
}
