package yaml

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"labctl/internal/engine/ansible/jinja"
)

// Style says which lists and mappings are written on one line, in brackets.
type Style int

const (
	Block Style = iota // none
	Mixed              // those that hold only scalars
	Flow               // all
)

// DumpOptions are those of PyYAML's dump. The zero value is block style, sorted keys, an indent of 2 and a width of 80.
type DumpOptions struct {
	Indent, Width              int
	Flow                       Style
	KeepOrder                  bool
	ExplicitStart, ExplicitEnd bool
	// Quote is default_style: one of ' " | >, or 0 to choose for each scalar.
	Quote byte
	// Readable writes text of several lines after a |, less the spaces at the ends of its lines, as callbacks do.
	Readable bool
}

// Dump writes a value as Ansible's YAML dumper does.
func Dump(v jinja.Value, options DumpOptions) string {
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	if options.Width < 0 {
		options.Width = 1 << 30
	} else if options.Width <= 2*options.Indent {
		options.Width = 80
	}
	d := &dumper{DumpOptions: options, afterSpace: true, inIndent: true, anchors: map[jinja.Value]string{}, written: map[jinja.Value]bool{}}
	d.nameAnchors(v, map[jinja.Value]bool{})
	if d.ExplicitStart {
		d.mark("---")
	}
	d.node(v, place{indent: -1})
	d.lineAt(0)
	if d.ExplicitEnd {
		d.write("...\n")
	}
	return d.out.String()
}

type dumper struct {
	DumpOptions
	out    strings.Builder
	column int
	// afterSpace: no space is needed before the next word. inIndent: the line holds only spaces and dashes.
	afterSpace, inIndent bool
	// anchors names the lists and dicts that occur more than once.
	anchors map[jinja.Value]string
	written map[jinja.Value]bool
}

func isShareable(v jinja.Value) bool {
	switch v.(type) {
	case *jinja.List, *jinja.Dict:
		return true
	}
	return false
}

func (d *dumper) nameAnchors(v jinja.Value, seen map[jinja.Value]bool) {
	if isShareable(v) {
		if seen[v] {
			d.anchors[v] = cmp.Or(d.anchors[v], fmt.Sprintf("id%03d", len(d.anchors)+1))
			return
		}
		seen[v] = true
	}
	_, items := d.children(v)
	for _, item := range items {
		d.nameAnchors(item, seen)
	}
}

// children returns a list's items, or a dict in the order of writing and its values.
func (d *dumper) children(v jinja.Value) (dict *jinja.Dict, items []jinja.Value) {
	dict, isDict := v.(*jinja.Dict)
	if isDict && !d.KeepOrder {
		dict = dict.Sorted()
	}
	items, _ = jinja.Items(v)
	for _, value := range dict.All() {
		items = append(items, value)
	}
	return dict, items
}

// place is where a node stands. The indent is that of what holds it, and -1 at the top.
type place struct {
	indent                 int
	inFlow, isKey, isValue bool
}

func (d *dumper) write(s string) {
	d.out.WriteString(s)
	d.column += utf8.RuneCountInString(s)
	d.afterSpace, d.inIndent = false, false
}

// mark writes a word, after a space if one is needed.
func (d *dumper) mark(s string) {
	if !d.afterSpace {
		s = " " + s
	}
	d.write(s)
}

func (d *dumper) newline() {
	d.out.WriteByte('\n')
	d.column, d.afterSpace, d.inIndent = 0, true, true
}

// lineAt moves to a column, on a new line unless this one has room and only indentation.
func (d *dumper) lineAt(indent int) {
	if !d.inIndent || d.column > indent || d.column == indent && !d.afterSpace {
		d.newline()
	}
	d.write(strings.Repeat(" ", indent-d.column))
	d.afterSpace, d.inIndent = true, true
}

func (d *dumper) bullet(indent int, sign string) {
	d.lineAt(indent)
	d.write(sign)
	d.inIndent = true
}

func (d *dumper) node(v jinja.Value, at place) {
	dict, items := d.children(v)
	_, isList := jinja.Items(v)
	isDict := dict != nil
	if !isDict && !isList {
		d.scalar(v, at)
		return
	}
	if isShareable(v) && d.anchors[v] != "" {
		if d.written[v] {
			d.mark("*" + d.anchors[v])
			return
		}
		d.written[v] = true
		d.mark("&" + d.anchors[v])
	}
	if at.inFlow || len(items) == 0 || d.Flow == Flow || d.Flow == Mixed && d.Quote == 0 && onlyScalars(items) {
		d.flow(dict, items, max(at.indent, 0)+d.Indent)
		return
	}
	indent := at.indent + d.Indent
	if at.indent < 0 {
		indent = 0
	} else if isList && at.isValue && !d.inIndent {
		indent = at.indent
	}
	for i, item := range items {
		if isList {
			d.bullet(indent, "-")
		} else if key := dict.Entries()[i].Key; isSimpleKey(key) {
			d.lineAt(indent)
			d.node(key, place{indent: indent, isKey: true})
			d.write(":")
		} else {
			d.bullet(indent, "?")
			d.node(key, place{indent: indent})
			d.bullet(indent, ":")
		}
		d.node(item, place{indent: indent, isValue: isDict})
	}
}

func onlyScalars(items []jinja.Value) bool {
	for _, item := range items {
		switch item.(type) {
		case *jinja.Dict, *jinja.List, jinja.Tuple, *jinja.Vault:
			return false
		}
	}
	return true
}

func isSimpleKey(key jinja.Value) bool {
	text := jinja.Str(key)
	return len(text) <= 128 && !strings.Contains(text, "\n") && onlyScalars([]jinja.Value{key})
}

// flow writes a list's items, or if dict is not nil its values with their keys, in brackets.
func (d *dumper) flow(dict *jinja.Dict, items []jinja.Value, indent int) {
	brackets := "[]"
	if dict != nil {
		brackets = "{}"
	}
	d.mark(brackets[:1])
	d.afterSpace = true
	for i, item := range items {
		if i > 0 {
			d.write(",")
		}
		if d.column > d.Width {
			d.lineAt(indent)
		}
		if dict != nil {
			key := dict.Entries()[i].Key
			if isSimpleKey(key) {
				d.node(key, place{indent: indent, inFlow: true, isKey: true})
				d.write(":")
			} else {
				d.mark("?")
				d.node(key, place{indent: indent, inFlow: true})
				d.mark(":")
			}
		}
		d.node(item, place{indent: indent, inFlow: true})
	}
	d.write(brackets[1:])
}

func (d *dumper) scalar(v jinja.Value, at place) {
	text, isText := jinja.Text(v)
	style := d.Quote
	if vault, ok := v.(*jinja.Vault); ok {
		d.mark("!vault")
		text, style = vault.Ciphertext, '|'
	} else if !isText {
		text = scalarText(v)
		if style != 0 {
			d.mark("!")
		}
	} else if d.Readable && strings.Contains(text, "\n") {
		lines := strings.Split(strings.TrimRight(text, " \t\r\n"), "\n")
		for i, line := range lines {
			lines[i] = jinja.ExpandTabs(strings.TrimRight(line, " \t\r"), 8)
		}
		text, style = strings.Join(lines, "\n"), '|'
	} else if Scalar(text) != text || text == "=" || text == "<<" {
		style = cmp.Or(style, '\'')
	}
	d.text(text, chooseStyle(text, style, at), max(at.indent, 0)+d.Indent, !at.isKey)
}

func scalarText(v jinja.Value) string {
	switch v.(type) {
	case nil, bool:
		return jinja.ToJSON(v, jinja.JSONOptions{})
	case float64:
		text := strings.NewReplacer("inf", ".inf", "nan", ".nan").Replace(jinja.Str(v))
		if !strings.Contains(text, ".") {
			return strings.Replace(text, "e", ".0e", 1)
		}
		return text
	}
	return jinja.Str(v)
}
