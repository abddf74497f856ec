package yaml

import (
	"fmt"
	"strings"
)

func needsEscape(r rune) bool {
	return r != '\n' && (r < ' ' || r >= 0x7f && r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r > 0xfffd)
}

// chooseStyle returns the wanted style if it can hold the text, and else a safer one. Plain is 0.
func chooseStyle(text string, wanted byte, at place) byte {
	switch {
	case strings.ContainsFunc(text, needsEscape) || strings.Contains(text, " \n"):
		return '"'
	case wanted == '|' || wanted == '>':
		if at.inFlow || at.isKey || text == "" || strings.HasSuffix(text, " ") {
			return '"'
		}
		return wanted
	case wanted == '"' || strings.Contains(text, "\n "):
		return '"'
	case wanted == 0 && canBePlain(text, at.inFlow):
		return 0
	}
	return '\''
}

func canBePlain(text string, inFlow bool) bool {
	padded := text + " "
	for _, prefix := range []string{"---", "...", "- ", "? ", " "} {
		if strings.HasPrefix(padded, prefix) {
			return false
		}
	}
	return strings.IndexAny(text, "#,[]{}&*!|>'\"%@`") != 0 && !strings.HasSuffix(text, " ") && !strings.Contains(text, "\n") &&
		!strings.Contains(padded, ": ") && !strings.Contains(text, " #") && !(inFlow && strings.ContainsAny(text, ",?[]{}:"))
}

// text writes a scalar. With fold, a long one is broken at spaces.
func (d *dumper) text(text string, style byte, indent int, fold bool) {
	switch style {
	case '|', '>':
		d.blockText(text, style, indent)
		return
	case 0:
		d.mark("")
	default:
		d.mark(string(style))
	}
	for i, r := range text {
		switch {
		case r == ' ' && fold && d.column > d.Width && i > 0 && i < len(text)-1 && text[i-1] != ' ' && (style == '"' || text[i+1] != ' '):
			d.lineAt(indent)
			if text[i+1] == ' ' {
				d.write(`\`)
			}
		case style == '"':
			d.write(escape(r))
		case r == '\n':
			if i == 0 || text[i-1] != '\n' {
				d.newline()
			}
			d.newline()
			if !strings.HasPrefix(text[i+1:], "\n") {
				d.lineAt(indent)
			}
		case r == '\'' && style == '\'':
			d.write("''")
		default:
			d.write(string(r))
		}
	}
	if style != 0 {
		d.write(string(style))
	}
}

func escape(r rune) string {
	switch i := strings.IndexRune("\x00\a\b\t\n\v\f\r\x1b\"\\", r); {
	case i >= 0:
		return `\` + `0abtnvfre"\`[i:i+1]
	case !needsEscape(r):
		return string(r)
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

func (d *dumper) blockText(text string, style byte, indent int) {
	d.mark(string(style))
	if text[0] == ' ' || text[0] == '\n' {
		d.write(fmt.Sprint(d.Indent))
	}
	if !strings.HasSuffix(text, "\n") {
		d.write("-")
	} else if text == "\n" || strings.HasSuffix(text, "\n\n") {
		d.write("+")
	}
	d.newline()
	wouldFold := false // a folded scalar needs an empty line to keep a break between two plain lines
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		if content != "" {
			plain := style == '>' && content[0] != ' '
			if wouldFold && plain {
				d.newline()
			}
			wouldFold = plain
			d.lineAt(indent)
			d.write(content)
		}
		if ended {
			d.newline()
		}
	}
}
