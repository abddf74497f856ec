package batch

import (
	"fmt"
	"io"
	"strings"
	"time"

	"labctl/grader"
	"labctl/internal/base/term"
)

// Bar is a progress bar on one line of a terminal.
type Bar struct {
	w             io.Writer
	start         time.Time
	total, reused int
	done          map[grader.Status]int
}

// NewBar draws an empty bar.
func NewBar(w io.Writer, total int) *Bar {
	b := &Bar{w: w, start: time.Now(), total: total, done: map[grader.Status]int{}}
	b.draw()
	return b
}

// Add counts a result.
func (b *Bar) Add(status grader.Status, reused bool) {
	b.done[status]++
	if reused {
		b.reused++
	}
	b.draw()
}

// Clear takes the bar away.
func (b *Bar) Clear() { fmt.Fprint(b.w, "\r\x1b[K") }

func (b *Bar) draw() {
	passed, failed, ungraded := b.done[grader.Passed], b.done[grader.Failed], b.done[grader.Error]
	done := passed + failed + ungraded + b.done[grader.Blocked]
	text := fmt.Sprintf("%d/%d  ✓ %d  ✗ %d", done, b.total, passed, failed)
	if ungraded > 0 {
		text += fmt.Sprintf("  ? %d", ungraded)
	}
	if missing := b.done[grader.Blocked]; missing > 0 {
		text += fmt.Sprintf("  – %d", missing)
	}
	if graded, elapsed := done-b.reused, time.Since(b.start); graded > 0 && elapsed > 2*time.Second {
		text += fmt.Sprintf("  %s left", (elapsed / time.Duration(graded) * time.Duration(b.total-done)).Round(time.Second))
	}
	// A line that wrapped could not be drawn over.
	columns := term.Columns(b.w)
	if columns == 0 {
		columns = 80
	}
	width := min(columns/3, 30)
	filled, palette := width*done/max(b.total, 1), term.For(b.w)
	fmt.Fprintf(b.w, "\r%s%s %s\x1b[K", palette.Cyan(strings.Repeat("█", filled)), palette.Dim(strings.Repeat("░", width-filled)),
		term.Truncate(text, columns-width-2))
}
