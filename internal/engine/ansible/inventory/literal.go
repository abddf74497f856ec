package inventory

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

const maxLiteralDepth = 100

// literalOrText types an INI value: a Python literal if it is one, and else the text itself.
func literalOrText(text string, at event.Position) jinja.Value {
	p := literalParser{rest: text, at: at}
	items, commas, ok := p.items("", 0)
	switch {
	case !ok || len(items) == 0:
		return jinja.Trust(text, at)
	case commas:
		return jinja.NewList(items...)
	}
	return items[0]
}

type literalParser struct {
	rest string
	at   event.Position
}

// take consumes a token if it comes next. The empty token is the end of the text, or a comment.
func (p *literalParser) take(token string) (found bool) {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if token == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// items reads values parted by commas, up to and including closer.
func (p *literalParser) items(closer string, depth int) (items []jinja.Value, commas, ok bool) {
	for !p.take(closer) {
		item, ok := p.value(depth)
		if !ok {
			return nil, false, false
		}
		items = append(items, item)
		if !p.take(",") {
			return items, commas, p.take(closer)
		}
		commas = true
	}
	return items, commas, true
}

func (p *literalParser) value(depth int) (jinja.Value, bool) {
	switch {
	case depth > maxLiteralDepth || p.take(""):
		return nil, false
	case p.take("["):
		items, _, ok := p.items("]", depth+1)
		return jinja.NewList(items...), ok
	case p.take("("):
		items, commas, ok := p.items(")", depth+1)
		if len(items) == 1 && !commas {
			return items[0], ok
		}
		return jinja.NewList(items...), ok
	case p.take("{"):
		return p.braces(depth + 1)
	case p.take("True"):
		return true, true
	case p.take("False"):
		return false, true
	case p.take("None"):
		return nil, true
	}
	if text, ok := p.quoted(); ok {
		for more := ""; ok; more, ok = p.quoted() {
			text += more
		}
		return jinja.Trust(text, p.at), true
	}
	return p.number()
}

// braces reads a dict, or a set, which becomes a list.
func (p *literalParser) braces(depth int) (jinja.Value, bool) {
	dict := jinja.NewDict()
	for !p.take("}") {
		key, ok := p.value(depth)
		if name := jinja.TypeName(key); !ok || name == "list" || name == "dict" {
			return nil, false
		}
		if !p.take(":") {
			if dict.Len() > 0 || !p.take(",") && !strings.HasPrefix(p.rest, "}") {
				return nil, false
			}
			others, _, ok := p.items("}", depth)
			return jinja.NewList(append([]jinja.Value{key}, others...)...), ok
		}
		value, ok := p.value(depth)
		if !ok {
			return nil, false
		}
		if text, isText := jinja.Text(key); isText {
			key = text
		}
		dict.Set(key, value)
		if !p.take(",") {
			return dict, p.take("}")
		}
	}
	return dict, true
}

var pythonNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:0[xX](?:_?[0-9a-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|` +
		`(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:[eE][-+]?\d(?:_?\d)*)?)`)
})

func (p *literalParser) number() (jinja.Value, bool) {
	sign := ""
	if p.take("-") {
		sign = "-"
	} else {
		p.take("+")
	}
	if p.take("") || p.rest[0] != '.' && (p.rest[0] < '0' || p.rest[0] > '9') {
		return nil, false
	}
	text := pythonNumber().FindString(p.rest)
	p.rest = p.rest[len(text):]
	text = strings.ReplaceAll(text, "_", "")
	if based := strings.ContainsAny(text, "xXoObB"); !based && strings.ContainsAny(text, ".eE") {
		f, _ := strconv.ParseFloat(sign+text, 64) // too large is infinity, as in Python
		return f, true
	} else if !based && strings.HasPrefix(text, "0") && strings.Trim(text, "0") != "" {
		return nil, false // 0644 is no Python number
	}
	n, err := strconv.ParseInt(sign+text, 0, 0)
	return int(n), err == nil
}

// quoted reads one string literal, and consumes nothing if none comes next.
func (p *literalParser) quoted() (string, bool) {
	if p.take("") {
		return "", false
	}
	rest, raw := p.rest, p.rest[0] == 'r' || p.rest[0] == 'R'
	if strings.IndexByte("rRuUbB", rest[0]) >= 0 {
		rest = rest[1:]
	}
	if rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return "", false
	}
	quote := rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(rest, triple) {
		quote = triple
	}
	var text strings.Builder
	for rest = rest[len(quote):]; !strings.HasPrefix(rest, quote); {
		switch {
		case len(rest) < 2:
			return "", false
		case rest[0] != '\\':
			text.WriteByte(rest[0])
			rest = rest[1:]
		case raw || !strings.Contains(`abfnrtvxuU01234567\'"`, rest[1:2]):
			text.WriteString(rest[:2])
			rest = rest[2:]
		case rest[1] >= '0' && rest[1] <= '7':
			end := min(4, len(rest)-len(strings.TrimLeft(rest[1:], "01234567")))
			code, _ := strconv.ParseInt(rest[1:end], 8, 32)
			text.WriteRune(rune(code))
			rest = rest[end:]
		default:
			r, _, after, err := strconv.UnquoteChar(rest, rest[1])
			if err != nil {
				return "", false
			}
			text.WriteRune(r)
			rest = after
		}
	}
	p.rest = rest[len(quote):]
	return text.String(), true
}
