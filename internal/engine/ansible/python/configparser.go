package python

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// INIDialect holds the options of configparser.ConfigParser that Ansible uses. The zero value is Python's default.
type INIDialect struct {
	InlineComments bool // a ; after white space starts a comment
	AllowNoValue   bool // a key may stand alone on its line
	CaseSensitive  bool // keys keep their case
}

// INI is a file as configparser reads it.
type INI struct {
	Sections []*Section // in the order of the file, without DEFAULT
	defaults Section
	dialect  INIDialect
}

// Section is the options under one heading.
type Section struct {
	Name    string
	Options []Option
}

// Option is one key and its value, not interpolated.
type Option struct {
	Key, Value string
	NoValue    bool
	Line       int
}

// INIFault is a way in which a file can be wrong.
type INIFault int

// The faults that configparser tells apart.
const (
	NoSectionHeader INIFault = iota
	DuplicateSection
	DuplicateOption
	BadLine
)

// INIError is a fault and where it is.
type INIError struct {
	Fault        INIFault
	Line         int
	Section, Key string
}

func (e *INIError) Error() string {
	switch e.Fault {
	case NoSectionHeader:
		return fmt.Sprintf("line %d stands before any [section]", e.Line)
	case DuplicateSection:
		return fmt.Sprintf("line %d: section '%s' already exists", e.Line, e.Section)
	case DuplicateOption:
		return fmt.Sprintf("line %d: option '%s' in section '%s' already exists", e.Line, e.Key, e.Section)
	}
	return fmt.Sprintf("line %d is neither a [section] nor key = value", e.Line)
}

// ParseINI is ConfigParser.read_string. An error is an *INIError.
func ParseINI(text string, dialect INIDialect) (*INI, error) {
	r := iniReader{INI: &INI{dialect: dialect, defaults: Section{Name: "DEFAULT"}}, seen: map[[2]string]bool{}}
	for raw := range strings.Lines(text) {
		r.line++
		if err := r.read(raw); err != nil {
			return nil, err
		}
	}
	r.endValue()
	return r.INI, nil
}

type iniReader struct {
	*INI
	line    int
	section *Section
	seen    map[[2]string]bool // by section and key; the key of a heading is empty
	value   []string           // the lines of the last option, while more may follow
	indent  int                // of that option's first line
}

func (r *iniReader) read(raw string) error {
	line, hadComment := r.withoutComment(raw)
	indent := utf8.RuneCountInString(raw) - utf8.RuneCountInString(strings.TrimLeftFunc(raw, unicode.IsSpace))
	if line == "" {
		if r.value != nil && !hadComment {
			r.value = append(r.value, "")
		}
		return nil
	}
	if r.value != nil && indent > r.indent {
		if r.section.Options[len(r.section.Options)-1].NoValue {
			return &INIError{Fault: BadLine, Line: r.line}
		}
		r.value = append(r.value, line)
		return nil
	}
	r.endValue()
	r.indent = indent
	if end := strings.LastIndexByte(line, ']'); line[0] == '[' && end > 1 {
		return r.startSection(line[1:end])
	}
	return r.startOption(line)
}

func (r *iniReader) withoutComment(raw string) (line string, hadComment bool) {
	line = strings.TrimSpace(raw)
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
		return "", true
	}
	if r.dialect.InlineComments {
		previous := '['
		for i, c := range line {
			if c == ';' && unicode.IsSpace(previous) {
				return strings.TrimSpace(line[:i]), true
			}
			previous = c
		}
	}
	return line, false
}

func (r *iniReader) startSection(name string) error {
	if name == r.defaults.Name {
		r.section = &r.defaults
		return nil
	}
	if r.seen[[2]string{name}] {
		return &INIError{Fault: DuplicateSection, Line: r.line, Section: name}
	}
	r.seen[[2]string{name}] = true
	r.section = &Section{Name: name}
	r.Sections = append(r.Sections, r.section)
	return nil
}

func (r *iniReader) startOption(line string) error {
	if r.section == nil {
		return &INIError{Fault: NoSectionHeader, Line: r.line}
	}
	key, value := line, ""
	cut := strings.IndexAny(line, "=:")
	if cut == 0 || cut < 0 && !r.dialect.AllowNoValue {
		return &INIError{Fault: BadLine, Line: r.line}
	}
	if cut > 0 {
		key, value = strings.TrimSpace(line[:cut]), strings.TrimSpace(line[cut+1:])
	}
	key = r.Key(key)
	if r.seen[[2]string{r.section.Name, key}] {
		return &INIError{Fault: DuplicateOption, Line: r.line, Section: r.section.Name, Key: key}
	}
	r.seen[[2]string{r.section.Name, key}] = true
	r.section.Options = append(r.section.Options, Option{Key: key, NoValue: cut < 0, Line: r.line})
	r.value = []string{value}
	return nil
}

func (r *iniReader) endValue() {
	if r.value != nil {
		r.section.Options[len(r.section.Options)-1].Value = strings.TrimRight(strings.Join(r.value, "\n"), "\n")
		r.value = nil
	}
}

// Key gives a key as the file's options spell it.
func (f *INI) Key(name string) string {
	if f.dialect.CaseSensitive {
		return name
	}
	return strings.ToLower(name)
}

// Options gives the options of a section, followed by those that it inherits from [DEFAULT].
func (f *INI) Options(section string) (options []Option, found bool) {
	if section == f.defaults.Name {
		return f.defaults.Options, true
	}
	i := slices.IndexFunc(f.Sections, func(s *Section) bool { return s.Name == section })
	if i < 0 {
		return nil, false
	}
	options = slices.Clone(f.Sections[i].Options)
	for _, inherited := range f.defaults.Options {
		if !slices.ContainsFunc(options, func(own Option) bool { return own.Key == inherited.Key }) {
			options = append(options, inherited)
		}
	}
	return options, true
}

const (
	maxInterpolationDepth = 10 // Python's own limit
	maxInterpolatedSize   = 16 << 20
)

// Interpolate fills in %(key)s from the options of the value's section, and turns %% into %.
func (f *INI) Interpolate(value string, options []Option) (string, error) {
	var out strings.Builder
	budget := maxInterpolatedSize
	var expand func(rest string, depth int) error
	expand = func(rest string, depth int) error {
		budget -= len(rest)
		if depth > maxInterpolationDepth || budget < 0 {
			return fmt.Errorf("the references in '%s' go too deep", value)
		}
		for {
			before, after, found := strings.Cut(rest, "%")
			out.WriteString(before)
			if !found {
				return nil
			}
			if strings.HasPrefix(after, "%") {
				out.WriteByte('%')
				rest = after[1:]
				continue
			}
			name, tail, _ := strings.Cut(after, ")")
			if len(name) < 2 || name[0] != '(' || !strings.HasPrefix(tail, "s") {
				return fmt.Errorf("'%%' must be followed by '%%' or '(key)s' in '%s'", value)
			}
			i := slices.IndexFunc(options, func(o Option) bool { return o.Key == f.Key(name[1:]) && !o.NoValue })
			if i < 0 {
				return fmt.Errorf("'%s' refers to the key '%s', which has no value", value, name[1:])
			}
			if !strings.Contains(options[i].Value, "%") {
				budget -= len(options[i].Value)
				out.WriteString(options[i].Value)
			} else if err := expand(options[i].Value, depth+1); err != nil {
				return err
			}
			rest = tail[1:]
		}
	}
	err := expand(value, 1)
	return out.String(), err
}
