// Package keyvalue reads Ansible's one-line arguments: words, some of them key=value, in which quotes
// and Jinja markup hold spaces together.
package keyvalue

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Pair is one key=value word, with its quotes and escapes resolved.
type Pair struct{ Key, Value string }

// ErrUnbalanced means that the text ends inside quotes or Jinja markup.
var ErrUnbalanced = errors.New("a quote or a Jinja block is opened and never closed")

// Parse returns the key=value words of text, and the other words as they were written.
// If only is not nil, a word whose key it does not list is one of the other words: that is how
// a command line keeps its own "=" signs.
func Parse(text string, only []string) (pairs []Pair, rest string, err error) {
	words, err := split(text)
	if err != nil {
		return nil, "", err
	}
	var kept strings.Builder
	for _, w := range words {
		key, value, isPair := cut(unescape(w.text))
		switch {
		case isPair && (only == nil || slices.Contains(only, key)):
			pairs = append(pairs, Pair{strings.TrimSpace(key), Unquote(strings.TrimSpace(value))})
			if strings.Contains(w.after, "\n") && kept.Len() > 0 && !strings.HasSuffix(kept.String(), "\n") {
				kept.WriteString("\n")
			}
		case !isPair && strings.Contains(w.text, `\=`):
			kept.WriteString(strings.ReplaceAll(unescape(w.text), `\=`, "=") + w.after)
		default:
			kept.WriteString(w.text + w.after)
		}
	}
	return pairs, strings.TrimRight(kept.String(), " "), nil
}

// word is a word and the spaces and line ends that follow it.
type word struct{ text, after string }

func split(text string) ([]word, error) {
	var words []word
	text = strings.TrimLeft(text, " \n")
	for text != "" {
		end, err := wordEnd(text)
		if err != nil {
			return nil, err
		}
		next := strings.TrimLeft(text[end:], " \n")
		w := word{text[:end], text[end : len(text)-len(next)]}
		// A backslash on its own joins the next line to this one.
		if w.text != `\` {
			words = append(words, w)
		} else if _, indent, found := strings.Cut(w.after, "\n"); found && len(words) > 0 {
			words[len(words)-1].after += indent
		}
		text = next
	}
	return words, nil
}

// wordEnd finds the first space or line end that is outside quotes and markup.
func wordEnd(text string) (int, error) {
	var quote byte
	var depth [3]int // of {{ }}, {% %} and {# #}
	for i := 0; i < len(text); i++ {
		c := text[i]
		if (c == '"' || c == '\'') && (i == 0 || text[i-1] != '\\') {
			switch quote {
			case 0:
				quote = c
			case c:
				quote = 0
			}
		}
		if (c == ' ' || c == '\n') && quote == 0 && depth == [3]int{} {
			return i, nil
		}
		if i+1 == len(text) {
			break
		}
		if kind := strings.IndexByte("{%#", text[i+1]); c == '{' && kind >= 0 {
			depth[kind]++
			i++
		} else if kind := strings.IndexByte("}%#", c); text[i+1] == '}' && kind >= 0 && depth[kind] > 0 {
			depth[kind]--
			i++
		}
	}
	if quote != 0 || depth != [3]int{} {
		return 0, ErrUnbalanced
	}
	return len(text), nil
}

// cut splits a word at its first "=" that neither starts it nor follows a backslash.
func cut(word string) (key, value string, found bool) {
	for i := 1; i < len(word); i++ {
		if word[i] == '=' && word[i-1] != '\\' {
			return word[:i], word[i+1:], true
		}
	}
	return "", "", false
}

// Unquote takes off a pair of quotes that encloses the whole text.
func Unquote(text string) string {
	last := len(text) - 1
	if last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}

// unescape resolves the backslash escapes of Python, less the octal ones, and leaves others alone.
func unescape(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 || at+1 == len(text) {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		r, length := escape(text)
		out.WriteRune(r)
		text = text[length:]
	}
}

// escape reads what starts with a backslash.
func escape(text string) (r rune, length int) {
	if i := strings.IndexByte(`\'"abfnrtv`, text[1]); i >= 0 {
		return rune("\\'\"\a\b\f\n\r\t\v"[i]), 2
	}
	if i := strings.IndexByte("xuU", text[1]); i >= 0 && len(text) >= 2+2<<i {
		if n, err := strconv.ParseUint(text[2:2+2<<i], 16, 31); err == nil && utf8.ValidRune(rune(n)) {
			return rune(n), 2 + 2<<i
		}
	}
	return '\\', 1
}

// First splits the first word off text.
func First(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \n")
	end, err := wordEnd(text)
	if err != nil {
		end = len(text)
	}
	return text[:end], strings.TrimLeft(text[end:], " \n")
}
