package jinja

import (
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
)

// statement parses a tag after its first word, up to the end of its last tag. It returns nil for an unknown word.
func (p *parser) statement(word string) statement {
	switch word {
	case "if":
		return p.ifStatement()
	case "for":
		return p.forStatement()
	case "set":
		return p.setStatement()
	case "with":
		return p.withStatement()
	case "print":
		return printStatement{p.expression()}
	case "filter":
		captured := &captureExpr{}
		filtered := p.filters(p.plugin(Filter, captured))
		captured.body, _ = p.bodyAfterTag("filter")
		return printStatement{filtered}
	case "autoescape": // Ansible's output is never escaped
		p.expression()
		inner, _ := p.bodyAfterTag("autoescape")
		return &withStatement{body: inner}
	case "macro":
		m := &macroExpr{name: p.name()}
		p.signature(m)
		p.macroBody(m, "macro")
		return setStatement{nameExpr{m.name}, m}
	case "call":
		return p.callStatement()
	case "include":
		s := &includeStatement{name: p.expression()}
		s.ignoreMissing = p.accept("ignore")
		if s.ignoreMissing {
			p.expect("missing")
		}
		s.withContext = p.context(true)
		return s
	case "import":
		s := &importStatement{name: p.expression()}
		p.expect("as")
		s.alias, s.withContext = p.name(), p.context(false)
		return s
	case "from":
		return p.fromStatement()
	case "extends":
		return extendsStatement{p.expression()}
	case "block":
		return p.blockStatement()
	}
	return p.extensionStatement(word)
}

func (p *parser) unknownTag(word, opener string, ends []string) {
	cure := suggest.Worded(word, append(strings.Fields("if elif for set with filter macro call include import from extends block raw"), ends...))
	switch {
	case word == "do":
		cure = message.New("cure.no-do")
	case word == "break" || word == "continue":
		cure = message.New("cure.no-break")
	case opener != "" && (cure.IsZero() || strings.HasPrefix(word, "end")):
		cure = message.New("cure.open-block").With("Block", opener)
	}
	p.fail(cure, "Encountered unknown tag %s", quote(word))
}

func (p *parser) ifStatement() statement {
	defer p.nest()()
	mark := len(p.template.Uses)
	s := &ifStatement{test: p.tuple(p.or)}
	p.deferUses(mark)
	var end string
	switch s.then, end = p.bodyAfterTag("if", "elif", "else"); end {
	case "elif":
		line := p.peek().line
		s.otherwise = body{{p.ifStatement(), line}}
	case "else":
		if p.peek().is("if") {
			p.fail(message.New("cure.elif"), "'else' takes no condition")
		}
		s.otherwise, _ = p.bodyAfterTag("if")
	}
	return s
}

func (p *parser) forStatement() statement {
	s := &forStatement{target: p.tuple(p.target)}
	p.expect("in")
	s.items = p.tuple(p.or)
	if p.accept("if") {
		s.filter = p.expression()
	}
	s.recursive = p.accept("recursive")
	var end string
	s.body, end = p.bodyAfterTag("for", "else")
	if end == "else" {
		s.otherwise, _ = p.bodyAfterTag("for")
	}
	return s
}

// target parses what a value may be assigned to.
func (p *parser) target() expr {
	defer p.nest()()
	if p.accept("(") {
		inner := p.tuple(p.target)
		p.expect(")")
		return inner
	}
	name := nameExpr{p.name()}
	if p.accept(".") {
		return attrExpr{name, p.name()}
	}
	return name
}

func (p *parser) setStatement() statement {
	target := p.tuple(p.target)
	if p.accept("=") {
		return setStatement{target, p.tuple(p.expression)}
	}
	if p.peek().is("[") {
		p.fail(message.New("cure.no-item-assignment"), "cannot assign to an item")
	}
	captured := &captureExpr{}
	value := p.filters(captured)
	captured.body, _ = p.bodyAfterTag("set")
	return setStatement{target, value}
}

func (p *parser) withStatement() statement {
	s := &withStatement{}
	for more := p.peek().kind != tokenEnd; more; more = p.accept(",") {
		target := p.target()
		p.expect("=")
		s.sets = append(s.sets, setStatement{target, p.expression()})
	}
	s.body, _ = p.bodyAfterTag("with")
	return s
}

func (p *parser) signature(m *macroExpr) {
	p.expect("(")
	p.separated(")", func() {
		m.params = append(m.params, p.name())
		var fallback expr
		if p.accept("=") {
			fallback = p.expression()
		} else if n := len(m.defaults); n > 0 && m.defaults[n-1] != nil {
			p.fail(message.Message{}, "non-default argument follows default argument")
		}
		m.defaults = append(m.defaults, fallback)
	})
}

func (p *parser) macroBody(m *macroExpr, opener string) {
	p.macros = append(p.macros, m)
	m.body, _ = p.bodyAfterTag(opener)
	p.macros = p.macros[:len(p.macros)-1]
}

func (p *parser) callStatement() statement {
	caller := &macroExpr{name: "caller"}
	if p.peek().is("(") {
		p.signature(caller)
	}
	call, ok := p.expression().(*callExpr)
	if !ok {
		p.fail(message.Message{}, "expected a call of a macro")
		return printStatement{}
	}
	call.args.names, call.args.keywords = append(call.args.names, "caller"), append(call.args.keywords, caller)
	p.macroBody(caller, "call")
	return printStatement{call}
}

func (p *parser) context(fallback bool) bool {
	if !p.ahead(1).is("context") || !p.peek().is("with") && !p.peek().is("without") {
		return fallback
	}
	p.at += 2
	return p.ahead(-2).is("with")
}

func (p *parser) fromStatement() statement {
	s := &importStatement{name: p.expression()}
	p.expect("import")
	for more := true; more; more = p.accept(",") && !p.ahead(1).is("context") {
		name := p.name()
		alias := name
		if p.accept("as") {
			alias = p.name()
		}
		s.names, s.aliases = append(s.names, name), append(s.aliases, alias)
	}
	s.withContext = p.context(false)
	return s
}

func (p *parser) blockStatement() statement {
	s := &blockStatement{name: p.name(), scoped: p.accept("scoped"), required: p.accept("required")}
	if slices.ContainsFunc(p.template.blocks, func(other *blockStatement) bool { return other.name == s.name }) {
		p.fail(message.Message{}, "block %s defined twice", quote(s.name))
	}
	p.template.blocks = append(p.template.blocks, s)
	s.body, _ = p.bodyAfterTag("block")
	p.accept(s.name)
	return s
}
