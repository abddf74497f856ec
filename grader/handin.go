package grader

import "time"

// HandIn is what grading a class learns about a submission, beside its grade.
type HandIn struct {
	// Owner is who handed it in: with a roster their login, and else what the submission is called.
	// It differs from Result.Learner where the work has the values of another id.
	Owner string `json:"owner,omitempty"`
	// Withheld says why no gradebook may get the score. It is empty if one may, or if grading itself failed.
	Withheld Withheld `json:"withheld,omitempty"`
	// StartedAs is the id that the work was started under, if that is not the owner's and is known.
	StartedAs string `json:"started_as,omitempty"`
	Late      bool   `json:"late,omitempty"`      // as the LMS marked it
	Untouched bool   `json:"untouched,omitempty"` // the work is still the starter
	// StartedLang is the language in which the learner took the lab, if the folder says.
	StartedLang string `json:"started_lang,omitempty"`

	// LeftOut names the learner's other uploads: earlier attempts, and files that are no part of the work.
	// For a lab of a course that was not handed in, it names work that does not say which lab it is for.
	LeftOut []string `json:"left_out,omitempty"`

	// Fingerprints has a hash for each file of the learner's own work: less the starter, comments and spacing.
	Fingerprints map[string]string `json:"fingerprints,omitempty"`
	// Unnamed has the same without the names of tasks and other free text, for the files that have any.
	Unnamed map[string]string `json:"fingerprints_unnamed,omitempty"`
	// ValuesOf lists the classmates whose parameter values the work holds in place of its owner's.
	ValuesOf []string `json:"values_of,omitempty"`
}

// Withheld is a reason to keep a result out of gradebooks. It is the same in every language.
type Withheld string

// A result that is withheld may still have a score, which may be low through no fault in the work.
// Full marks are never withheld.
const (
	NotHandedIn Withheld = "not-handed-in" // the learner's hand-in has nothing for this lab of the course
	NoWork      Withheld = "no-work"       // nothing in it looks like the lab
	Refused     Withheld = "refused"       // it is empty, cannot be read, or is over the lab's limits
	Ambiguous   Withheld = "ambiguous"     // it holds versions that differ
	OtherID     Withheld = "other-id"      // it was started under another id, which has other values
	UnknownID   Withheld = "unknown-id"    // only a roster can tell from which id its values are drawn
)

// CoursePlace is a lab's place in the course that it was graded in.
type CoursePlace struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Titles holds the title by language, and under "" the one for any other. It is empty if there is only one.
	Titles     map[string]string `json:"titles,omitempty"`
	Index      int               `json:"index"` // from 1
	Of         int               `json:"of"`
	Weight     float64           `json:"weight"`
	Due        time.Time         `json:"due,omitzero"`
	Assignment string            `json:"assignment,omitempty"` // the title of its column in a gradebook
}

// Scored reports whether a gradebook may get the result's score.
func (r Result) Scored() bool { return r.Status != Error && r.Withheld == "" }
