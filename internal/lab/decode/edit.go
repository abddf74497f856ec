package decode

import (
	"cmp"
	"slices"
	"strings"
)

// extent is the bytes of a key with its value, of an element of an array, or of a table's header.
type extent struct {
	path       string
	start, end int
	header     bool
}

// Edit changes a range of a document's text.
type Edit struct {
	start, end int
	text       string
}

// Apply returns the document's text with the edits made. Of edits that overlap, the one that starts first counts.
func (d *Document) Apply(edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var text strings.Builder
	done := 0
	for _, edit := range edits {
		if edit.start >= done {
			text.WriteString(d.text[done:edit.start] + edit.text)
		}
		done = max(done, edit.end)
	}
	return text.String() + d.text[done:]
}

// Remove takes out what stands here, with the comments above it, beside it and within it.
func (at At) Remove() []Edit {
	d := at.document
	var edits []Edit
	for i, e := range d.extents {
		if !at.holds(e.path) {
			continue
		}
		start, end := e.start, e.end
		if e.header {
			end = len(d.text)
			if next := slices.IndexFunc(d.extents[i+1:], func(e extent) bool { return e.header }); next >= 0 {
				end = d.commentsAbove(d.extents[i+1+next].start)
			}
			edits = append(edits, Edit{start: d.commentsAbove(start), end: end})
			continue
		}
		rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(d.text[end:], " \t"), ","), " \t")
		end = len(d.text) - len(rest)
		if tail, _, more := strings.Cut(rest, "\n"); tail == "" || tail[0] == '#' {
			end += len(tail)
			if strings.TrimSpace(d.text[d.lineStart(start):start]) == "" {
				start = d.commentsAbove(start)
				if more {
					end++
				}
			}
		}
		edits = append(edits, Edit{start: start, end: end})
	}
	return edits
}

// ReplaceTable puts other pairs, each written as "key = value", in place of a table of an array.
func (at At) ReplaceTable(pairs []string) []Edit {
	d, edits := at.document, at.Remove()
	e := d.extents[slices.IndexFunc(d.extents, func(e extent) bool { return e.path == at.path })]
	if e.header {
		edits[0].text = d.text[e.start:e.end] + "\n" + strings.Join(pairs, "\n") + "\n\n"
		return edits
	}
	whole := slices.IndexFunc(edits, func(edit Edit) bool { return edit.start <= e.start && edit.end >= e.end })
	edits[whole].text = "{ " + strings.Join(pairs, ", ") + " },"
	if edits[whole].start < e.start || strings.HasSuffix(d.text[:edits[whole].end], "\n") {
		edits[whole].text = d.text[d.lineStart(e.start):e.start] + edits[whole].text + "\n"
	}
	return edits
}

// AddAfter puts a line after the last line of this place.
func (at At) AddAfter(line string) Edit {
	lines := strings.SplitAfter(at.document.text, "\n")
	offset := len(strings.Join(lines[:at.Span().Last], ""))
	if !strings.HasSuffix(lines[at.Span().Last-1], "\n") {
		line = "\n" + line
	}
	return Edit{offset, offset, line + "\n"}
}

func (d *Document) lineStart(offset int) int { return strings.LastIndex(d.text[:offset], "\n") + 1 }

// commentsAbove is the start of the comment lines that touch the line at an offset, or else of that line.
func (d *Document) commentsAbove(offset int) int {
	start := d.lineStart(offset)
	for start > 0 {
		above := d.lineStart(start - 1)
		endsValue := slices.ContainsFunc(d.extents, func(e extent) bool { return e.end > above && e.end < start })
		if endsValue || !strings.HasPrefix(strings.TrimSpace(d.text[above:start]), "#") {
			break
		}
		start = above
	}
	return start
}
