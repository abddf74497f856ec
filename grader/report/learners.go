package report

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/class/roster"
	"labctl/internal/class/submission"
)

// Learner is one person of a class.
type Learner struct {
	ID      string
	Name    string // from the roster, if there is one
	Results []int  // the positions of their results among all, from 0
	// Total is their weighted total, if there is one and the results are of a whole course.
	Total string
	// Absent holds the titles of the labs that others have results of, and they have none.
	Absent []string
}

// Learners sorts results, of any number of labs, by whose they are. Of the options it uses Roster.
func Learners(results iter.Seq[grader.Result], options Options) ([]Learner, error) {
	class, err := survey(results, options.Roster, false)
	if err != nil {
		return nil, err
	}
	var learners []Learner
	for _, row := range class.Learners {
		learner := Learner{ID: row.ID, Name: row.Name()}
		for i, m := range row.Marks {
			if m != nil {
				learner.Results = append(learner.Results, m.position)
			} else if !row.second {
				learner.Absent = append(learner.Absent, class.Labs[i].Title)
			}
		}
		// Without the course's weights, a total would not be the instructor's.
		if len(class.Labs) > 1 && class.Labs[0].Place.Of == len(class.Labs) {
			learner.Total = class.Total(row)
		}
		if learner.Results != nil {
			learners = append(learners, learner)
		}
	}
	return learners, nil
}

// learnerRow is one person's marks in an overview.
type learnerRow struct {
	ID    string
	Marks []*mark // one for each lab; nil where there is no result
	entry roster.Learner
	// stranger is why the roster has no place for them, if so.
	stranger error
	// second says that the row has only the results for which the learner's first row had no room.
	second bool
}

// Name is the roster's, unless it would only repeat the id.
func (row *learnerRow) Name() string {
	if row.entry.Name == row.ID {
		return ""
	}
	return row.entry.Name
}

// ownerOf is who handed a result in. One that an older labctl wrote has only the other two fields.
func ownerOf(result grader.Result) string {
	return cmp.Or(result.Owner, result.Learner, submission.Name(result.Submission))
}

// seat gives each mark to its learner. With a roster, those who handed in nothing get a row too.
func (o *overview) seat() {
	for _, lab := range o.Labs {
		// The first release took class/ada/LAB for the work of "LAB".
		unnamed := slices.DeleteFunc(slices.Clone(lab.marks), func(m *mark) bool { return m.Owner != lab.Name || path.Dir(m.Submission) == "." })
		for _, m := range unnamed {
			if len(unnamed) > 1 || len(lab.marks) == 1 && len(o.Labs) > 1 {
				m.Owner = path.Base(path.Dir(m.Submission))
			}
		}
	}
	if o.roster != nil {
		var assignments, names []string
		for _, lab := range o.Labs {
			assignments = append(assignments, lab.Name)
			for _, m := range lab.marks {
				names = append(names, m.Owner)
			}
		}
		o.roster.ExpectClones(assignments, names)
	}
	rows := map[string]*learnerRow{}
	rowFor := func(key string, who learnerRow) *learnerRow {
		if rows[key] == nil {
			who.Marks = make([]*mark, len(o.Labs))
			rows[key], o.Learners = &who, append(o.Learners, &who)
		}
		return rows[key]
	}
	ids := map[roster.Learner]string{}
	if o.roster != nil {
		for _, entry := range o.roster.Learners {
			ids[entry] = o.roster.IDs(entry)[0]
		}
	}
	for i, lab := range o.Labs {
		for _, m := range lab.marks {
			who := o.identify(m, lab.Name)
			key := "id " + strings.ToLower(who.ID)
			if id, listed := ids[who.entry]; listed && who.stranger == nil {
				who.ID, key = id, "roster "+id
			}
			row := rowFor(key, who)
			if other := row.Marks[i]; other != nil {
				if kept := ofTwo(other, m, o.roster != nil || sideBySide(other, m)); kept != nil {
					row.Marks[i], m.row = kept, row
					continue
				}
				// They may be two people, so neither's page may show the other's.
				other.rival, m.rival = m.Submission, other.Submission
				who.second = true
				row = rowFor("path "+m.Submission, who)
			}
			row.Marks[i], m.row = m, row
		}
	}
	if o.roster != nil {
		for _, entry := range o.roster.Learners {
			rowFor("roster "+ids[entry], learnerRow{ID: ids[entry], entry: entry})
		}
	}
}

// identify finds a mark's learner on the roster. Without one, the submission's name is all there is.
func (o *overview) identify(m *mark, lab string) learnerRow {
	name := submission.Name(m.Submission)
	upload := submission.ParseUpload(name)
	who := learnerRow{ID: cmp.Or(strings.TrimPrefix(m.Owner, lab+"-"), m.Owner)}
	if upload.LMS != submission.NoLMS && m.Owner == name {
		who.ID = upload.ID()
	}
	unnamed := upload.LMS != submission.NoLMS && who.ID == upload.ID()
	switch {
	case o.roster != nil && unnamed:
		who.entry, who.stranger = o.roster.Find(m.Submission, name)
	case o.roster != nil:
		who.entry, who.stranger = o.roster.Find(m.Submission, m.Owner)
		if who.stranger != nil && upload.LMS != submission.NoLMS {
			who.entry, who.stranger = o.roster.Find(m.Submission, name)
		}
	case unnamed && upload.LMS == submission.Canvas:
		who.entry = roster.Learner{Name: upload.Person, ID: upload.User}
	case strings.Contains(who.ID, "@"):
		who.entry = roster.Learner{Name: who.ID, Login: who.ID, Email: who.ID}
	default:
		who.entry = roster.Learner{Name: who.ID, Login: who.ID}
	}
	return who
}

// sideBySide reports whether two submissions have one name in one folder, as an archive and its unpacked copy do.
func sideBySide(a, b *mark) bool {
	return submission.Stem(a.Submission) == submission.Stem(b.Submission)
}

// ofTwo chooses between two results of one learner in one lab, as separate runs or an older labctl
// give them. It is nil if only the instructor can.
func ofTwo(a, b *mark, onePerson bool) *mark {
	first, second := submission.ParseUpload(submission.Name(a.Submission)), submission.ParseUpload(submission.Name(b.Submission))
	switch {
	case !onePerson && (first.LMS == submission.NoLMS || second.LMS == submission.NoLMS):
		return nil
	case a.hasWork && (!b.hasWork || a.Scored() && b.Scored() && a.Score == b.Score):
		return a
	case !a.hasWork:
		return b
	}
	return nil
}

// PageName is the name of a file for a lab's or a learner's page, with nothing in it that leads elsewhere
// or that some system forbids.
func PageName(id string) string {
	var name strings.Builder
	for i, r := range id {
		if name.Len() > 150 {
			break
		}
		if r < ' ' || r == 0x7f || strings.ContainsRune(`/\:*?"<>|%#`, r) || i == 0 && r == '.' {
			fmt.Fprintf(&name, "_%02x", r)
		} else {
			name.WriteRune(r)
		}
	}
	if slices.Contains([]string{"", "con", "prn", "aux", "nul"}, strings.ToLower(id)) {
		name.WriteString("_")
	}
	return name.String() + ".html"
}
