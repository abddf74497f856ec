// Package markdown lays out a guide for a terminal.
package markdown

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	table "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"labctl/internal/base/term"
)

// Render returns Markdown as lines of at most width columns. Code is never broken, so that it can be
// copied. The source may be untrusted.
func Render(source string, width int, colour term.Palette) []string {
	r := renderer{[]byte(term.Safe(source)), colour}
	document := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(r.source)
	return r.blocks(document, width, true)
}

type renderer struct {
	source []byte
	colour term.Palette
}

func (r renderer) blocks(parent ast.Node, width int, spaced bool) []string {
	var lines []string
	for node := range children(parent) {
		block := r.block(node, max(width, 10))
		if spaced && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func children(parent ast.Node) func(func(ast.Node) bool) {
	return func(yield func(ast.Node) bool) {
		for node := parent.FirstChild(); node != nil && yield(node); {
			node = node.NextSibling()
		}
	}
}

func (r renderer) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		return r.wrap(r.inline(node, bold), width)
	case *ast.Paragraph:
		return r.wrap(r.inline(node, plain), width)
	case *ast.CodeBlock:
		return r.verbatim(node.Value, "    ", r.colour.Cyan)
	case *ast.HTMLBlock:
		if node.HTMLBlockKind == ast.HTMLBlockKind2 { // a comment
			return nil
		}
		return r.verbatim(node.Value, "", r.colour.Dim)
	case *ast.Blockquote:
		bar := r.colour.Yellow("│") + " "
		return indent(r.blocks(node, width-2, false), bar, bar)
	case *ast.List:
		return r.list(node, width)
	case *ast.ThematicBreak:
		return []string{r.colour.Dim(strings.Repeat("─", min(width, 40)))}
	case *table.Table:
		return r.table(node, width)
	}
	return r.blocks(node, width, true)
}

func (r renderer) verbatim(block text.Lines, lead string, paint func(string) string) []string {
	var lines []string
	for line := range strings.Lines(block.Str(r.source)) {
		lines = append(lines, paint(strings.TrimRight(line, "\n")))
	}
	return indent(lines, lead, lead)
}

func (r renderer) list(list *ast.List, width int) []string {
	var lines []string
	number := list.Start
	for item := range children(list) {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprintf("%d. ", number)
		}
		number++
		hang := term.Width(mark)
		lines = append(lines, indent(r.blocks(item, width-hang, !list.IsTight), r.colour.Dim(mark), strings.Repeat(" ", hang))...)
	}
	return lines
}

func indent(lines []string, first, rest string) []string {
	for i, line := range lines {
		lines[i], first = strings.TrimRight(first+line, " "), rest
	}
	return lines
}

// table narrows its widest columns until it fits, and wraps the cells.
func (r renderer) table(node ast.Node, width int) []string {
	const narrowest = 8
	var rows [][]span
	header := node.FirstChild()
	table, sources := term.Table{Widths: make([]int, header.ChildCount())}, []ast.Node{header}
	if body := header.NextSibling(); body != nil {
		sources = slices.AppendSeq(sources, children(body))
	}
	for _, row := range sources {
		var cells []span
		var texts []string
		look := plain
		if len(rows) == 0 {
			look = bold
		}
		for cell := range children(row) {
			content := r.inline(cell, look)
			cells, texts = append(cells, content), append(texts, content.text)
		}
		table.Measure(texts...)
		rows = append(rows, cells)
	}
	for table.Width() > width && slices.Max(table.Widths) > narrowest {
		table.Widths[slices.Index(table.Widths, slices.Max(table.Widths))]--
	}
	var lines []string
	for i, cells := range rows {
		columns, height := make([][]span, len(cells)), 0
		for k, cell := range cells {
			columns[k] = cell.lines(table.Widths[k])
			height = max(height, len(columns[k]))
		}
		for n := range height {
			var line strings.Builder
			for k, column := range columns {
				var part span
				if n < len(column) {
					part = column[n]
				}
				line.WriteString(r.paint(part) + table.Padding(k, part.text) + term.Gap)
			}
			lines = append(lines, strings.TrimRight(line.String(), " "))
		}
		if i == 0 {
			var rules []string
			for _, w := range table.Widths {
				rules = append(rules, strings.Repeat("─", w))
			}
			lines = append(lines, r.colour.Dim(strings.Join(rules, term.Gap)))
		}
	}
	return lines
}

type style byte

const (
	plain style = iota
	bold
	code
	faint
)

// span is text with a style for each byte, so that it can be wrapped before it is painted.
type span struct {
	text   string
	styles []style
}

func (s *span) add(text string, look style) {
	s.text += text
	for range len(text) {
		s.styles = append(s.styles, look)
	}
}

func (r renderer) inline(parent ast.Node, look style) span {
	var s span
	r.gather(&s, parent, look)
	return s
}

func (r renderer) gather(s *span, parent ast.Node, look style) {
	for node := range children(parent) {
		switch node := node.(type) {
		case *ast.Text:
			s.add(r.words(node), look)
		case *ast.CodeSpan:
			quote := "`" // without colour nothing else sets it off
			if r.colour {
				quote = ""
			}
			s.add(quote+strings.ReplaceAll(node.Value.Value(r.source), "\n", " ")+quote, code)
		case *ast.Emphasis, *ast.Strong:
			r.gather(s, node, bold)
		case *ast.Link:
			r.gather(s, node, look)
			s.add(" ("+node.Destination.Str(r.source)+")", faint)
		case *ast.AutoLink:
			s.add(node.Label.Str(r.source), look)
		case *ast.RawHTML:
			if raw := node.Value.Str(r.source); !strings.HasPrefix(raw, "<!--") {
				s.add(raw, look)
			}
		default:
			r.gather(s, node, look)
		}
	}
}

func (r renderer) words(node *ast.Text) string {
	words := term.Safe(strings.ReplaceAll(node.Value.Value(r.source), "\n", " ")) // an entity can stand for any character
	last, _ := utf8.DecodeLastRuneInString(words)
	switch {
	case node.HardLineBreak():
		return words + "\n"
	case node.SoftLineBreak() && term.Width(string(last)) < 2: // Japanese has no spaces between words
		return words + " "
	}
	return words
}

func (s span) lines(width int) []span {
	var lines []span
	at := 0
	for _, line := range term.Wrap(s.text, width) {
		line = strings.TrimLeft(line, " ")
		at += strings.Index(s.text[at:], line)
		lines = append(lines, span{line, s.styles[at : at+len(line)]})
		at += len(line)
	}
	return lines
}

func (r renderer) wrap(s span, width int) []string {
	var lines []string
	for _, line := range s.lines(width) {
		lines = append(lines, r.paint(line))
	}
	return lines
}

func (r renderer) paint(s span) string {
	var painted strings.Builder
	for start, end := 0, 0; start < len(s.text); start = end {
		for end < len(s.text) && s.styles[end] == s.styles[start] {
			end++
		}
		run := s.text[start:end]
		switch s.styles[start] {
		case bold:
			run = r.colour.Bold(run)
		case code:
			run = r.colour.Cyan(run)
		case faint:
			run = r.colour.Dim(run)
		case plain:
		}
		painted.WriteString(run)
	}
	return painted.String()
}
