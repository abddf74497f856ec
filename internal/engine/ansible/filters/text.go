package filters

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
)

func center(c *call) (value, error) { return jinja.Justify(c, '^', c.Int("width", 80), " "), nil }

func replace(c *call) (value, error) {
	return jinja.Replace(c, jinja.Str(c.Arg("old")), jinja.Str(c.Arg("new"))), nil
}

func format(c *call) (value, error) {
	if c.Named.Len() == 0 {
		return c.Percent(c.Text(), jinja.Tuple(c.Rest))
	}
	if len(c.Rest) > 0 {
		return nil, errors.New("can't handle positional and keyword arguments at the same time")
	}
	return c.Percent(c.Text(), c.Named)
}

func title(s string) string {
	atStart := true
	return strings.Map(func(r rune) rune {
		wasAtStart := atStart
		atStart = unicode.IsSpace(r) || strings.ContainsRune("-({[<", r)
		if wasAtStart {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, s)
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func wordCount(s string) int {
	return len(strings.FieldsFunc(s, func(r rune) bool { return !isWordRune(r) }))
}

func escapeHTML(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;").Replace(s)
}

func stripTags(s string) string {
	for _, marks := range [][2]string{{"<!--", "-->"}, {"<", ">"}} {
		var kept strings.Builder
		for {
			before, inside, _ := strings.Cut(s, marks[0])
			_, after, closed := strings.Cut(inside, marks[1])
			if !closed {
				break
			}
			kept.WriteString(before)
			s = after
		}
		s = kept.String() + s
	}
	return strings.Join(strings.Fields(s), " ")
}

func xmlAttr(c *call) (value, error) {
	var b strings.Builder
	for key, item := range c.Mapping(c.Subject).All() {
		if strings.ContainsAny(jinja.Str(key), " \t\n/>=") {
			return nil, fmt.Errorf("Invalid character in attribute name: %s", jinja.Repr(key))
		}
		if item != nil {
			fmt.Fprintf(&b, ` %s="%s"`, escapeHTML(jinja.Str(key)), escapeHTML(jinja.Str(item)))
		}
	}
	if c.Bool("autospace", true) {
		return b.String(), nil
	}
	return strings.TrimPrefix(b.String(), " "), nil
}

// toString and shellQuote are lazy, so that text which they leave alone keeps its tags, as it does in Ansible.
func toString(c *call) (value, error) { return jinja.Str(c.Plained(c.Subject)), nil }

func shellQuote(c *call) (value, error) {
	if c.Subject == nil {
		return python.Join(""), nil
	}
	return python.Join(jinja.Str(c.Plained(c.Subject))), nil
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

func indent(c *call) (value, error) {
	lines := jinja.SplitLines(c.AsString(c.Subject)+"\n", false)
	prefix, isText := c.Arg("width").(string)
	if !isText && c.Afford(1, c.Int("width", 4)) {
		prefix = strings.Repeat(" ", max(c.Int("width", 4), 0))
	}
	if !c.Afford(len(lines), len(prefix)) {
		return nil, nil
	}
	for i, line := range lines {
		if i == 0 && c.Bool("first", false) || i > 0 && (line != "" || c.Bool("blank", false)) {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n"), nil
}

func truncate(c *call) (value, error) {
	limit, ending := c.Int("length", 255), c.String("end", "...")
	room := limit - utf8.RuneCountInString(ending)
	if limit < 0 || room < 0 {
		return nil, errors.New("the length is less than that of the ending")
	}
	if length, sized := jinja.Len(c.Subject); sized && length-max(c.Int("leeway", 5), 0) <= limit {
		return c.Subject, nil
	}
	runes := []rune(c.AsString(c.Subject))
	kept := string(runes[:min(room, len(runes))])
	if i := strings.LastIndexByte(kept, ' '); i >= 0 && !c.Bool("killwords", false) {
		kept = kept[:i]
	}
	return kept + ending, nil
}

func wordWrap(c *call) (value, error) {
	width, separator := c.Int("width", 79), c.String("wrapstring", "\n")
	if width < 1 {
		return nil, errors.New("the width must be at least 1")
	}
	var lines []string
	for _, line := range jinja.SplitLines(c.AsString(c.Subject), false) {
		lines = append(lines, wrap(chunks([]rune(line), c.Bool("break_on_hyphens", true)), width, c.Bool("break_long_words", true))...)
	}
	if !c.Afford(len(lines), len(separator)) {
		return nil, nil
	}
	return strings.Join(lines, separator), nil
}

// chunks cuts a line wherever it may be broken: round spaces, and after a hyphen inside a word.
func chunks(line []rune, atHyphens bool) (all [][]rune) {
	letter := func(i int) bool { return i >= 0 && i < len(line) && unicode.IsLetter(line[i]) }
	start := 0
	for i := 1; i <= len(line); i++ {
		if i == len(line) || unicode.IsSpace(line[i]) != unicode.IsSpace(line[i-1]) ||
			atHyphens && line[i-1] == '-' && letter(i-2) && letter(i-3) && letter(i) && letter(i+1) {
			all, start = append(all, line[start:i]), i
		}
	}
	return all
}

func wrap(rest [][]rune, width int, breakLong bool) (lines []string) {
	for len(rest) > 0 {
		if len(lines) > 0 && unicode.IsSpace(rest[0][0]) {
			rest = rest[1:]
		}
		var line []rune
		for len(rest) > 0 && (len(line)+len(rest[0]) <= width || len(line) == 0 && !breakLong) {
			line, rest = append(line, rest[0]...), rest[1:]
		}
		if room := width - len(line); breakLong && len(rest) > 0 && len(rest[0]) > width {
			line, rest[0] = append(line, rest[0][:room]...), rest[0][room:]
		}
		if text := strings.TrimRightFunc(string(line), unicode.IsSpace); text != "" {
			lines = append(lines, text)
		}
	}
	if lines == nil {
		return []string{""}
	}
	return lines
}

func comment(c *call) (value, error) {
	style, ok := map[string][3]string{
		"plain": {"", "# ", ""}, "erlang": {"", "% ", ""}, "c": {"", "// ", ""}, "cblock": {"/*", " * ", " */"}, "xml": {"<!--", " - ", "-->"},
	}[c.String("style", "plain")]
	if !ok {
		return nil, errors.New("the style must be plain, erlang, c, cblock or xml")
	}
	option := func(name string, fallback value) value {
		if v, ok := c.Named.Get(name); ok {
			return v
		}
		return fallback
	}
	text := func(name, fallback string) string { return c.AsString(option(name, fallback)) }
	decoration, newline := text("decoration", style[1]), text("newline", "\n")
	bare := strings.TrimRightFunc(decoration, unicode.IsSpace)
	var lines []string
	repeat := func(line string, times value) {
		for n, _ := jinja.Int(times); n > 0 && c.Afford(1, len(line)+len(newline)+itemCost); n-- {
			lines = append(lines, line)
		}
	}
	if beginning := text("beginning", style[0]); beginning != "" {
		lines = append(lines, beginning)
	}
	if prefix := text("prefix", bare); prefix != "" {
		repeat(strings.TrimPrefix(prefix, newline), option("prefix_count", 1))
	}
	body := strings.Split(c.AsString(c.Subject), cmp.Or(newline, "\n"))
	for i, line := range body {
		if line == "" && i < len(body)-1 {
			repeat(bare, 1)
		} else {
			repeat(decoration+line, 1)
		}
	}
	repeat(text("postfix", bare), option("postfix_count", 1))
	if ending := text("end", style[2]); ending != "" {
		lines = append(lines, ending)
	}
	return strings.Join(lines, newline), nil
}

// prettyPrint breaks a long text into quoted pieces, at line ends and then after spaces. Ansible leaves lists and dicts on one line.
func prettyPrint(c *call) (value, error) {
	const width = 80
	text, isText := c.Subject.(string)
	fits := func(piece string, room int) bool {
		return len(piece) <= utf8.UTFMax*room && utf8.RuneCountInString(jinja.Repr(piece)) <= room
	}
	if !isText || fits(text, width) {
		return jinja.Repr(c.Subject), nil
	}
	var pieces []string
	lines := jinja.SplitLines(text, true)
	for i, line := range lines {
		piece := ""
		for line != "" {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsSpace(r) }), unicode.IsSpace)
			word, room := strings.TrimSuffix(line, rest), width-len("(")
			if rest == "" && i == len(lines)-1 {
				room -= len(")")
			}
			if piece != "" && !fits(piece+word, room) {
				pieces, piece = append(pieces, jinja.Repr(piece)), ""
			}
			piece, line = piece+word, rest
		}
		pieces = append(pieces, jinja.Repr(piece))
	}
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	return "(" + strings.Join(pieces, "\n ") + ")", nil
}
