package templar

import (
	"cmp"
	"encoding/csv"
	"path/filepath"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/filters"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/pyre"
)

// contents finds a file along the search path and reads it.
func (l *lookup) contents(name string) string {
	path, err := l.templar.FindFile("files", name)
	if l.Fail(err); err != nil {
		return ""
	}
	text, err := l.templar.read(path)
	l.Fail(err)
	l.Afford(1, len(text))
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
		if l.Fail(err); err != nil {
			return nil
		}
		v, err := l.templar.renderFile(l.Evaluator, path, options)
		l.Fail(err)
		return v
	})
}

func lookupFileGlob(l *lookup) []jinja.Value {
	return flattenOnce(l.each(func(pattern string) jinja.Value {
		var dirs []string
		if dir := filepath.Dir(pattern); filepath.Base(pattern) != pattern {
			if found, err := l.templar.FindFile("files", dir); err == nil {
				dirs = []string{found}
			}
		} else {
			for _, dir := range l.templar.searchPath() {
				dir, err := filepath.Abs(dir)
				l.Fail(err)
				dirs = append(dirs, filepath.Join(dir, "files"), dir)
			}
		}
		for _, dir := range dirs {
			if matches := filters.Glob(filepath.Join(dir, filepath.Base(pattern))); len(matches) > 0 {
				for i, match := range matches {
					matches[i] = dir + string(filepath.Separator) + filepath.Base(match)
				}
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
	for _, item := range l.Each(jinja.Tuple(asList(v))) {
		defined, err := jinja.IsDefined(item)
		if l.Fail(err); defined && item != nil {
			names = append(names, strings.FieldsFunc(l.AsString(item), func(r rune) bool { return strings.ContainsRune(separators, r) })...)
		}
	}
	return names
}

func lookupCSV(l *lookup) []jinja.Value {
	return l.eachTerm("col keycol default delimiter file encoding", func(key string) []jinja.Value {
		reader := csv.NewReader(strings.NewReader(l.contents(l.text("file", "ansible.csv"))))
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
			return asList(fallback)
		}
		return nil
	})
}

func lookupINI(l *lookup) []jinja.Value {
	return l.eachTerm("type file section re default encoding case_sensitive allow_no_value allow_none interpolation", func(key string) (results []jinja.Value) {
		text, section := l.contents(l.text("file", "ansible.ini")), l.text("section", "global")
		if l.text("type", "ini") == "properties" {
			text, section = "[properties]\n"+text, "properties"
		}
		fold := strings.ToLower
		if l.flag("case_sensitive", false) {
			fold = strings.Clone
		}
		sections := readINI(text, fold)
		if sections[section] == nil {
			l.Failf("No section: '%s'", section)
		}
		settings := jinja.Merge(sections["DEFAULT"], sections[section])
		if !l.flag("re", false) {
			if v, ok := settings.Get(fold(key)); ok {
				return []jinja.Value{l.interpolate(v, settings)}
			}
			return []jinja.Value{l.option("default", "")}
		}
		re, err := pyre.Compile(key, 0)
		if l.Fail(err); err != nil {
			return nil
		}
		for name, v := range settings.All() {
			m, err := re.Match(jinja.Str(name))
			if l.Fail(err); m != nil {
				results = append(results, l.interpolate(v, settings))
			}
		}
		return results
	})
}

// interpolate fills in %(name)s from the other settings.
func (l *lookup) interpolate(v jinja.Value, settings *jinja.Dict) jinja.Value {
	text, ok := v.(string)
	if !ok || !l.flag("interpolation", true) {
		return v
	}
	for depth := 0; depth < 10 && (depth == 0 || strings.Contains(text, "%(")); depth++ {
		var err error
		text, err = l.Percent(text, settings)
		l.Fail(err)
	}
	return text
}

func readINI(text string, fold func(string) string) map[string]*jinja.Dict {
	sections, current, key, keyIndent := map[string]*jinja.Dict{}, jinja.NewDict(), "", 0
	for raw := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, indent := strings.TrimSpace(raw), len(raw)-len(strings.TrimLeft(raw, " \t"))
		switch split := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			current.Set(key, jinja.Str(current.Value(key))+"\n"+line)
		case line[0] == '[' && strings.Contains(line, "]"):
			name := line[1:strings.LastIndexByte(line, ']')]
			current, key = cmp.Or(sections[name], jinja.NewDict()), ""
			sections[name] = current
		case split < 0:
			current.Set(fold(line), nil)
		default:
			key, keyIndent = fold(strings.TrimSpace(line[:split])), indent
			current.Set(key, strings.TrimSpace(line[split+1:]))
		}
	}
	return sections
}
