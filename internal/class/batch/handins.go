package batch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"labctl/internal/base/suggest"
	"labctl/internal/base/term"
	"labctl/internal/class/roster"
	"labctl/internal/class/submission"
)

// HandIn is one learner's files, and who that is.
type HandIn struct {
	*submission.HandIn
	Owner string
	// ids are all that the learner may rightly have started a lab under. The first is Owner.
	ids []string
	// unsure says that Owner was made up from an LMS's file name, and is no id that the learner knows.
	unsure bool
}

// HandIns is a class: one hand-in for each learner.
type HandIns struct {
	All []*HandIn
	// Remarks tell the instructor of files that are nobody's, or may be another's.
	Remarks []string

	files  *submission.Class
	byPath map[string]*HandIn

	mutex    sync.Mutex
	unlisted map[string][]*HandIn // by the name of a lab that the course does not have
}

// noteUnlisted records that a hand-in lacks one of the course's labs, and has another in its place.
func (c *HandIns) noteUnlisted(lab string, h *HandIn) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !slices.Contains(c.unlisted[lab], h) {
		c.unlisted[lab] = append(c.unlisted[lab], h)
	}
}

// Unlisted tells, after grading, of work on labs that the course does not have. It is "" if there was none.
func (c *HandIns) Unlisted() string {
	var names []string
	for _, lab := range slices.Sorted(maps.Keys(c.unlisted)) {
		names = append(names, fmt.Sprintf("%q (%s)", lab, term.Plural(len(c.unlisted[lab]), "learner")))
	}
	if names == nil {
		return ""
	}
	return "Not graded, since the course has no such lab: " + term.Truncate(strings.Join(names, ", "), 400) + ". If you have renamed one, give it its old name again."
}

// Identity says how to tell whose a hand-in is.
type Identity struct {
	Learner string         // if set, it is every hand-in's owner
	Roster  *roster.Roster // may be nil
	// Assignments are the names of the labs and the course. A clone is named ASSIGNMENT-LOGIN.
	Assignments []string
}

// Gather finds the hand-ins that paths name, and joins those of one learner.
func Gather(paths []string, identity Identity) *HandIns {
	files := submission.Collect(paths)
	class := &HandIns{files: files, byPath: map[string]*HandIn{}, unlisted: map[string][]*HandIn{}}
	for _, stray := range files.Strays {
		class.Remarks = append(class.Remarks, fmt.Sprintf("Left out %s: it is not named as a learner's.", stray))
	}
	if files.Unopened != nil {
		class.Remarks = append(class.Remarks, fmt.Sprintf("Took each of these for one learner's work, though it looks like a class's download: %s. "+
			"Downloads are opened only if nothing else is named. Name them alone, or unpack them and name what they hold, as in FOLDER/*.",
			term.Truncate(strings.Join(files.Unopened, ", "), 400)))
	}
	var names []string
	for _, h := range files.HandIns {
		names = append(names, submission.Name(h.Path))
	}
	for _, assignment := range identity.Assignments {
		if first := slices.Index(names, assignment); first < 0 || !slices.Contains(names[first+1:], assignment) {
			continue
		}
		for i, h := range files.HandIns {
			if names[i] == assignment { // as in class/*/LAB
				names[i] = submission.Name(filepath.Dir(h.Path))
			}
		}
	}
	if identity.Roster != nil {
		identity.Roster.ExpectClones(identity.Assignments, names)
	}
	prefix := sharedPrefix(names)
	joined := map[string]*HandIn{}
	for i, h := range files.HandIns {
		one, certain := identity.of(h, Label(names[i]))
		if login, isClone := strings.CutPrefix(one.Owner, prefix); isClone && prefix != "" {
			one.ids = append(one.ids, login)
		}
		if earlier := joined[one.Owner]; earlier != nil && certain {
			earlier.Join(h)
			earlier.ids = append(earlier.ids, one.ids...)
			continue
		}
		if certain {
			joined[one.Owner] = one
		}
		class.All = append(class.All, one)
	}
	for _, h := range class.All {
		class.byPath[h.Path] = h
	}
	class.Remarks = append(class.Remarks, doubtsOf(class, len(paths), identity)...)
	return class
}

// doubtsOf tells of names that may have made one learner of several, or several of one.
func doubtsOf(class *HandIns, arguments int, identity Identity) (remarks []string) {
	if len(class.files.HandIns) == 1 && arguments > 1 && class.All[0].Upload.LMS == submission.Canvas {
		remarks = append(remarks, fmt.Sprintf("Took all for the uploads of one learner, %s, since they are named as Canvas names those: NAME_USER_FILE_ORIGINAL. "+
			"If they are from several, rename them.", class.All[0].Owner))
	}
	downloads := map[string]string{} // by the person's name
	for _, h := range class.All {
		if h.Upload.LMS != submission.Moodle || identity.Roster != nil {
			continue
		}
		if other, seen := downloads[h.Upload.Person]; seen && other != h.Download() {
			return append(remarks, "Moodle gives a learner another number in each assignment, so each download has rows of its own. Give --roster to join them.")
		}
		downloads[h.Upload.Person] = h.Download()
	}
	return remarks
}

// sharedPrefix is what all of several names start with, up to a hyphen, as the clones of one assignment do.
func sharedPrefix(names []string) string {
	if len(names) < 2 {
		return ""
	}
	prefix := names[0]
	for slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }) {
		prefix = prefix[:len(prefix)-1]
	}
	return prefix[:strings.LastIndex(prefix, "-")+1]
}

// of finds a hand-in's owner. It is certain if any other hand-in with that owner is from the same person,
// which two folders that are both named "work" need not be.
func (identity Identity) of(h *submission.HandIn, name string) (one *HandIn, certain bool) {
	as := func(ids ...string) *HandIn { return &HandIn{HandIn: h, Owner: ids[0], ids: ids} }
	if identity.Learner != "" {
		return as(identity.Learner), false
	}
	if identity.Roster != nil {
		if learner, err := identity.Roster.Find(Label(h.Path), name); err == nil {
			return as(append(identity.Roster.IDs(learner), name)...), true
		}
	}
	if h.Upload.LMS != submission.NoLMS {
		one = as(Label(h.Upload.ID()), h.Upload.Person, name)
		one.unsure = true
		return one, false
	}
	login := name
	for _, assignment := range identity.Assignments {
		if rest, cloned := strings.CutPrefix(name, assignment+"-"); cloned && rest != "" && len(rest) < len(login) {
			login = rest
		}
	}
	return as(login, name), login != name
}

// Paths lists the path that stands for each hand-in.
func (c *HandIns) Paths() []string {
	paths := make([]string, len(c.All))
	for i, h := range c.All {
		paths[i] = h.Path
	}
	return paths
}

// Owners lists each hand-in's owner.
func (c *HandIns) Owners() []string {
	owners := make([]string, len(c.All))
	for i, h := range c.All {
		owners[i] = h.Owner
	}
	return owners
}

// At returns the hand-in that one of Paths stands for.
func (c *HandIns) At(path string) *HandIn { return c.byPath[path] }

// Close releases the downloads.
func (c *HandIns) Close() error { return c.files.Close() }

// Learners is the value of a flag that names learners by their ids, or "all".
type Learners []string

// Has reports whether the flag names this learner.
func (l Learners) Has(owner string) bool {
	return slices.ContainsFunc(l, func(id string) bool { return id == "all" || strings.EqualFold(strings.TrimSpace(id), owner) })
}

// Check refuses an id that is none of the owners.
func (l Learners) Check(flag string, owners []string) error {
	for _, id := range l {
		if id != "all" && !slices.ContainsFunc(owners, Learners{id}.Has) {
			return fmt.Errorf("%s: nobody in this class has the id %q.%s Name who handed the work in, or say all.", flag, id, suggest.Hint(id, owners))
		}
	}
	return nil
}
