package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"labctl/internal/base/message"
	"labctl/labs"
)

const courseName = "course.json"

// ErrNoCourse means that neither a folder nor any above it is a course's.
var ErrNoCourse = errors.New("no course has been started")

// Course is a started course: a folder with a started folder for each of its labs.
type Course struct {
	Dir string `json:"-"` // absolute

	Format  int               `json:"format"`
	Name    string            `json:"name"`
	Titles  map[string]string `json:"titles"`            // by language
	Source  string            `json:"source"`            // where it came from, for `labctl start` to look again
	Learner string            `json:"learner,omitempty"` // only if it was given
	Labs    []CourseLab       `json:"labs"`
}

// CourseLab is one of a course's labs, whose folder has its name.
type CourseLab struct {
	Name string    `json:"name"`
	Due  time.Time `json:"due,omitzero"`
}

// OpenCourse finds the started course at or above dir.
func OpenCourse(dir string) (*Course, error) {
	at, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(at); err != nil {
		return nil, ErrNoCourse
	}
	for ; ; at = filepath.Dir(at) {
		course := &Course{Dir: at}
		switch err := load(at, courseName, course); {
		case err == nil:
			course.Labs = slices.DeleteFunc(course.Labs, func(lab CourseLab) bool { return fitForFolder(lab.Name) != nil || filepath.Base(lab.Name) != lab.Name })
			return course, nil
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
			return nil, err
		case at == filepath.Dir(at):
			return nil, ErrNoCourse
		}
	}
}

// Title is the course's name for people.
func (c *Course) Title(lang string) string {
	return cmp.Or(c.Titles[lang], c.Titles[message.English], c.Name)
}

// ChosenLang is the language that the course's labs remember, or "".
func (c *Course) ChosenLang() string {
	for _, lab := range c.Labs {
		if lang := (&Folder{Dir: filepath.Join(c.Dir, lab.Name)}).ChosenLang(); lang != "" {
			return lang
		}
	}
	return ""
}

// Open opens the folder of one of the course's labs.
func (c *Course) Open(lab CourseLab, lang string) (*Folder, error) {
	folder, err := c.open(lab.Name, lang)
	if err == nil && folder.Lab.Name != lab.Name { // its score and its zip would be the other lab's
		return nil, message.New("start.lab-folder-renamed").With("Lab", lab.Name).With("Other", folder.Lab.Name)
	}
	return folder, err
}

func (c *Course) open(name, lang string) (*Folder, error) {
	dir := filepath.Join(c.Dir, name)
	if !IsStarted(dir) {
		return nil, message.New("start.lab-folder-gone").With("Lab", name)
	}
	return Open(dir, lang)
}

// Strays tells of work in folders that are none of the course's, as after a lab or its folder was renamed. It is empty
// if there is none. A copy of a lab that has been begun in its own folder is taken for a backup.
func (c *Course) Strays() message.Message {
	isBegun := func(name string) (lab string, begun bool) {
		folder, err := c.open(name, "")
		if err != nil || folder.Untouched() {
			return "", false
		}
		return folder.Lab.Name, true
	}
	isListed := func(name string) bool {
		return slices.ContainsFunc(c.Labs, func(lab CourseLab) bool { return lab.Name == name })
	}
	var names []string
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if !entry.IsDir() || isListed(entry.Name()) {
			continue
		}
		if lab, begun := isBegun(entry.Name()); begun {
			if _, hasOwn := isBegun(lab); !hasOwn || !isListed(lab) {
				names = append(names, entry.Name())
			}
		}
	}
	if names == nil {
		return message.Message{}
	}
	return message.New("progress.strays").With("Names", strings.Join(names, ", "))
}

// Next is the lab to work on: of those that are not done, the first that is due, or else the first. It is "" once all are.
func (c *Course) Next(now time.Time) string {
	var next CourseLab
	for _, lab := range c.Labs {
		if progressIn(filepath.Join(c.Dir, lab.Name)).Done() {
			continue
		}
		// A later lab goes first only if its deadline is close, since labs build on each other.
		urgent := lab.Due.After(now) && lab.Due.Before(now.AddDate(0, 0, 7))
		if next.Name == "" || urgent && (next.Due.Before(now) || lab.Due.Before(next.Due)) {
			next = lab
		}
	}
	return next.Name
}

// DueNote says when a lab is due, in the course's own time zone, and how soon that is. It is empty if it has no deadline.
func (l CourseLab) DueNote(now time.Time, done bool) message.Message {
	note := message.New("progress.due")
	switch left := l.Due.Sub(now); {
	case l.Due.IsZero():
		return message.Message{}
	case done:
	case left < 0:
		note = message.New("progress.overdue")
	case left < 24*time.Hour:
		note = message.New("progress.due-soon")
	case left < 30*24*time.Hour:
		note = message.New("progress.due-in").Count(int(left.Hours() / 24))
	}
	return note.With("Time", l.Due.Format("2006-01-02 15:04 -07:00"))
}

// Handout is a course as it comes to a learner.
type Handout struct {
	*labs.Course
	Titles map[string]string // by language
	Source string
}

// LabStart is what StartCourse did with one lab.
type LabStart struct {
	Started
	Name string
	Err  error // why it could not be started; the others still are
}

// StartCourse gives each lab of a course a folder in dir, with a learner's copy of the lab. Run again, it
// brings in new labs and corrections, and leaves the learner's work as it is.
func StartCourse(handout Handout, dir string, options Options) (*Course, []LabStart, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	old := &Course{Dir: dir}
	if err := load(dir, courseName, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	// A course's zip or repository may be renamed. A built-in course cannot be.
	mayBeRenamed := handout.FS != nil && slices.ContainsFunc(old.Labs, func(lab CourseLab) bool { return handout.Lab(lab.Name) != nil })
	switch {
	case IsStarted(dir):
		return nil, nil, message.New("start.course-in-lab").With("Dir", dir)
	case old.Name != "" && old.Name != handout.Name && !mayBeRenamed:
		return nil, nil, message.New("start.another-course").With("Dir", dir).With("Other", old.Name).With("Course", handout.Name)
	case labs.IsCourse(dir):
		return nil, nil, message.New("start.is-the-course").With("Dir", dir)
	}
	options = Options{Learner: cmp.Or(options.Learner, old.Learner), Lang: cmp.Or(options.Lang, old.ChosenLang()), course: handout.Name}
	course := &Course{Dir: dir, Format: Format, Name: handout.Name, Titles: handout.Titles, Source: handout.Source, Learner: options.Learner}
	for _, entry := range handout.Labs {
		var m marker
		at := filepath.Join(dir, entry.Lab.Name)
		if err := fitForFolder(entry.Lab.Name); err != nil {
			return nil, nil, err
		}
		// One id holds for the whole course, so none of its labs changes id unless all can.
		if load(at, markerName, &m) == nil && !SameValues(entry.Lab, m.Learner, cmp.Or(options.Learner, m.Learner)) {
			return nil, nil, anotherLearners(at, m, marker{Learner: options.Learner})
		}
		options.Learner = cmp.Or(options.Learner, m.Learner)
		course.Labs = append(course.Labs, CourseLab{entry.Lab.Name, entry.Due.Time})
	}
	var starts []LabStart
	for _, entry := range handout.Labs {
		location := "./" + copyDir + "/" + entry.Lab.Name
		if handout.FS == nil { // a built-in course, whose labs come with labctl
			location = entry.Lab.Name
		}
		_, started, err := bringIn(entry.Lab, location, filepath.Join(dir, entry.Lab.Name), options)
		starts = append(starts, LabStart{started, entry.Lab.Name, err})
	}
	return course, starts, Store(&Folder{Dir: dir}, courseName, course)
}

func isCourse(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, OwnDir, courseName))
	return err == nil
}
