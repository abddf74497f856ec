package report

import (
	"fmt"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
	"labctl/internal/class/submission"
)

// Held says, for each result that waits for the instructor, why it does and what to do.
func (o *overview) Held() (lines []string) {
	for _, lab := range o.Labs {
		for _, m := range lab.marks {
			if why := m.whyHeld(); why != "" {
				lines = append(lines, term.Line(fmt.Sprintf("%s: %s", o.within(m.row.ID, lab), why)))
			}
		}
	}
	for _, row := range o.Learners {
		if why := row.whyUnplaced(); why != "" {
			lines = append(lines, term.Line(row.ID+": "+why))
		}
	}
	return lines
}

// whyUnplaced tells of work that may be for one of the labs that count as not handed in.
func (row *learnerRow) whyUnplaced() string {
	var names []string
	for _, m := range row.Marks {
		if m != nil && m.Missing() {
			names = append(names, m.LeftOut...)
		}
	}
	if names == nil {
		return ""
	}
	slices.Sort(names)
	return fmt.Sprintf("nothing tells which lab the work in %s is for, so it is not graded. Name its folder, or the download that it came in, after the lab.",
		term.Truncate(strings.Join(slices.Compact(names), ", "), 200))
}

func (m *mark) whyHeld() string {
	switch upload := submission.ParseUpload(submission.Name(m.Submission)); {
	case m.rival != "" && !m.Missing():
		return fmt.Sprintf("%q and %q are both theirs. Leave one out.", m.Submission, m.rival)
	case m.Withheld == grader.OtherID && m.StartedAs != "" && m.Owner == upload.ID():
		return fmt.Sprintf("started as %q, and only a roster can tell if that is their id. Grade with a --roster that lists them, or with --use-started-id %s.", m.StartedAs, m.Owner)
	case m.Withheld == grader.OtherID && m.StartedAs != "":
		return fmt.Sprintf("started as %q. Grade with --use-started-id %s to take that id, or --use-own-id %[2]s to let %d/%d stand.", m.StartedAs, m.Owner, m.Score, m.MaxScore)
	case m.Withheld == grader.OtherID:
		return fmt.Sprintf("started under another id, which the files do not name. Grade it alone with --learner ID, or give --use-own-id %s to let %d/%d stand.", m.Owner, m.Score, m.MaxScore)
	case m.Withheld == grader.UnknownID:
		return "the lab has values for each learner, and a file name is no id. Grade with --roster."
	case m.Withheld == grader.Refused:
		return fmt.Sprintf("%s was refused. %s Ask for it again, or enter a zero yourself.", m.Submission, m.Message)
	case m.Withheld == grader.Ambiguous && m.Status != grader.Error:
		return fmt.Sprintf("%s holds other versions of the work, which differ. Remove those that do not count.", m.Submission)
	}
	return ""
}
