// Package decode fills structs from TOML, and reports every problem at once, each with its line.
//
// Struct tags are the one description of a format:
//
//	toml:"name,required,translated"  the key; a translated key may have siblings such as name_ja
//	enum:"a,b"                       the strings that it may hold
//	doc:"..."                        what it means, for the reference and the schema
package decode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// Problem is something wrong with a document.
type Problem struct {
	Line    int
	Message string
}

// Document is a parsed TOML text.
type Document struct {
	Root map[string]any
	// Lang chooses among translated keys. Empty, or a language that a key lacks, takes the plain one.
	Lang string

	text      string
	spans     map[string]Span
	extents   []extent // in the order of the text, but a collection after what it holds
	rewritten map[string]string
	problems  []Problem
}

// Parse reads a text. If it is not TOML, the document has that one problem and no Root.
func Parse(text string) *Document {
	d := &Document{text: text}
	root := map[string]any{}
	_, err := toml.Decode(text, &root)
	var syntax toml.ParseError
	switch {
	case errors.As(err, &syntax):
		d.problems = []Problem{{max(syntax.Position.Line, 1), "this is not TOML: " + syntax.Message}}
	case err != nil:
		d.problems = []Problem{{1, "this is not TOML: " + err.Error()}}
	default:
		x := index(text)
		d.Root, d.spans, d.extents = root, x.spans, x.extents
	}
	return d
}

// Problems lists what has been found wrong so far, by line.
func (d *Document) Problems() []Problem {
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return d.problems
}

// Top is the place of the document as a whole.
func (d *Document) Top() At { return At{document: d} }

// At is a place in a document. A struct field of this type is set to the place of its table.
type At struct {
	document *Document
	path     string
}

// Key is the place of a key of this table.
func (at At) Key(name string) At { return At{at.document, at.path + pathSeparator + name} }

// Index is the place of an element of this array.
func (at At) Index(i int) At { return at.Key(strconv.Itoa(i)) }

// Present reports whether the document has something at this place.
func (at At) Present() bool {
	_, found := at.document.spans[at.path]
	return found
}

// Span is the lines of this place or, if the document has nothing there, of what encloses it.
func (at At) Span() Span {
	for path := at.path; path != ""; path = path[:strings.LastIndex(path, pathSeparator)] {
		if span, found := at.document.spans[path]; found {
			return span
		}
	}
	return Span{1, 1}
}

// Table is the raw table at this place, or nil.
func (at At) Table() map[string]any {
	var raw any = at.document.Root
	for _, part := range strings.Split(at.path, pathSeparator)[1:] {
		if table, isTable := raw.(map[string]any); isTable {
			raw = table[part]
		} else if i, err := strconv.Atoi(part); err == nil && i < len(Tables(raw)) {
			raw = Tables(raw)[i]
		} else {
			return nil
		}
	}
	table, _ := raw.(map[string]any)
	return table
}

// Tables reads a raw list of tables, whether it was written inline or with headers.
func Tables(raw any) []map[string]any {
	tables, _ := raw.([]map[string]any)
	inline, _ := raw.([]any)
	for _, item := range inline {
		table, _ := item.(map[string]any)
		tables = append(tables, table)
	}
	return tables
}

// name is the last key of the place.
func (at At) name() string {
	for _, part := range slices.Backward(strings.Split(at.path, pathSeparator)) {
		if _, err := strconv.Atoi(part); err != nil {
			return part
		}
	}
	return ""
}

// Errorf records a problem here.
func (at At) Errorf(format string, args ...any) {
	at.document.problems = append(at.document.problems, Problem{at.Span().First, fmt.Sprintf(format, args...)})
}
