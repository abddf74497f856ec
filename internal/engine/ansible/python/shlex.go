package python

import (
	"errors"
	"strings"
)

// The errors of Split, in Python's words.
var (
	ErrOpenQuote  = errors.New("No closing quotation")
	ErrOpenEscape = errors.New("No escaped character")
)

// Split is shlex.split: it cuts a command line into words as a POSIX shell would, but expands nothing.
func Split(line string) ([]string, error) { return split(line, false) }

// SplitCommented is Split with comments=True: an unquoted # starts a comment, even inside a word.
func SplitCommented(line string) ([]string, error) { return split(line, true) }

func split(line string, comments bool) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
			if i == len(line) {
				return nil, ErrOpenEscape
			}
			if quote == '"' && line[i] != '"' && line[i] != '\\' {
				word.WriteByte('\\')
			}
			word.WriteByte(line[i])
			inWord = true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteByte(c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '#' && comments:
			for c == '#' && i < len(line) && line[i] != '\n' {
				i++
			}
			if inWord {
				words = append(words, word.String())
				word.Reset()
			}
			inWord = false
		default:
			word.WriteByte(c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, ErrOpenQuote
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, nil
}

// Join is shlex.join, and for one word shlex.quote. It makes a command line that a shell cuts into those words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool { return !isWordCharacter(r) && !strings.ContainsRune("@%+=:,./-", r) }
