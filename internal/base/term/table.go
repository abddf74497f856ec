package term

import (
	"slices"
	"strings"
)

// Gap separates the columns of a table.
const Gap = "  "

// Table lines up cells of plain text in columns. Measure every row first, and then lay out each.
// It keeps no rows, so they can be read from disk twice.
type Table struct {
	Widths []int // of the columns; set them beforehand to give columns a least width
	Right  []int // the columns that are aligned to the right

	cut []int // the columns that Fit has narrowed
}

// Measure widens the columns to hold a row.
func (t *Table) Measure(cells ...string) {
	for i, cell := range cells {
		if i == len(t.Widths) {
			t.Widths = append(t.Widths, 0)
		}
		t.Widths[i] = max(t.Widths[i], Width(cell))
	}
}

// Width is that of a whole row, with its gaps.
func (t *Table) Width() int {
	total := len(Gap) * max(len(t.Widths)-1, 0)
	for _, width := range t.Widths {
		total += width
	}
	return total
}

// Fit narrows one column, to no less than least, so that a row fits in width. Its cells are then cut.
func (t *Table) Fit(width, column, least int) {
	if excess := t.Width() - width; excess > 0 && column < len(t.Widths) {
		t.Widths[column] = min(t.Widths[column], max(t.Widths[column]-excess, least))
		t.cut = append(t.cut, column)
	}
}

// Cells pads each cell to its column's width, so that it can be coloured afterwards.
func (t *Table) Cells(cells ...string) []string {
	padded := slices.Clone(cells)
	for i, cell := range cells[:min(len(cells), len(t.Widths))] {
		if slices.Contains(t.cut, i) {
			cell = Truncate(cell, t.Widths[i])
		}
		if slices.Contains(t.Right, i) {
			padded[i] = PadLeft(cell, t.Widths[i])
		} else {
			padded[i] = Pad(cell, t.Widths[i])
		}
	}
	return padded
}

// Padding returns the spaces that fill a column after text, for a cell that is coloured in parts.
func (t *Table) Padding(column int, text string) string {
	return Pad("", t.Widths[column]-Width(text))
}

// Row joins the padded cells, with no spaces at the end.
func (t *Table) Row(cells ...string) string {
	return strings.TrimRight(strings.Join(t.Cells(cells...), Gap), " ")
}
