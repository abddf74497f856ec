package jinja

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"labctl/internal/base/message"
)

// Syntax holds the settings that change how a template is read. The zero value is Ansible's default.
type Syntax struct {
	// KeepBlockNewline is trim_blocks: false.
	KeepBlockNewline    bool
	LstripBlocks        bool
	KeepTrailingNewline bool
	// Newline is the newline_sequence.
	Newline                    string
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	Extensions                 Extensions

	// rawStrings takes backslashes inside {{ }} as written, since YAML has read its own escapes already.
	rawStrings bool
}

func (s Syntax) withDefaults() Syntax {
	s.Newline = cmp.Or(s.Newline, "\n")
	s.BlockStart, s.BlockEnd = cmp.Or(s.BlockStart, "{%"), cmp.Or(s.BlockEnd, "%}")
	s.VariableStart, s.VariableEnd = cmp.Or(s.VariableStart, "{{"), cmp.Or(s.VariableEnd, "}}")
	s.CommentStart, s.CommentEnd = cmp.Or(s.CommentStart, "{#"), cmp.Or(s.CommentEnd, "#}")
	return s
}

type tokenKind int

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenPrint // {{
	tokenBlock // {%
	tokenEnd   // }} or %}
	tokenName
	tokenOperator
	tokenString
	tokenNumber
)

type token struct {
	kind   tokenKind
	text   string
	number Value
	line   int
}

type lexer struct {
	Syntax
	source string
	at     int
	line   int
	tokens []token
}

func syntaxError(line int, cure message.Message, format string, args ...any) *Error {
	err := NewError(BadSyntax, "Syntax error in template: "+fmt.Sprintf(format, args...), "").Advise(cure)
	err.Pos.Line = line
	return err
}

func (l *lexer) rest() string { return l.source[l.at:] }

func (l *lexer) skip(n int) {
	l.line += strings.Count(l.rest()[:n], "\n")
	l.at += n
}

func (l *lexer) skipSpace() { l.skip(len(l.rest()) - len(trimLeftSpace(l.rest()))) }

func trimLeftSpace(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }

func (l *lexer) accept(prefix string) bool {
	found := strings.HasPrefix(l.rest(), prefix)
	if found {
		l.skip(len(prefix))
	}
	return found
}

func (l *lexer) emit(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{kind: kind, text: text, line: l.line})
}

// nextTag finds the next opening delimiter; of two at one place the longer counts.
func (l *lexer) nextTag() (offset int, opener string) {
	rest := l.rest()
	for i := range len(rest) {
		for _, start := range [...]string{l.VariableStart, l.BlockStart, l.CommentStart} {
			if rest[i] == start[0] && len(start) > len(opener) && strings.HasPrefix(rest[i:], start) {
				opener = start
			}
		}
		if opener != "" {
			return i, opener
		}
	}
	return len(rest), ""
}

func (l *lexer) template() error {
	for l.at < len(l.source) {
		offset, opener := l.nextTag()
		l.text(offset, opener)
		var err error
		switch opener {
		case "":
		case l.VariableStart:
			l.emit(tokenPrint, opener)
			err = l.tag(l.VariableEnd, false)
		case l.CommentStart:
			err = l.comment()
		default:
			err = l.block()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// text emits the n bytes before a tag, less what the tag strips, and moves past the tag's opener and sign.
func (l *lexer) text(n int, opener string) {
	text, after := l.rest()[:n], l.rest()[n+len(opener):]
	sign := 0
	switch {
	case strings.HasPrefix(after, "-"):
		text, sign = strings.TrimRightFunc(text, unicode.IsSpace), 1
	case strings.HasPrefix(after, "+"):
		sign = 1
	case l.LstripBlocks && opener != "" && opener != l.VariableStart:
		kept := strings.TrimRight(text, " \t")
		if start := l.at + len(kept); start == 0 || l.source[start-1] == '\n' {
			text = kept
		}
	}
	if text != "" {
		l.emit(tokenText, strings.ReplaceAll(text, "\n", l.Newline))
	}
	l.skip(n + len(opener) + sign)
}

// closer moves past a closing delimiter, if one is next, and past what it strips.
func (l *lexer) closer(end string, trims bool) bool {
	switch {
	case !strings.HasPrefix(l.rest(), end) && (l.rest() == "" || !strings.HasPrefix(l.rest()[1:], end)):
		return false
	case l.accept("-" + end):
		l.skipSpace()
	case trims && l.accept("+"+end):
	case !l.accept(end):
		return false
	case trims && !l.KeepBlockNewline:
		l.accept("\n")
	}
	return true
}

func (l *lexer) comment() error {
	end := strings.Index(l.rest(), l.CommentEnd)
	if end < 0 {
		return syntaxError(l.line, message.New("cure.close-comment").With("End", l.CommentEnd), "Missing end of comment tag")
	}
	if end > 0 && strings.IndexByte("+-", l.rest()[end-1]) >= 0 {
		end--
	}
	l.skip(end)
	l.closer(l.CommentEnd, true)
	return nil
}

// loneWord moves past the rest of a block tag if it holds only that word.
func (l *lexer) loneWord(word string, trims bool) bool {
	at, line := l.at, l.line
	l.skipSpace()
	if l.accept(word) {
		l.skipSpace()
		if l.closer(l.BlockEnd, trims) {
			return true
		}
	}
	l.at, l.line = at, line
	return false
}

func (l *lexer) block() error {
	if !l.loneWord("raw", false) {
		l.emit(tokenBlock, l.BlockStart)
		return l.tag(l.BlockEnd, true)
	}
	for from := 0; ; {
		i := strings.Index(l.rest()[from:], l.BlockStart)
		if i < 0 {
			return syntaxError(l.line, message.New("cure.close-block").With("Block", "raw"), "Missing end of raw directive")
		}
		from += i + len(l.BlockStart)
		probe := lexer{Syntax: l.Syntax, source: l.rest()[from:]}
		_ = probe.accept("-") || probe.accept("+")
		if probe.loneWord("endraw", true) {
			l.text(from-len(l.BlockStart), l.BlockStart)
			l.loneWord("endraw", true)
			return nil
		}
	}
}

// tag reads tokens up to the closing delimiter, or to the end of the source if end is empty.
func (l *lexer) tag(end string, isBlock bool) error {
	line, open := l.line, 0
	for {
		l.skipSpace()
		if before := l.line; end == "" && l.rest() == "" || end != "" && open <= 0 && l.closer(end, isBlock) {
			l.tokens = append(l.tokens, token{kind: tokenEnd, text: end, line: before})
			return nil
		}
		if l.rest() == "" {
			return syntaxError(line, message.New("cure.close-tag").With("End", end), "unexpected end of template, expected '%s'", end)
		}
		if err := l.token(l.rawStrings && !isBlock); err != nil {
			return err
		}
		if last := l.tokens[len(l.tokens)-1]; last.kind == tokenOperator {
			switch last.text {
			case "(", "[", "{":
				open++
			case ")", "]", "}":
				open--
				if open < 0 {
					cure := message.New("cure.brackets")
					if end != "" {
						cure = message.New("cure.brackets-and-tag").With("End", end)
					}
					return syntaxError(l.line, cure, "unexpected '%s'", last.text)
				}
			}
		}
	}
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (l *lexer) token(rawStrings bool) error {
	rest := l.rest()
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case first >= '0' && first <= '9':
		return l.number()
	case first == '"' || first == '\'':
		return l.string(rawStrings)
	case isNameRune(first):
		name := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNameRune))]
		l.emit(tokenName, name)
		l.at += len(name)
		return nil
	}
	size := 1
	switch rest[:min(2, len(rest))] {
	case "//", "**", "==", "!=", "<=", ">=":
		size = 2
	default:
		if !strings.ContainsRune("+-*/%~[](){}<>=.:|,;", first) {
			var cure message.Message
			if first == '&' || first == '!' {
				cure = message.New("cure.operators-as-words")
			}
			return syntaxError(l.line, cure, "unexpected char %s", quote(string(first)))
		}
	}
	l.emit(tokenOperator, rest[:size])
	l.at += size
	return nil
}

const decimalDigits = "0123456789"

// span returns the offset of the first byte of s, from start on, that is not in set.
func span(s string, start int, set string) int { return len(s) - len(strings.TrimLeft(s[start:], set)) }

func (l *lexer) number() error {
	s := l.rest()
	end := span(s, 0, decimalDigits+"_")
	whole := end
	digitAt := func(i int) bool { return i < len(s) && s[i] >= '0' && s[i] <= '9' }
	switch {
	case len(s) > 2 && s[0] == '0' && strings.IndexByte("xXoObB", s[1]) >= 0:
		end = span(s, 2, decimalDigits+"_abcdefABCDEF")
		whole = end
	case l.at > 0 && l.source[l.at-1] == '.': // an index, as in rows.0.1
	default:
		if digitAt(end+1) && s[end] == '.' {
			end = span(s, end+1, decimalDigits+"_")
		}
		if digitAt(end+1) && s[end]|0x20 == 'e' || digitAt(end+2) && s[end]|0x20 == 'e' && (s[end+1] == '-' || s[end+1] == '+') {
			end = span(s, end+2, decimalDigits)
		}
	}
	t := token{kind: tokenNumber, text: s[:end], line: l.line}
	var ok bool
	if end > whole {
		t.number, ok = ParseFloat(t.text)
	} else if t.number, ok = ParseInt(t.text, 0); s[0] == '0' && digitAt(1) && t.number != 0 {
		return syntaxError(l.line, message.New("cure.quote-it"), "the number %s starts with a zero", t.text)
	}
	if !ok {
		return syntaxError(l.line, message.Message{}, "invalid number %s", t.text)
	}
	l.tokens = append(l.tokens, t)
	l.at += end
	return nil
}

func (l *lexer) string(raw bool) error {
	s := l.rest()
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			text := s[1:i]
			if !raw {
				text = unescape(text)
			}
			l.emit(tokenString, text)
			l.skip(i + 1)
			return nil
		}
	}
	return syntaxError(l.line, message.New("cure.close-string").With("Quote", s[:1]), "unexpected char %s: the string has no end", quote(s[:1]))
}

// unescape reads Python's escapes, and keeps a backslash that starts none.
func unescape(s string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 || i == len(s)-1 {
			return b.String() + s
		}
		b.WriteString(s[:i])
		s = s[i:]
		r, _, tail, err := strconv.UnquoteChar(s, s[1])
		switch octal := min(span(s, 1, "01234567"), 4); {
		case s[1] == '\n':
			s = s[2:]
		case octal > 1:
			code, _ := strconv.ParseInt(s[1:octal], 8, 32)
			b.WriteRune(rune(code))
			s = s[octal:]
		case err == nil:
			b.WriteRune(r)
			s = tail
		default:
			b.WriteByte('\\')
			s = s[1:]
		}
	}
}
