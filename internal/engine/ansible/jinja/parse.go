package jinja

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"labctl/internal/base/message"
)

const maxNesting = 200

type parseKey struct {
	source     string
	syntax     Syntax
	expression bool
}

var parsed struct {
	sync.Mutex
	templates map[parseKey]*Template
	size      int
}

// Parse parses a template. Errors have a line, but no file.
func Parse(source string, syntax Syntax) (*Template, error) {
	return parseCached(parseKey{source: source, syntax: syntax})
}

// ParseExpression parses an expression that has no braces round it.
func ParseExpression(source string) (*Template, error) {
	return parseCached(parseKey{source: source, expression: true})
}

func parseCached(key parseKey) (*Template, error) {
	parsed.Lock()
	defer parsed.Unlock()
	if t := parsed.templates[key]; t != nil {
		return t, nil
	}
	t, err := parse(key)
	if err != nil {
		return nil, err
	}
	parsed.size += len(key.source) + 64
	if parsed.templates == nil || parsed.size > 4<<20 {
		parsed.templates, parsed.size = map[parseKey]*Template{}, 0
	}
	parsed.templates[key] = t
	return t, nil
}

func parse(key parseKey) (*Template, error) {
	l := &lexer{Syntax: key.syntax, source: key.source, line: 1}
	if strings.Contains(l.source, "\r") {
		l.source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(l.source)
	}
	if err := l.header(); err != nil {
		return nil, err
	}
	l.Syntax = l.withDefaults()
	t := &Template{syntax: l.Syntax}
	var err error
	if key.expression {
		l.emit(tokenPrint, "")
		err = l.tag("", false)
	} else {
		t.newlines = trailing(l.rest(), "\n")
		if !l.KeepTrailingNewline && t.newlines > 0 {
			l.source = l.source[:len(l.source)-1]
		}
		err = l.template()
	}
	if err != nil {
		return nil, err
	}
	l.emit(tokenEOF, "")
	p := &parser{tokens: l.tokens, template: t, bare: key.expression}
	t.body, _ = p.body("")
	if p.err != nil {
		return nil, p.err
	}
	return t, nil
}

// trailing counts how often s ends with suffix.
func trailing(s, suffix string) (n int) {
	for ; strings.HasSuffix(s, suffix); n++ {
		s = s[:len(s)-len(suffix)]
	}
	return n
}

// header applies a first line such as `#jinja2: lstrip_blocks: True, trim_blocks: False`.
func (l *lexer) header() error {
	if !l.accept("#jinja2:") {
		return nil
	}
	cure := message.New("cure.override-line")
	line, _, found := strings.Cut(l.rest(), "\n")
	if !found {
		return syntaxError(1, cure, "Missing newline after '#jinja2:' override")
	}
	l.skip(len(line) + 1)
	for setting := range strings.SplitSeq(line, ",") {
		key, text, _ := strings.Cut(setting, ":")
		var value Value
		switch text = strings.TrimSpace(text); {
		case text == "True" || text == "False":
			value = text == "True"
		case len(text) > 1 && strings.IndexAny(text, `"'`) == 0 && text[0] == text[len(text)-1]:
			value = unescape(text[1 : len(text)-1])
		}
		if err := l.Set(strings.TrimSpace(key), value); IsKind(err, Unsupported) {
			return err
		} else if err != nil {
			return syntaxError(1, cure, "in the '#jinja2:' line, %v", err)
		}
	}
	return nil
}

// Set changes a setting by its name in Jinja.
func (s *Syntax) Set(name string, value Value) error {
	texts := map[string]*string{
		"newline_sequence": &s.Newline, "block_start_string": &s.BlockStart, "block_end_string": &s.BlockEnd,
		"variable_start_string": &s.VariableStart, "variable_end_string": &s.VariableEnd,
		"comment_start_string": &s.CommentStart, "comment_end_string": &s.CommentEnd,
	}
	flag, isFlag := value.(bool)
	text, isText := value.(string)
	switch {
	case name == "trim_blocks" && isFlag:
		s.KeepBlockNewline = !flag
	case name == "lstrip_blocks" && isFlag:
		s.LstripBlocks = flag
	case name == "keep_trailing_newline" && isFlag:
		s.KeepTrailingNewline = flag
	case texts[name] != nil && isText:
		*texts[name] = text
	case name == "line_statement_prefix" || name == "line_comment_prefix":
		return Refuse("The template setting %s", name)
	default:
		return fmt.Errorf("the setting %s is unknown, or its value has the wrong type", quote(name))
	}
	return nil
}

// parser keeps its first error and from then on sees only the end of the source, so its methods return none.
type parser struct {
	bare         bool // an expression without braces, in which a tuple needs brackets
	tokens       []token
	at           int
	depth        int
	err          *Error
	template     *Template
	inIf, inLoop bool
	macros       []*macroExpr // those being parsed
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) next() token {
	p.at++
	return p.ahead(-1)
}

func (t token) is(word string) bool {
	return t.text == word && (t.kind == tokenName || t.kind == tokenOperator)
}

func (p *parser) accept(word string) bool {
	found := p.peek().is(word)
	if found {
		p.at++
	}
	return found
}

func (p *parser) fail(cure message.Message, format string, args ...any) {
	if p.err == nil {
		p.err = syntaxError(p.peek().line, cure, format, args...)
	}
	p.at = len(p.tokens)
}

func (p *parser) unexpected(wanted string) {
	t, cure := p.peek(), message.Message{}
	got := quote(t.text)
	switch {
	case t.kind == tokenEOF || t.kind == tokenEnd && t.text == "":
		got = "the end"
	case p.insideNestedBraces():
		cure = message.New("cure.nested-braces")
	case t.is("="):
		cure = message.New("cure.compare")
	case t.is("|"):
		cure = message.New("cure.or-as-word")
	case t.is("."):
		cure = message.New("cure.foreign-braces")
	}
	p.fail(cure, "expected %s, got %s", wanted, got)
}

func (p *parser) insideNestedBraces() bool {
	for i := min(p.at, len(p.tokens)-2); i > 0 && p.tokens[i].kind > tokenBlock; i-- {
		if p.tokens[i].is("{") && p.tokens[i+1].is("{") {
			return true
		}
	}
	return false
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(quote(word))
	}
}

func (p *parser) name() string {
	if p.peek().kind != tokenName {
		p.unexpected("a name")
	}
	return p.next().text
}

func (p *parser) endOfTag() {
	if p.peek().kind != tokenEnd {
		p.unexpected("the end of the expression")
	}
	p.at++
}

// nest guards a recursion; the caller defers the function that it returns.
func (p *parser) nest() func() {
	p.depth++
	if p.depth > maxNesting {
		p.fail(message.Message{}, "nested more than %d deep", maxNesting)
	}
	return func() { p.depth-- }
}

// body parses up to one of the tags in ends, and returns which. The last of them closes the block.
func (p *parser) body(opener string, ends ...string) (statements body, end string) {
	defer p.nest()()
	defer func(inIf bool) { p.inIf = inIf }(p.inIf)
	p.inIf = opener == "if"
	defer func(inLoop bool) { p.inLoop = inLoop }(p.inLoop)
	// Only the main body of a for may end in else.
	p.inLoop = opener == "for" && slices.Contains(ends, "else") || p.inLoop && !slices.Contains([]string{"macro", "call", "block"}, opener)
	openedAt := p.ahead(-min(p.at, 1)).line
	for {
		t := p.next()
		var s statement
		switch t.kind {
		case tokenText:
			s = textStatement{t.text}
		case tokenPrint:
			if p.bare {
				s = printStatement{p.expression()}
			} else {
				s = printStatement{p.tuple(p.expression)}
			}
			p.endOfTag()
		case tokenBlock:
			word := p.name()
			if slices.Contains(ends, word) {
				return statements, word
			}
			s = p.statement(word)
			if s == nil {
				p.unknownTag(word, opener, ends)
			}
			p.endOfTag()
		default:
			if opener != "" && p.err == nil {
				p.fail(message.New("cure.add-end").With("Block", opener), "Unexpected end of template: the '%s' block is not closed", opener)
				p.err.Pos.Line = openedAt
			}
			return statements, ""
		}
		statements = append(statements, located{s, t.line})
	}
}

// bodyAfterTag ends the opening tag and parses its body.
func (p *parser) bodyAfterTag(opener string, others ...string) (body, string) {
	p.accept(":")
	p.endOfTag()
	return p.body(opener, append(others, "end"+opener)...)
}
