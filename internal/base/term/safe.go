package term

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe makes untrusted text harmless to display. Newlines and tabs stay. Other control characters, the
// invisible ones that reorder or hide text, and bytes that are not UTF-8 are spelled out: \r, \x1b, \u202e.
func Safe(s string) string { return spellOut(s, "\n\t") }

// Line is Safe for text that must stay on one line: newlines and tabs are spelled out too.
func Line(s string) string { return spellOut(s, "") }

// Transcript is Safe for what a program printed: colour codes are dropped and CRLF is a newline.
func Transcript(s string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(s, "\x1b[")
		plain.WriteString(before)
		if !found {
			return Safe(strings.ReplaceAll(plain.String(), "\r\n", "\n"))
		}
		if rest, isColour := strings.CutPrefix(strings.TrimLeft(after, "0123456789;"), "m"); isColour {
			s = rest
		} else {
			plain.WriteString("\x1b[")
			s = after
		}
	}
}

func spellOut(s, keep string) string {
	var out strings.Builder
	out.Grow(len(s))
	for {
		// A class's transcripts are hundreds of megabytes, nearly all of it printable ASCII.
		plain := 0
		for plain < len(s) && s[plain] >= ' ' && s[plain] <= '~' {
			plain++
		}
		out.WriteString(s[:plain])
		s = s[plain:]
		if s == "" {
			return out.String()
		}
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case !invisible(r) || strings.ContainsRune(keep, r):
			out.WriteString(s[:size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
		s = s[size:]
	}
}

func invisible(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' || r == 0x7f
	case r == 0x200c || r == 0x200d: // joiners spell Persian, Indic scripts and emoji
		return false
	}
	return r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}
