package awscmd

import (
	"fmt"
	"strings"
)

// deepest bounds the nesting of shorthand.
const deepest = 20

// shorthand reads the command's short form of a structure, such as Name=tag:Team,Values=web,db or Tags=[{Key=a,Value=b}].
type shorthand struct {
	rest  string
	depth int
	err   error
}

func parseShorthand(text string) (map[string]any, error) {
	s := &shorthand{rest: text}
	structure := s.pairs()
	if s.rest = strings.TrimSpace(s.rest); s.rest != "" {
		s.expect(",")
	}
	if s.err != nil {
		return nil, fmt.Errorf("%w for input: %s", s.err, text)
	}
	return structure, nil
}

func (s *shorthand) take(token string) (taken bool) {
	s.rest, taken = strings.CutPrefix(strings.TrimLeft(s.rest, " \t\n"), token)
	return taken
}

func (s *shorthand) expect(token string) {
	if s.take(token) || s.err != nil {
		return
	}
	received := "EOF"
	for _, r := range s.rest {
		received = string(r)
		break
	}
	s.err = fmt.Errorf("Expected: '%s', received: '%s'", token, received)
}

func (s *shorthand) pairs() map[string]any {
	structure := map[string]any{}
	for more := true; more && s.err == nil; more = s.take(",") {
		key := s.word("=,]}")
		s.expect("=")
		structure[key] = s.value()
	}
	return structure
}

func (s *shorthand) value() any {
	if s.depth++; s.depth > deepest {
		s.err = fmt.Errorf("more than %d levels", deepest)
		return nil
	}
	defer func() { s.depth-- }()
	switch {
	case s.take("{"):
		if s.take("}") {
			return map[string]any{}
		}
		defer s.expect("}")
		return s.pairs()
	case s.take("["):
		list := []any{}
		for s.err == nil && !s.take("]") {
			if len(list) > 0 {
				s.expect(",")
			}
			list = append(list, s.value())
		}
		return list
	}
	list := []any{s.word(",]}")}
	// Outside brackets, a value goes on after a comma unless a key follows.
	for s.depth == 1 && s.err == nil {
		before := s.rest
		if !s.take(",") {
			break
		}
		word := s.word("=,]}")
		if s.take("=") {
			s.rest = before
			break
		}
		list = append(list, word)
	}
	if len(list) == 1 {
		return list[0]
	}
	return list
}

// word reads quoted text, or else up to one of some characters.
func (s *shorthand) word(ends string) string {
	quote := ""
	for _, mark := range []string{`"`, "'"} {
		if quote == "" && s.take(mark) {
			quote, ends = mark, mark
		}
	}
	var word strings.Builder
	for s.rest != "" && !strings.Contains(ends, s.rest[:1]) {
		if len(s.rest) > 1 && s.rest[0] == '\\' && strings.Contains(ends, s.rest[1:2]) {
			s.rest = s.rest[1:]
		}
		word.WriteByte(s.rest[0])
		s.rest = s.rest[1:]
	}
	if quote == "" {
		return strings.TrimSpace(word.String())
	}
	s.expect(quote)
	return word.String()
}
