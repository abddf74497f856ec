package command

import (
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/term"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/render"
)

func (s *session) console() int {
	planned := new(bool)
	if s.style.Terraform {
		s.flags.BoolVar(planned, "plan", false, "evaluate against a new plan, and not the state")
	}
	s.statePathFlag()
	s.lockFlags()
	s.variableFlags()
	s.inputFlag()
	if !s.parse(0, 0) {
		return s.status
	}
	state, ok := s.loadWithState()
	if !ok {
		return 1
	}
	variables, ok := s.variableValues(state.root, true)
	e, diags := s.newEngine(state.root)
	if !ok || !s.keep(diags) {
		return 1
	}
	evaluate, diags := e.Console(s.ctx, variables, state.State)
	if *planned {
		plan, found := e.Plan(s.ctx, plans.Options{Mode: plans.Normal}, variables, state.State)
		if plan == nil || plan.Errored {
			return s.fail(found)
		}
		evaluate, diags = func(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
			value, _, diags := e.Inspect(expr, map[string]cty.Value{"var": cty.EmptyObjectVal})
			return value, diags
		}, found
	}
	s.keep(diags)
	s.flush()

	terminal, _ := s.call.Stdin.(io.Writer)
	interactive, last := terminal != nil && term.IsTerminal(terminal), ""
	for {
		text, more := s.readExpression(interactive)
		if !more || text == "exit" {
			s.printf("%s", last)
			return 0
		}
		if text == "help" {
			s.note("Type an expression to see its value, and exit to leave.")
			continue
		}
		expr, diags := s.loader.ParseExpression("<console-input>", text+"\n")
		result := ""
		if !diags.HasErrors() {
			value, more := evaluate(expr)
			result, diags = render.Value(value)+"\n", more
		}
		clear(s.shown)
		ok := s.keep(diags)
		s.flush()
		switch {
		case !ok && !interactive:
			return 1
		case !ok:
		case s.style.Terraform && !interactive:
			last = result
		default:
			s.printf("%s", result)
		}
	}
}

// readExpression reads lines until every bracket is closed.
func (s *session) readExpression(prompt bool) (text string, more bool) {
	for text == "" || openBrackets(text) > 0 {
		if prompt {
			s.printf("> ")
		}
		line, err := s.readLine()
		if err != nil {
			break
		}
		text = strings.TrimSpace(text + "\n" + line)
	}
	return text, text != ""
}

func openBrackets(text string) (open int) {
	tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos) // parsing will report what is wrong
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace:
			open++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace:
			open--
		}
	}
	return open
}
