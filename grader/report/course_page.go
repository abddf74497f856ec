package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"time"

	"labctl/grader"
	"labctl/internal/base/term"
)

const (
	behindShown  = 12
	hardestShown = 12
)

// CoursePages writes the html report of a course as several files: a page for each lab, and then one that leads to them.
type CoursePages struct {
	Name    string // of the course's own file
	LabsDir string // the folder beside that file, which has each lab's page under its PageName
	Roster  string // as in Options

	class overview
}

// WriteLab writes the page of one lab, and keeps its summary for Write.
func (c *CoursePages) WriteLab(w io.Writer, results iter.Seq[grader.Result]) error {
	class, err := survey(results, c.Roster, true)
	if err != nil {
		return err
	}
	c.class.Labs, c.class.roster = append(c.class.Labs, class.Labs...), class.roster
	buffered := bufio.NewWriter(w)
	return cmp.Or(writeLabPage(buffered, class, results, "../"+url.PathEscape(c.Name)), buffered.Flush())
}

// Write writes the course's own page, after those of its labs.
func (c *CoursePages) Write(w io.Writer) error {
	c.class.arrange()
	buffered := bufio.NewWriter(w)
	return cmp.Or(renderPage(buffered, "course.html", newCoursePage(&c.class, c.LabsDir, time.Now())), buffered.Flush())
}

// coursePage is the report of several labs.
type coursePage struct {
	*overview
	Sections           []labSection
	Behind, MoreBehind []standing
	Hardest            []hardStep
	Ungraded           []string
	Median             string // of the totals
}

// labSection is a lab's part of a course's page.
type labSection struct {
	*labSummary
	Number int
	Page   string // its own report, or "" if there is none
	Bars   []bar
}

type hardStep struct {
	*stepColumn
	Lab     labSection
	Percent int    // of those who tried it, who failed
	Cause   *cause // the most common; may be nil
}

func newCoursePage(class *overview, labPages string, now time.Time) coursePage {
	page := coursePage{overview: class}
	for i, lab := range class.Labs {
		section := labSection{labSummary: lab, Number: i + 1, Bars: distribution(lab.Tally)}
		if labPages != "" {
			section.Page = "./" + url.PathEscape(labPages) + "/" + url.PathEscape(PageName(lab.Name))
		}
		page.Sections = append(page.Sections, section)
		page.Hardest = append(page.Hardest, section.hardSteps()...)
		for _, m := range lab.marks {
			if !m.Missing() && m.Status == grader.Error {
				page.Ungraded = append(page.Ungraded, term.Line(class.within(m.row.ID, lab))+": "+m.Headline)
			}
		}
	}
	// Adding a few who passed keeps a step that only one early learner has failed from coming first.
	difficulty := func(s hardStep) int { return 1e6 * s.Failed / (s.Tried + 3) }
	slices.SortStableFunc(page.Hardest, func(a, b hardStep) int { return difficulty(b) - difficulty(a) })
	page.Hardest = page.Hardest[:min(len(page.Hardest), hardestShown)]
	behind := class.behind(now)
	page.Behind, page.MoreBehind = behind[:min(len(behind), behindShown)], behind[min(len(behind), behindShown):]
	var totals []float64
	for _, row := range class.Learners {
		if total, err := strconv.ParseFloat(class.Total(row), 64); err == nil {
			totals = append(totals, total)
		}
	}
	slices.Sort(totals)
	if n := len(totals); n > 0 {
		page.Median = decimal((totals[(n-1)/2] + totals[n/2]) / 2)
	}
	return page
}

func (s labSection) hardSteps() (steps []hardStep) {
	causes := s.Causes()
	for _, column := range s.Steps {
		if column.Failed == 0 {
			continue
		}
		step := hardStep{stepColumn: column, Lab: s, Percent: 100 * column.Failed / column.Tried}
		if i := slices.IndexFunc(causes, func(c *cause) bool { return c.stepID == column.ID }); i >= 0 {
			step.Cause = causes[i]
		}
		steps = append(steps, step)
	}
	return steps
}

// BehindCount is the number of learners who are falling behind.
func (p coursePage) BehindCount() int { return len(p.Behind) + len(p.MoreBehind) }

// Link leads to a mark's transcript, or else to its lab's section.
func (s labSection) Link(m *mark) string {
	if s.Page == "" {
		return fmt.Sprintf("#lab%d", s.Number)
	}
	return fmt.Sprintf("%s#s%d", s.Page, m.Number)
}

// Look is the style of a mark's cell. It takes a nil mark.
func (m *mark) Look() string {
	switch {
	case m.Missing():
		return "none"
	case !m.Counts():
		return "error"
	case m.Status == grader.Failed && m.Untouched:
		return "blocked"
	case m.Status == grader.Failed && 2*m.Score >= m.MaxScore:
		return "partial"
	}
	return string(m.Status)
}
