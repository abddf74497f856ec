// Package term lays out text for a terminal: colour where it is wanted, widths as they are displayed,
// and untrusted text made harmless.
package term

import (
	"io"
	"os"
	"strconv"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal that can move its cursor.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

// Columns returns the width of the terminal behind w, else $COLUMNS, else 0.
func Columns(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	width, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	return max(width, 0)
}

// Palette colours text, if it is true. Pad and wrap text before colouring it: Width counts colour codes as text.
type Palette bool

// For returns the palette that suits w: colour on a terminal or with FORCE_COLOR, never with NO_COLOR.
func For(w io.Writer) Palette {
	if os.Getenv("NO_COLOR") != "" {
		return false
	}
	force := os.Getenv("FORCE_COLOR")
	return Palette(force != "" && force != "0" || IsTerminal(w))
}

func (p Palette) Bold(s string) string   { return p.paint(s, color.Bold) }
func (p Palette) Dim(s string) string    { return p.paint(s, color.Faint) }
func (p Palette) Red(s string) string    { return p.paint(s, color.FgRed) }
func (p Palette) Green(s string) string  { return p.paint(s, color.FgGreen) }
func (p Palette) Yellow(s string) string { return p.paint(s, color.FgYellow) }
func (p Palette) Cyan(s string) string   { return p.paint(s, color.FgCyan) }

func (p Palette) paint(s string, attribute color.Attribute) string {
	if !p || s == "" {
		return s
	}
	c := color.New(attribute)
	c.EnableColor() // the library's own choice looks at standard output alone
	return c.Sprint(s)
}
