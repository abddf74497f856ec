package jinja

import (
	"slices"

	"labctl/internal/base/message"
)

// tuple parses items with commas between them and no brackets round them. One item alone is not a tuple.
func (p *parser) tuple(item func() expr) expr {
	first := item()
	if !p.peek().is(",") {
		return first
	}
	items := []expr{first}
	for p.accept(",") && p.peek().kind != tokenEnd && !p.peek().is(")") && !p.peek().is("in") {
		items = append(items, item())
	}
	return tupleExpr{items}
}

// separated parses items with commas between them, and the closing bracket.
func (p *parser) separated(end string, item func()) {
	for p.err == nil && !p.accept(end) {
		item()
		if !p.accept(",") {
			p.expect(end)
			return
		}
	}
}

func (p *parser) deferUses(from int) {
	for i := from; i < len(p.template.Uses); i++ {
		p.template.Uses[i].Deferred = true
	}
}

func (p *parser) expression() expr {
	defer p.nest()()
	mark := len(p.template.Uses)
	e := p.or()
	for p.accept("if") {
		conditional := conditionalExpr{then: e, test: p.or(), otherwise: literal{blank{}}}
		if p.accept("else") {
			conditional.otherwise = p.expression()
		}
		p.deferUses(mark)
		e = conditional
	}
	return e
}

func (p *parser) binary(operand func() expr, operators ...string) expr {
	e := operand()
	for slices.ContainsFunc(operators, p.peek().is) {
		e = binaryExpr{p.next().text, e, operand()}
	}
	return e
}

func (p *parser) or() expr      { return p.binary(p.and, "or") }
func (p *parser) and() expr     { return p.binary(p.not, "and") }
func (p *parser) sum() expr     { return p.binary(p.concat, "+", "-") }
func (p *parser) concat() expr  { return p.binary(p.product, "~") }
func (p *parser) product() expr { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() expr   { return p.binary(p.filtered, "**") }

func (p *parser) not() expr {
	if p.accept("not") {
		defer p.nest()()
		return unaryExpr{"not", p.not()}
	}
	return p.comparison()
}

func (p *parser) comparison() expr {
	e := compareExpr{operands: []expr{p.sum()}}
	for {
		switch {
		case slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, p.peek().is):
			e.operators = append(e.operators, p.next().text)
		case p.peek().is("not") && p.ahead(1).is("in"):
			p.at += 2
			e.operators = append(e.operators, "not in")
		case e.operators == nil:
			return e.operands[0]
		default:
			return e
		}
		e.operands = append(e.operands, p.sum())
	}
}

func (p *parser) filtered() expr { return p.filters(p.unary()) }

func (p *parser) unary() expr {
	if p.peek().is("-") || p.peek().is("+") {
		defer p.nest()()
		return unaryExpr{p.next().text, p.unary()}
	}
	return p.postfix(p.primary())
}

func (p *parser) filters(e expr) expr {
	for {
		switch {
		case p.accept("|"):
			e = p.plugin(Filter, e)
		case p.accept("is"):
			negated := p.accept("not")
			e = p.plugin(Test, e)
			if negated {
				e = unaryExpr{"not", e}
			}
		case p.accept("("):
			e = &callExpr{e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) plugin(kind PluginKind, subject expr) expr {
	line := p.peek().line
	e := &pluginExpr{kind: kind, name: p.name(), subject: subject}
	for p.accept(".") {
		e.name += "." + p.name()
	}
	p.template.Uses = append(p.template.Uses, Use{kind, e.name, line, p.inIf})
	switch t := p.peek(); {
	case p.accept("("):
		e.args = p.arguments()
	case kind == Filter || t.is("else") || t.is("or") || t.is("and"):
	case t.kind == tokenName || t.kind == tokenString || t.kind == tokenNumber || t.is("[") || t.is("{"):
		e.args.positional = []expr{p.postfix(p.primary())}
	}
	if kind == Filter && len(e.args.positional) > 0 {
		switch e.name {
		case "map":
			p.useByName(Filter, e.args.positional, 0)
		case "select", "reject":
			p.useByName(Test, e.args.positional, 0)
		case "selectattr", "rejectattr":
			p.useByName(Test, e.args.positional, 1)
		}
	}
	return e
}

// useByName notes a plugin whose name is given as a literal argument.
func (p *parser) useByName(kind PluginKind, args []expr, i int) {
	if i < len(args) {
		if name, ok := args[i].(literal); ok {
			p.template.Uses = append(p.template.Uses, Use{kind, Str(name.value), p.peek().line, true})
		}
	}
}

// arguments parses after the opening bracket.
func (p *parser) arguments() (args arguments) {
	p.separated(")", func() {
		switch {
		case p.accept("*"):
			args.spread = p.expression()
		case p.accept("**"):
			args.spreadKw = p.expression()
		case p.peek().kind == tokenName && p.ahead(1).is("="):
			args.names = append(args.names, p.name())
			p.at++
			args.keywords = append(args.keywords, p.expression())
		case args.names != nil || args.spread != nil || args.spreadKw != nil:
			p.fail(message.New("cure.named-last"), "invalid syntax for function call expression")
		default:
			args.positional = append(args.positional, p.expression())
		}
	})
	return args
}

func (p *parser) postfix(e expr) expr {
	for {
		switch {
		case p.accept("."):
			if p.peek().kind == tokenNumber {
				e = itemExpr{e, literal{p.next().number}}
			} else {
				e = attrExpr{e, p.name()}
			}
		case p.accept("["):
			e = p.subscript(e)
			p.expect("]")
		case p.accept("("):
			call := &callExpr{e, p.arguments()}
			if name, ok := e.(nameExpr); ok && (name.name == "lookup" || name.name == "query" || name.name == "q") {
				p.useByName(Lookup, call.args.positional, 0)
				embed(call.args.positional)
			}
			e = call
		default:
			return e
		}
	}
}

func (p *parser) subscript(object expr) expr {
	slice := sliceExpr{object: object}
	if !p.peek().is(":") {
		slice.bounds[0] = p.tuple(p.expression)
		if !p.peek().is(":") {
			return itemExpr{object, slice.bounds[0]}
		}
	}
	for i := 1; i < 3 && p.accept(":"); i++ {
		if !p.peek().is(":") && !p.peek().is("]") {
			slice.bounds[i] = p.expression()
		}
	}
	return slice
}

func (p *parser) primary() expr {
	switch t := p.peek(); {
	case t.kind == tokenName:
		return p.word(p.next().text)
	case t.kind == tokenNumber:
		return literal{p.next().number}
	case t.kind == tokenString:
		text := ""
		for p.peek().kind == tokenString {
			text += p.next().text
		}
		if IsTemplate(text) {
			return embeddedExpr{text: text}
		}
		return literal{text}
	case p.accept("("):
		if p.accept(")") {
			return tupleExpr{}
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.accept("["):
		var e listExpr
		p.separated("]", func() { e.items = append(e.items, p.expression()) })
		return e
	case p.accept("{"):
		var e dictExpr
		p.separated("}", func() {
			key := p.expression()
			p.expect(":")
			e.pairs = append(e.pairs, key, p.expression())
		})
		return e
	}
	p.unexpected("an expression")
	return literal{}
}

func (p *parser) word(name string) expr {
	switch name {
	case "true", "True":
		return literal{true}
	case "false", "False":
		return literal{false}
	case "none", "None":
		return literal{nil}
	}
	for _, m := range p.macros {
		m.varargs, m.kwargs = m.varargs || name == "varargs", m.kwargs || name == "kwargs"
	}
	return nameExpr{name}
}

// embed marks the strings among a lookup's terms for templating.
func embed(terms []expr) {
	for i, term := range terms {
		switch term := term.(type) {
		case embeddedExpr:
			terms[i] = embeddedExpr{term.text, true}
		case listExpr:
			embed(term.items)
		case dictExpr:
			embed(term.pairs)
		}
	}
}
