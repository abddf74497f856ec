package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const digits = "0123456789"

// leading counts the first bytes of s that are in set, up to limit.
func leading(s, set string, limit int) int {
	return min(len(s)-len(strings.TrimLeft(s, set)), limit)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// translate rewrites a Python pattern in regexp2's dialect, and takes in the flags at its start.
func translate(pattern string, flags Flags) (string, Flags, error) {
	pattern, flags = leadingFlags(pattern, flags)
	var b strings.Builder
	for rest := pattern; rest != ""; {
		text, used, err := translateNext(rest, flags)
		if err != nil {
			return "", 0, err
		}
		b.WriteString(text)
		rest = rest[used:]
	}
	return b.String(), flags, nil
}

func leadingFlags(pattern string, flags Flags) (string, Flags) {
	for {
		rest, ok := strings.CutPrefix(pattern, "(?")
		n := leading(rest, "imsxau", len(rest))
		if !ok || n == 0 || !strings.HasPrefix(rest[n:], ")") {
			return pattern, flags
		}
		for _, letter := range rest[:n] {
			if i := strings.IndexRune("imsx", letter); i >= 0 {
				flags |= 1 << i
			}
		}
		pattern = rest[n+1:]
	}
}

func translateNext(s string, flags Flags) (text string, used int, err error) {
	switch {
	case s[0] == '\\':
		return translateEscape(s)
	case s[0] == '[':
		return translateClass(s)
	case strings.HasPrefix(s, "(?P<"):
		return "(?<", 4, nil
	case strings.HasPrefix(s, "(?P=") && strings.Contains(s, ")"):
		end := strings.IndexByte(s, ')')
		return `\k<` + s[4:end] + ">", end + 1, nil
	case strings.HasPrefix(s, "(?<") && len(s) > 3 && isLetter(s[3]):
		return "", 0, errors.New("a named group is written (?P<name>...)")
	case strings.HasPrefix(s, "{,") && strings.HasPrefix(strings.TrimLeft(s[2:], digits), "}"):
		return "{0,", 2, nil
	case flags&Verbose != 0 && s[0] == '#':
		comment, _, _ := strings.Cut(s, "\n")
		return "", len(comment), nil
	case flags&Verbose != 0 && strings.IndexByte(" \t\n\r\v\f", s[0]) >= 0:
		return "", 1, nil
	}
	return s[:1], 1, nil
}

func translateEscape(s string) (text string, used int, err error) {
	switch {
	case len(s) == 1:
		return "", 0, errors.New("bad escape (end of pattern)")
	case s[1] == 'Z':
		return `\z`, 2, nil
	case s[1] == 'U' && len(s) >= 10:
		code, err := strconv.ParseInt(s[2:10], 16, 32)
		return Escape(string(rune(code))), 10, err
	case isLetter(s[1]) && strings.IndexByte("AbBdDsSwWafnrtvxuz", s[1]) < 0:
		return "", 0, fmt.Errorf("bad escape %s", s[:2])
	case s[1] >= 0x80:
		return "", 1, nil
	case strings.IndexByte("_<>'-", s[1]) >= 0:
		return fmt.Sprintf(`\x%02x`, s[1]), 2, nil
	}
	return s[:2], 2, nil
}

// translateClass escapes the brackets in a set, which to Python are only characters.
func translateClass(s string) (text string, used int, err error) {
	first := 1
	if strings.HasPrefix(s, "[^") {
		first = 2
	}
	var b strings.Builder
	b.WriteString(s[:first])
	for i := first; i < len(s); i++ {
		switch {
		case s[i] == ']' && i > first:
			return b.String() + "]", i + 1, nil
		case s[i] == '\\':
			text, used, err := translateEscape(s[i:])
			if err != nil {
				return "", 0, err
			}
			b.WriteString(text)
			i += used - 1
		case s[i] == '[' || s[i] == ']':
			b.WriteString(`\` + s[i:i+1])
		default:
			b.WriteByte(s[i])
		}
	}
	return "", 0, errors.New("unterminated character set")
}
