package templar

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/filters"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/pyre"
	"labctl/internal/engine/ansible/python"
)

// contents finds a file along the search path and reads it.
func (l *lookup) contents(name string) string {
	path, err := l.templar.FindFile("files", name)
	l.Fail(err)
	if err != nil {
		return ""
	}
	text, err := l.templar.read(path)
	l.Fail(err)
	l.Afford(1, len(text))
	return text
}

// decoded is contents for a lookup that has the option encoding.
func (l *lookup) decoded(name string) string {
	encoding := l.text("encoding", "utf-8")
	codec := python.Codec(encoding)
	if codec == nil {
		l.Fail(jinja.Refuse("The encoding %s", encoding))
		return ""
	}
	text, err := codec.NewDecoder().String(l.contents(name))
	l.Fail(err)
	return text
}

func lookupFile(l *lookup) []jinja.Value {
	return l.each(func(name string) jinja.Value {
		text := l.contents(name)
		if l.flag("lstrip", false) {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if l.flag("rstrip", true) {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	})
}

func lookupUnvault(l *lookup) []jinja.Value {
	return l.each(func(name string) jinja.Value { return l.contents(name) })
}

func lookupTemplate(l *lookup) []jinja.Value {
	var options FileOptions
	for name, option := range l.Named.All() {
		if name == "template_vars" {
			options.Vars = l.Mapping(l.Plained(option))
		} else if text := jinja.Str(name); strings.HasSuffix(text, "_string") || text == "trim_blocks" || text == "lstrip_blocks" {
			l.Fail(options.Syntax.Set(text, option))
		}
	}
	return l.each(func(name string) jinja.Value {
		path, err := l.templar.FindFile("templates", name)
		l.Fail(err)
		if err != nil {
			return nil
		}
		v, err := l.templar.renderFile(l.Evaluator, path, options)
		l.Fail(err)
		if text, isText := v.(string); isText && l.templar.env().TracksTrust {
			if source, _ := l.templar.read(path); !jinja.IsTemplate(source) {
				return jinja.Written(text)
			}
		}
		return v
	})
}

func lookupFileGlob(l *lookup) []jinja.Value {
	return flattenOnce(l.each(func(pattern string) jinja.Value {
		var dirs []string
		if dir := filepath.Dir(pattern); filepath.Base(pattern) != pattern {
			if found, err := l.templar.FindFile("files", dir); err == nil {
				dirs = []string{found}
			} else if warn := l.templar.env().Warn; warn != nil {
				warn(fmt.Errorf("Unable to find '%s' in expected paths.", dir))
			}
		} else {
			for _, dir := range l.templar.searchPath() {
				dir, err := filepath.Abs(dir)
				l.Fail(err)
				dirs = append(dirs, filepath.Join(dir, "files"), dir)
			}
		}
		for _, dir := range dirs {
			if matches := filters.FileGlob(dir, filepath.Base(pattern)); len(matches) > 0 {
				return jinja.ListOf(matches)
			}
		}
		return jinja.NewList()
	}))
}

func lookupFirstFound(l *lookup) []jinja.Value {
	l.Named = l.Named.Clone()
	terms := l.terms
	if len(terms) == 0 {
		terms = []jinja.Value{l.Named}
	}
	subdir := ""
	if l.action != "" {
		subdir = "files"
		if strings.Contains(l.action, "template") {
			subdir = "templates"
		} else if strings.Contains(l.action, "var") {
			subdir = "vars"
		}
	}
	candidates := l.candidates(terms, 0)
	for _, name := range candidates {
		if path, err := l.templar.FindFile(subdir, name); err == nil {
			return []jinja.Value{path}
		}
	}
	if !l.flag("skip", false) {
		l.Failf("No file was found when using first_found. It tried: %s", strings.Join(candidates, ", "))
	}
	return nil
}

// candidates lists the paths that terms of first_found stand for: names, lists, and dicts of files and paths.
func (l *lookup) candidates(terms []jinja.Value, depth int) (paths []string) {
	for _, term := range terms {
		files := term
		if jinja.IsMapping(term) {
			l.Named.Update(l.Mapping(term))
			files = l.Named.Value("files")
		} else if _, isList := jinja.Items(term); isList && depth < 10 {
			paths = append(paths, l.candidates(l.Each(term), depth+1)...)
			continue
		}
		dirs := l.names(l.Named.Value("paths"), ",:;")
		if len(dirs) == 0 {
			dirs = []string{""}
		}
		for _, dir := range dirs {
			for _, name := range l.names(files, ",;") {
				if !filepath.IsAbs(name) {
					name = filepath.Join(dir, name)
				}
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// names splits text, or each text of a list, at separators. It passes over what is undefined.
func (l *lookup) names(v jinja.Value, separators string) (names []string) {
	for _, item := range l.Each(jinja.Tuple(jinja.AsList(v))) {
		defined, err := jinja.IsDefined(item)
		l.Fail(err)
		if defined && item != nil {
			names = append(names, strings.FieldsFunc(l.AsString(item), func(r rune) bool { return strings.ContainsRune(separators, r) })...)
		}
	}
	return names
}

func lookupCSV(l *lookup) []jinja.Value {
	return l.eachTerm("col keycol default delimiter file encoding", func(key string) []jinja.Value {
		reader := csv.NewReader(strings.NewReader(l.decoded(l.text("file", "ansible.csv"))))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = '\t', -1, true
		if delimiter := l.text("delimiter", "TAB"); delimiter != "TAB" && delimiter != "" {
			reader.Comma = []rune(delimiter)[0]
		}
		rows, err := reader.ReadAll()
		l.Fail(err)
		keyColumn, column := l.number("keycol", 0), l.number("col", 1)
		for _, row := range rows {
			if keyColumn < 0 || keyColumn >= len(row) || row[keyColumn] != key {
				continue
			}
			if column < 0 || column >= len(row) {
				l.Failf("the row of '%s' has no column %d", key, column)
				return nil
			}
			return []jinja.Value{row[column]}
		}
		if fallback := l.option("default", nil); fallback != nil {
			return jinja.AsList(fallback)
		}
		return nil
	})
}

func lookupINI(l *lookup) []jinja.Value {
	return l.eachTerm("type file section re default encoding case_sensitive allow_no_value allow_none interpolation", func(key string) (results []jinja.Value) {
		text, section := l.decoded(l.text("file", "ansible.ini")), l.text("section", "global")
		if l.text("type", "ini") == "properties" {
			text, section = "[properties]\n"+text, "properties"
		}
		file, err := python.ParseINI(text, python.INIDialect{
			CaseSensitive: l.flag("case_sensitive", false),
			AllowNoValue:  l.flag("allow_no_value", l.flag("allow_none", false)),
		})
		if err != nil {
			l.Failf("%s cannot be read: %v", l.text("file", "ansible.ini"), err)
			return nil
		}
		options, found := file.Options(section)
		if !found {
			l.Failf("No section: '%s'", section)
		}
		byPattern := l.flag("re", false)
		defaults, _ := file.Options("DEFAULT")
		rank := func(o python.Option) uint { // Python lists the defaults first
			return uint(slices.IndexFunc(defaults, func(d python.Option) bool { return d.Key == o.Key }))
		}
		slices.SortStableFunc(options, func(a, b python.Option) int { return cmp.Compare(rank(a), rank(b)) })
		for _, option := range options {
			if byPattern && l.startsWithPattern(key, option.Key) || !byPattern && option.Key == file.Key(key) {
				results = append(results, l.iniValue(file, option, options))
			}
		}
		if results == nil && !byPattern {
			return []jinja.Value{l.option("default", "")}
		}
		return slices.DeleteFunc(results, func(v jinja.Value) bool { return v == nil && !byPattern })
	})
}

func (l *lookup) startsWithPattern(pattern, text string) bool {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		l.Fail(err)
		return false
	}
	match, err := re.Match(text)
	l.Fail(err)
	return match != nil
}

func (l *lookup) iniValue(file *python.INI, option python.Option, section []python.Option) jinja.Value {
	if option.NoValue {
		return nil
	}
	if !l.flag("interpolation", true) {
		return option.Value
	}
	text, err := file.Interpolate(option.Value, section)
	l.Fail(err)
	return text
}
