package labs

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"labctl/internal/base/plaintext"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/decode"
)

// CourseFileName is the file that makes a folder a course.
const CourseFileName = "course.toml"

// CourseFormat is the newest version of the course format that this labctl reads.
const CourseFormat = 1

// Course is a loaded, valid course: labs in the order in which to take them. docs/course.md describes the format.
type Course struct {
	Name string
	FS   fs.FS // the course's folder; nil for a built-in course

	Format  int         `toml:"format,required" doc:"The version of the course format: write format = 1."`
	Title   string      `toml:"title,required,translated" doc:"The course's name for people."`
	Summary string      `toml:"summary,translated" doc:"What it teaches, in one line."`
	Labs    []CourseLab `toml:"labs,required" doc:"The labs, in order: write one [[labs]] table for each."`

	titles map[string]string
	source string
	dir    string // how to spell the course's folder in a message
}

// CourseLab is a lab in its place in a course.
type CourseLab struct {
	Lab *Lab
	// Location finds the lab again: a built-in name, or a folder. From FindCourse it is an argument for Find,
	// and from LoadCourse a path within the course's folder that starts with "./".
	Location string

	Source     string `toml:"lab,required" doc:"A built-in lab's name, or a folder from this file, such as \"./web-config\"."`
	Weight     Weight `toml:"weight" doc:"How much it counts in the course's total. The default is 1."`
	Due        Due    `toml:"due" doc:"When it is to be handed in, such as 2027-02-01T23:59:00+09:00."`
	Assignment string `toml:"assignment" doc:"The title of its column in the gradebook. The default is the lab's name."`
}

// Weight is a lab's share in a course's total, relative to the other labs.
type Weight float64

// Fill reads a number that is not negative.
func (w *Weight) Fill(at decode.At, raw any) {
	number, isNumber := raw.(float64)
	if whole, isWhole := raw.(int64); isWhole {
		number, isNumber = float64(whole), true
	}
	if !isNumber || math.IsNaN(number) || number < 0 || number > 1e6 {
		at.Errorf("weight must be a number from 0 to 1000000 without quotes, as in weight = 2.")
	}
	*w = Weight(number)
}

// Due is a deadline. It is zero if there is none.
type Due struct{ time.Time }

// Fill reads a date and time with its offset. Without one, a deadline would differ from machine to machine.
func (d *Due) Fill(at decode.At, raw any) {
	moment, isTime := raw.(time.Time)
	example := "2027-02-01T23:59:00"
	// These are the TOML library's names for the kinds of value that have no offset.
	switch zone := moment.Location().String(); {
	case !isTime || zone == "time-local":
	case zone == "date-local":
		example = moment.Format(time.DateOnly) + "T23:59:00"
	case zone == "datetime-local":
		example = moment.Format("2006-01-02T15:04:05")
	default:
		d.Time = moment
		return
	}
	at.Errorf("due needs a date, a time and the offset of your time zone, without quotes, as in due = %s+09:00.", example)
}

// LoadCourse reads a course whose labs are all built in or within its folder, as in one that was handed out.
// If the course or one of its labs is at fault, the error is a *BrokenError.
func LoadCourse(folder fs.FS, name string, options Options) (*Course, error) {
	course, problems, err := readCourse(folder, name, name, options, func(dir string) (fs.FS, string, string, error) {
		if !fs.ValidPath(dir) || dir == "." {
			return nil, "", "", fmt.Errorf("%q is not within the course's folder: hand out the copy that `labctl export` writes.", dir)
		}
		sub, err := fs.Sub(folder, dir)
		return sub, path.Base(dir), "./" + dir, err
	})
	return course.orBroken(problems, err)
}

// labOpener opens the folder that a course names, and gives the lab's name and its Location.
type labOpener func(dir string) (folder fs.FS, name, location string, err error)

func (c *Course) orBroken(problems []Problem, err error) (*Course, error) {
	switch {
	case err != nil:
		return nil, err
	case len(problems) > 0:
		return nil, &BrokenError{Dir: c.dir, Problems: problems}
	}
	return c, nil
}

// readCourse returns as much of a course as can be read. Each problem's File is relative to the course's folder.
func readCourse(folder fs.FS, name, dir string, options Options, open labOpener) (*Course, []Problem, error) {
	data, err := fs.ReadFile(folder, CourseFileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s is not a course: it has no %s", dir, CourseFileName)
	} else if err != nil {
		return nil, nil, err
	}
	course, document := parseCourse(name, plaintext.Decode(data), options)
	course.FS, course.dir = folder, dir
	return course, course.loadLabs(document, options, open), nil
}

// parseCourse reads the course file alone.
func parseCourse(name, source string, options Options) (*Course, *decode.Document) {
	document := decode.Parse(source)
	document.Lang = options.Lang
	course, top := &Course{Name: name, source: source, dir: name}, document.Top()
	format, _ := document.Root["format"].(int64)
	if format > CourseFormat {
		top.Key("format").Errorf("this course has format %d, and this labctl reads up to %d: upgrade labctl.", format, CourseFormat)
	}
	if document.Root == nil || format > CourseFormat {
		return course, document
	}
	decode.Into(top, document.Root, course)
	course.titles = map[string]string{}
	for key, value := range document.Root {
		title, _ := value.(string)
		if lang, isTitle := strings.CutPrefix(key, "title_"); isTitle {
			course.titles[lang] = title
		} else if key == "title" {
			course.titles[""] = title
		}
	}
	for i := range course.Labs {
		if !top.Key("labs").Index(i).Key("weight").Present() {
			course.Labs[i].Weight = 1
		}
	}
	switch {
	case len(document.Problems()) > 0:
	case course.Format < 1:
		top.Key("format").Errorf("there is no format %d: write format = %d.", course.Format, CourseFormat)
	case strings.TrimSpace(course.Title) == "":
		top.Key("title").Errorf("the title is empty: write the course's name there.")
	case len(course.Labs) == 0:
		top.Key("labs").Errorf("the course has no labs: write a [[labs]] table for each.")
	case !slices.ContainsFunc(course.Labs, func(l CourseLab) bool { return l.Weight > 0 }):
		top.Key("labs").Errorf("every weight is 0, so there can be no total: let at least one lab count.")
	}
	return course, document
}

// loadLabs loads each lab, and returns the course file's problems followed by the labs' own.
func (c *Course) loadLabs(document *decode.Document, options Options, open labOpener) []Problem {
	var ofLabs []Problem
	named, assigned := map[string]int{}, map[string]int{} // the line where each was first used
	for i := range c.Labs {
		entry, at := &c.Labs[i], document.Top().Key("labs").Index(i)
		if _, isText := at.Table()["lab"].(string); !isText {
			continue // reported already
		}
		name, err := entry.load(options, open)
		if broken, isBroken := errors.AsType[*BrokenError](err); isBroken {
			for _, problem := range broken.Problems {
				ofLabs = append(ofLabs, problem.within(entry.dir()))
			}
		} else if err != nil {
			at.Key("lab").Errorf("%v", err)
			continue
		}
		// A learner's folder for a lab has the lab's name, and may lie on a disk that ignores case.
		if line, twice := named[strings.ToLower(name)]; twice {
			at.Key("lab").Errorf("the lab on line %d is named %q too: list a lab once, or rename one of the folders.", line, name)
		}
		named[strings.ToLower(name)] = at.Key("lab").Span().First
		if line, twice := assigned[entry.Assignment]; twice && entry.Assignment != "" {
			at.Key("assignment").Errorf("the lab on line %d has the assignment %q too: give each lab a column of its own.", line, entry.Assignment)
		}
		assigned[entry.Assignment] = at.Key("lab").Span().First
	}
	var problems []Problem
	for _, problem := range document.Problems() {
		problems = append(problems, Problem{File: CourseFileName, Line: problem.Line, Message: problem.Message})
	}
	return append(problems, ofLabs...)
}

// dir is the lab's folder from the course's, with slashes.
func (l *CourseLab) dir() string { return path.Clean(strings.ReplaceAll(l.Source, `\`, "/")) }

func (l *CourseLab) load(options Options, open labOpener) (name string, err error) {
	if slices.Contains(BuiltinNames(), l.Source) {
		l.Location = l.Source
		l.Lab, err = Find(l.Source, options)
		return l.Source, err
	}
	folder, name, location, err := open(l.dir())
	if err != nil {
		return "", err
	}
	// Each lab becomes a folder of the learner's, beside those of git and of labctl.
	if strings.HasPrefix(name, ".") {
		return "", fmt.Errorf("a lab of a course cannot be named %q: take the dot off the start of its folder's name.", name)
	}
	if _, err := fs.Stat(folder, FileName); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%q is neither a built-in lab nor a folder with a %s.%s A folder is named from this file, as in \"./my-lab\".",
			l.Source, FileName, suggest.Hint(l.Source, BuiltinNames()))
	}
	l.Location = location
	l.Lab, err = Load(folder, name, options)
	return name, err
}

// Titles holds the course's title by language, and under "" the one for any other.
func (c *Course) Titles() map[string]string { return c.titles }

// Lab finds one of the course's labs by its name, or returns nil.
func (c *Course) Lab(name string) *CourseLab {
	if i := slices.IndexFunc(c.Labs, func(l CourseLab) bool { return l.Lab.Name == name }); i >= 0 {
		return &c.Labs[i]
	}
	return nil
}
