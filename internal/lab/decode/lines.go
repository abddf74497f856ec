package decode

import (
	"strconv"
	"strings"
)

// pathSeparator joins the keys and indexes of a path. No sensible key holds it.
const pathSeparator = "\x00"

// Span is the lines that a key with its value, or a table's header, takes up.
type Span struct{ First, Last int }

// indexer finds the line of every key, table and array element of a valid TOML text, since the TOML
// library gives none for an unknown key and a wrong one within an array of tables.
type indexer struct {
	text    string
	line    int
	offset  int
	extents []extent
	spans   map[string]Span
	counts  map[string]int // of each array of tables so far
}

func index(text string) *indexer {
	x := &indexer{text: text, line: 1, spans: map[string]Span{}, counts: map[string]int{}}
	table := ""
	for x.skipBlank(); x.text != ""; x.skipBlank() {
		if x.text[0] == '[' {
			table = x.header()
		} else {
			x.pair(table)
		}
	}
	return x
}

func (x *indexer) advance(n int) {
	n = min(n, len(x.text))
	x.line += strings.Count(x.text[:n], "\n")
	x.text, x.offset = x.text[n:], x.offset+n
}

func (x *indexer) take(prefix string) bool {
	found := strings.HasPrefix(x.text, prefix)
	if found {
		x.advance(len(prefix))
	}
	return found
}

// until advances to the first of the given bytes, and by one at least.
func (x *indexer) until(stops string) string {
	end := len(x.text)
	if i := strings.IndexAny(x.text, stops); i >= 0 {
		end = max(i, 1)
	}
	passed := x.text[:end]
	x.advance(end)
	return passed
}

func (x *indexer) skipBlank() {
	for {
		x.advance(len(x.text) - len(strings.TrimLeft(x.text, " \t\r\n")))
		if !strings.HasPrefix(x.text, "#") {
			return
		}
		x.until("\n")
	}
}

func (x *indexer) note(path string) {
	if _, seen := x.spans[path]; !seen {
		x.spans[path] = Span{x.line, x.line}
	}
}

// keys reads a dotted key below a path. Passing through an array of tables leads to its last element.
func (x *indexer) keys(path string) string {
	for {
		x.skipBlank()
		if strings.HasPrefix(x.text, `"`) || strings.HasPrefix(x.text, "'") {
			path += pathSeparator + x.quoted()
		} else {
			path += pathSeparator + x.until(" \t.=]")
		}
		x.note(path)
		x.skipBlank()
		if !x.take(".") {
			return path
		}
		if count := x.counts[path]; count > 0 {
			path += pathSeparator + strconv.Itoa(count-1)
		}
	}
}

func (x *indexer) header() string {
	start := x.offset
	x.take("[")
	array := x.take("[")
	path := x.keys("")
	x.take("]")
	if array {
		x.take("]")
		x.counts[path]++
		path += pathSeparator + strconv.Itoa(x.counts[path]-1)
		x.note(path)
	}
	x.extents = append(x.extents, extent{path, start, x.offset, true})
	return path
}

func (x *indexer) pair(table string) {
	start := x.offset
	path := x.keys(table)
	x.take("=")
	x.skipBlank()
	x.value(path, start)
}

func (x *indexer) value(path string, start int) {
	x.note(path)
	switch {
	case x.take("["):
		for i := 0; x.more("]"); i++ {
			x.value(path+pathSeparator+strconv.Itoa(i), x.offset)
		}
	case x.take("{"):
		for x.more("}") {
			x.pair(path)
		}
	case strings.HasPrefix(x.text, `"`), strings.HasPrefix(x.text, "'"):
		x.quoted()
	default:
		x.until(",]}#\n")
	}
	x.spans[path] = Span{x.spans[path].First, x.line}
	x.extents = append(x.extents, extent{path, start, x.offset, false})
}

// more moves to a collection's next element, or past its end.
func (x *indexer) more(end string) bool {
	x.skipBlank()
	x.take(",")
	x.skipBlank()
	return x.text != "" && !x.take(end)
}

// quoted reads a string, and returns it with its escapes as written.
func (x *indexer) quoted() string {
	quote := x.text[:1]
	delimiter := quote
	if strings.HasPrefix(x.text, quote+quote+quote) {
		delimiter = quote + quote + quote
	}
	x.advance(len(delimiter))
	end := 0
	for ; end < len(x.text) && !strings.HasPrefix(x.text[end:], delimiter); end++ {
		if quote == `"` && x.text[end] == '\\' {
			end++
		}
	}
	content := x.text[:min(end, len(x.text))]
	x.advance(end + len(delimiter))
	// A multi-line string may end in quotes of its own.
	for len(delimiter) == 3 && strings.HasPrefix(x.text, quote) {
		x.advance(1)
	}
	return content
}
