package jinja

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// stringMethods is the table of Python's string methods.
var stringMethods = sync.OnceValue(func() map[string]Func {
	refused := func(name string) Func {
		return Func{Params: "* **", Run: func(*Call) (Value, error) { return nil, Refuse("The string method %s", name) }}
	}
	return map[string]Func{
		"capitalize": OnText(Capitalize),
		"casefold":   OnText(strings.ToLower),
		"center":     padMethod('^'),
		"count":      {Params: "sub start? end?", Run: func(c *Call) (Value, error) { s, _ := window(c); return strings.Count(s, c.String("sub", "")), nil }},
		"decode":     {Params: "encoding? errors?", Run: sameText},
		"encode":     {Params: "encoding? errors?", Run: sameText},
		"endswith":   affixMethod(strings.HasSuffix),
		"expandtabs": {Params: "tabsize?", Run: expandTabs},
		"find":       findMethod(strings.Index, false),
		"format":     {Params: "* **", Run: func(c *Call) (Value, error) { return formatFields(c, c.Text(), c.Named), nil }},
		"format_map": {Params: "mapping", Run: func(c *Call) (Value, error) { return formatFields(c, c.Text(), c.Mapping(c.Arg("mapping"))), nil }},
		"index":      findMethod(strings.Index, true),
		"isalnum":    everyRune(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }),
		"isalpha":    everyRune(unicode.IsLetter),
		"isascii": OnText(func(s string) bool {
			return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
		}),
		"isdecimal": everyRune(unicode.IsDigit),
		"isdigit":   everyRune(unicode.IsDigit),
		"isidentifier": OnText(func(s string) bool {
			return s != "" && span(s, 0, decimalDigits) == 0 && strings.TrimFunc(s, isNameRune) == ""
		}),
		"islower":      OnText(IsLower),
		"isnumeric":    everyRune(unicode.IsNumber),
		"isprintable":  OnText(func(s string) bool { return strings.TrimFunc(s, unicode.IsPrint) == "" }),
		"isspace":      everyRune(unicode.IsSpace),
		"istitle":      OnText(func(s string) bool { return s == title(s) && s != strings.ToLower(s) }),
		"isupper":      OnText(IsUpper),
		"join":         {Params: "iterable", Run: joinStrings},
		"ljust":        padMethod('<'),
		"lower":        OnText(strings.ToLower),
		"lstrip":       stripMethod(strings.TrimLeftFunc),
		"maketrans":    refused("maketrans"),
		"partition":    partitionMethod(false),
		"removeprefix": {Params: "prefix", Run: func(c *Call) (Value, error) { return strings.TrimPrefix(c.Text(), c.String("prefix", "")), nil }},
		"removesuffix": {Params: "suffix", Run: func(c *Call) (Value, error) { return strings.TrimSuffix(c.Text(), c.String("suffix", "")), nil }},
		"replace":      {Params: "old new count?", Run: func(c *Call) (Value, error) { return Replace(c, c.String("old", ""), c.String("new", "")), nil }},
		"rfind":        findMethod(strings.LastIndex, false),
		"rindex":       findMethod(strings.LastIndex, true),
		"rjust":        padMethod('>'),
		"rpartition":   partitionMethod(true),
		"rsplit":       {Params: "sep? maxsplit?", Run: rsplit},
		"rstrip":       stripMethod(strings.TrimRightFunc),
		"split":        {Params: "sep? maxsplit?", Run: Split},
		"splitlines":   {Params: "keepends?", Run: func(c *Call) (Value, error) { return ListOf(SplitLines(c.Text(), c.Bool("keepends", false))), nil }},
		"startswith":   affixMethod(strings.HasPrefix),
		"strip":        {Params: "chars?", Run: Strip},
		"swapcase":     OnText(func(s string) string { return strings.Map(swapCase, s) }),
		"title":        OnText(title),
		"translate":    refused("translate"),
		"upper":        OnText(strings.ToUpper),
		"zfill":        {Params: "width", Run: zeroFill},
	}
})

// OnText makes a Func of a function of the subject's text.
func OnText[T any](f func(string) T) Func {
	return Func{Run: func(c *Call) (Value, error) { return f(c.Text()), nil }}
}

// sameText stands for encode and decode: text is UTF-8 either way.
func sameText(c *Call) (Value, error) {
	if encoding := c.String("encoding", "utf-8"); !slices.Contains([]string{"utf-8", "utf8", "ascii"}, strings.ToLower(encoding)) {
		return nil, Refuse("The encoding %s", encoding)
	}
	return c.Subject, nil
}

// Capitalize is Python's str.capitalize.
func Capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:size]) + strings.ToLower(s[size:])
}

// IsLower is Python's str.islower.
func IsLower(s string) bool { return s == strings.ToLower(s) && s != strings.ToUpper(s) }

// IsUpper is Python's str.isupper.
func IsUpper(s string) bool { return s == strings.ToUpper(s) && s != strings.ToLower(s) }

func title(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		wasInWord := inWord
		inWord = unicode.IsUpper(r) || unicode.IsLower(r)
		if wasInWord {
			return unicode.ToLower(r)
		}
		return unicode.ToTitle(r)
	}, s)
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

func everyRune(is func(rune) bool) Func {
	return OnText(func(s string) bool { return s != "" && strings.TrimFunc(s, is) == "" })
}

// window returns the part of the subject between the arguments start and end, and the index of its start.
func window(c *Call) (string, int) {
	runes := []rune(c.Text())
	start, stop, _, err := sliceBounds(len(runes), [3]Value{c.Arg("start"), c.Arg("end"), nil})
	c.Fail(err)
	return string(runes[start:max(start, stop)]), start
}

func affixMethod(has func(s, affix string) bool) Func {
	return Func{Params: "affix start? end?", Run: func(c *Call) (Value, error) {
		s, _ := window(c)
		affixes, ok := c.Arg("affix").(Tuple)
		if !ok {
			affixes = Tuple{c.Arg("affix")}
		}
		return slices.ContainsFunc(affixes, func(affix Value) bool { return has(s, c.AsString(affix)) }), nil
	}}
}

func findMethod(index func(s, sub string) int, mustFind bool) Func {
	return Func{Params: "sub start? end?", Run: func(c *Call) (Value, error) {
		s, start := window(c)
		if i := index(s, c.String("sub", "")); i >= 0 {
			return start + utf8.RuneCountInString(s[:i]), nil
		}
		if mustFind {
			return nil, errors.New("substring not found")
		}
		return -1, nil
	}}
}

func padMethod(align byte) Func {
	return Func{Params: "width fillchar?", Run: func(c *Call) (Value, error) {
		return Justify(c, align, c.Int("width", 0), c.String("fillchar", " ")), nil
	}}
}

// Justify pads the subject as ljust, rjust or center do, for an align of <, > or ^.
func Justify(c *Call, align byte, width int, fill string) string {
	if utf8.RuneCountInString(fill) != 1 {
		c.Failf("the fill character must be exactly one character long")
	}
	if !c.Afford(width, len(fill)) {
		return ""
	}
	s := c.Text()
	if room := width - utf8.RuneCountInString(s); align == '^' && width > 0 && room > 0 && room%2 == 1 && width%2 == 1 {
		s = fill + s
	}
	return pad(s, align, width, fill)
}

func pad(s string, align byte, width int, fill string) string {
	room := max(max(width, 0)-utf8.RuneCountInString(s), 0)
	switch align {
	case '<':
		return s + strings.Repeat(fill, room)
	case '^':
		return strings.Repeat(fill, room/2) + s + strings.Repeat(fill, room-room/2)
	case '=':
		sign := min(span(s, 0, "+- "), 1)
		return s[:sign] + strings.Repeat(fill, room) + s[sign:]
	}
	return strings.Repeat(fill, room) + s
}

func zeroFill(c *Call) (Value, error) { return Justify(c, '=', c.Int("width", 0), "0"), nil }

func stripMethod(trim func(string, func(rune) bool) string) Func {
	return Func{Params: "chars?", Run: func(c *Call) (Value, error) { return trim(c.Text(), stripped(c)), nil }}
}

func stripped(c *Call) func(rune) bool {
	if c.Arg("chars") == nil {
		return unicode.IsSpace
	}
	chars := c.String("chars", "")
	return func(r rune) bool { return strings.ContainsRune(chars, r) }
}

// Strip is Python's str.strip, with the argument chars.
func Strip(c *Call) (Value, error) { return strings.TrimFunc(c.Text(), stripped(c)), nil }

// Replace is Python's str.replace, with the argument count.
func Replace(c *Call, old, replacement string) string {
	if !c.Afford(strings.Count(c.Text(), old), len(replacement)) {
		return ""
	}
	return strings.Replace(c.Text(), old, replacement, c.Int("count", -1))
}

func joinStrings(c *Call) (Value, error) {
	var parts []string
	for _, item := range c.Each(c.Arg("iterable")) {
		parts = append(parts, c.AsString(item))
	}
	if !c.Afford(len(parts), len(c.Text())) {
		return nil, nil
	}
	return strings.Join(parts, c.Text()), nil
}

func partitionMethod(fromRight bool) Func {
	return Func{Params: "sep", Run: func(c *Call) (Value, error) {
		s, sep := c.Text(), c.String("sep", "")
		i := strings.Index(s, sep)
		switch {
		case sep == "":
			return nil, errors.New("empty separator")
		case i < 0 && fromRight:
			return Tuple{"", "", s}, nil
		case i < 0:
			return Tuple{s, "", ""}, nil
		case fromRight:
			i = strings.LastIndex(s, sep)
		}
		return Tuple{s[:i], sep, s[i+len(sep):]}, nil
	}}
}

// Split is Python's str.split, with the arguments sep and maxsplit.
func Split(c *Call) (Value, error) {
	return ListOf(split(c, c.AsString(c.Subject), c.String("sep", ""))), nil
}

func split(c *Call, s, sep string) (parts []string) {
	limit := min(c.Int("maxsplit", -1), len(s))
	switch {
	case c.Arg("sep") != nil && sep == "":
		c.Failf("empty separator")
		return nil
	case sep != "" && limit < 0:
		return strings.Split(s, sep)
	case sep != "":
		return strings.SplitN(s, sep, limit+1)
	}
	for s = trimLeftSpace(s); s != ""; s = trimLeftSpace(s) {
		end := strings.IndexFunc(s, unicode.IsSpace)
		if end < 0 || len(parts) == limit {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}

func rsplit(c *Call) (Value, error) {
	parts := split(c, Reverse(c.Text()), Reverse(c.String("sep", "")))
	slices.Reverse(parts)
	for i, part := range parts {
		parts[i] = Reverse(part)
	}
	return ListOf(parts), nil
}

// Reverse returns text backwards.
func Reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// SplitLines is Python's str.splitlines.
func SplitLines(s string, keepEnds bool) []string {
	var lines []string
	for s != "" {
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
	}
	return lines
}

func expandTabs(c *Call) (Value, error) {
	size := c.Int("tabsize", 8)
	if !c.Afford(strings.Count(c.Text(), "\t"), size) {
		return nil, nil
	}
	return ExpandTabs(c.Text(), size), nil
}

// ExpandTabs is Python's str.expandtabs.
func ExpandTabs(text string, size int) string {
	var b strings.Builder
	column := 0
	for _, r := range text {
		if r != '\t' {
			b.WriteRune(r)
			column++
		} else if size > 0 {
			b.WriteString(strings.Repeat(" ", size-column%size))
		}
		if r == '\t' || r == '\n' || r == '\r' {
			column = 0
		}
	}
	return b.String()
}
