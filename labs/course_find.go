package labs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"labctl/content"
	"labctl/internal/base/plaintext"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/decode"
)

// A built-in course is the file NUMBER-NAME.course.toml beside the built-in labs. The number orders the courses.
const builtinCourseEnding = ".course.toml"

// IsCourse reports whether an argument names a course: a built-in one, a folder with a course.toml, or that file.
// A folder that is a lab as well counts as the lab.
func IsCourse(nameOrDir string) bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(nameOrDir, name))
		return err == nil
	}
	switch {
	case slices.Contains(BuiltinNames(), nameOrDir):
		return false
	case slices.Contains(BuiltinCourseNames(), nameOrDir), filepath.Base(nameOrDir) == CourseFileName:
		return true
	}
	return exists(CourseFileName) && !exists(FileName)
}

// FindCourse loads a built-in course by its name, or else the course in a folder, with all its labs.
// As in Find, a built-in name wins over a folder of that name.
func FindCourse(nameOrDir string, options Options) (*Course, error) {
	course, problems, err := findCourse(nameOrDir, options)
	return course.orBroken(problems, err)
}

// FindAll loads a lab, or every lab of a course.
func FindAll(nameOrDir string, options Options) ([]*Lab, error) {
	if !IsCourse(nameOrDir) {
		lab, err := Find(nameOrDir, options)
		if err != nil {
			return nil, err
		}
		return []*Lab{lab}, nil
	}
	course, err := FindCourse(nameOrDir, options)
	if err != nil {
		return nil, err
	}
	all := make([]*Lab, len(course.Labs))
	for i, entry := range course.Labs {
		all[i] = entry.Lab
	}
	return all, nil
}

func findCourse(nameOrDir string, options Options) (*Course, []Problem, error) {
	if i := slices.Index(BuiltinCourseNames(), nameOrDir); i >= 0 {
		course, document := parseBuiltinCourse(builtinCourseFiles()[i], options)
		return course, course.loadLabs(document, options, func(dir string) (fs.FS, string, string, error) {
			return nil, "", "", fmt.Errorf("there is no built-in lab %q.", dir)
		}), nil
	}
	dir := nameOrDir
	if filepath.Base(dir) == CourseFileName {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil, fmt.Errorf("%q is neither a built-in course nor a folder.%s", nameOrDir, suggest.Hint(nameOrDir, BuiltinCourseNames()))
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	return readCourse(os.DirFS(absolute), filepath.Base(absolute), filepath.ToSlash(dir), options, func(within string) (fs.FS, string, string, error) {
		location := filepath.FromSlash(within)
		if filepath.Base(location) == FileName {
			location = filepath.Dir(location)
		}
		if !filepath.IsAbs(location) {
			location = filepath.Join(dir, location)
		}
		folder, err := filepath.Abs(location)
		if filepath.IsLocal(location) {
			location = "." + string(filepath.Separator) + location // so that Find does not take it for a built-in lab
		}
		return os.DirFS(folder), filepath.Base(folder), location, err
	})
}

// LintCourse lists all that is wrong with a course file, and what Lint finds in each lab that is not built in.
// The error means that there is no such course.
func LintCourse(nameOrDir string) ([]Problem, error) {
	course, loading, err := findCourse(nameOrDir, Options{})
	if err != nil {
		return nil, err
	}
	var problems []Problem
	for _, problem := range loading {
		if problem.File == CourseFileName {
			problems = append(problems, problem.within(course.dir))
		}
	}
	problems = append(problems, course.shadowed()...)
	for _, entry := range course.Labs {
		if entry.Location == "" || slices.Contains(BuiltinNames(), entry.Location) {
			continue
		}
		found, err := Lint(entry.Location)
		if err != nil {
			return nil, err
		}
		problems = append(problems, found...)
	}
	return problems, nil
}

// shadowed warns of a lab that lies in the course's folder, while a built-in lab of its name is used instead.
func (c *Course) shadowed() (warnings []Problem) {
	if c.FS == nil {
		return nil
	}
	top := decode.Parse(c.source).Top()
	for i, entry := range c.Labs {
		if _, err := fs.Stat(c.FS, path.Join(entry.Source, FileName)); err == nil && slices.Contains(BuiltinNames(), entry.Source) {
			warnings = append(warnings, Problem{
				File: CourseFileName, Line: top.Key("labs").Index(i).Key("lab").Span().First, Warning: true,
				Message: fmt.Sprintf(`this is the built-in lab, not your folder of that name: write "./%s" for the folder.`, entry.Source),
			}.within(c.dir))
		}
	}
	return warnings
}

// BuiltinCourseNames lists the courses that are in the binary, in the order in which to take them.
func BuiltinCourseNames() []string {
	var names []string
	for _, file := range builtinCourseFiles() {
		names = append(names, builtinCourseName(file))
	}
	return names
}

// BuiltinCourses loads the courses that are in the binary, in the order in which to take them.
func BuiltinCourses(options Options) ([]*Course, error) {
	var all []*Course
	for _, name := range BuiltinCourseNames() {
		course, err := FindCourse(name, options)
		if err != nil {
			return nil, err
		}
		all = append(all, course)
	}
	return all, nil
}

func builtinCourseFiles() []string {
	files, _ := fs.Glob(content.Labs, "*"+builtinCourseEnding)
	return files
}

func builtinCourseName(file string) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(file, builtinCourseEnding), "-")
	return name
}

func parseBuiltinCourse(file string, options Options) (*Course, *decode.Document) {
	data, _ := content.Labs.ReadFile(file)
	return parseCourse(builtinCourseName(file), plaintext.Decode(data), options)
}

// placeInBuiltinCourse fills in a built-in lab's Course and Order.
func (l *Lab) placeInBuiltinCourse() {
	order := 0
	for _, file := range builtinCourseFiles() {
		course, _ := parseBuiltinCourse(file, l.options)
		for _, entry := range course.Labs {
			order++
			if entry.Source == l.Name {
				l.Course, l.Order = course.Title, order
				return
			}
		}
	}
}
