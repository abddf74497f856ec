package callback

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"labctl/internal/engine/ansible/modules"
	"labctl/internal/protocol/event"
)

func (s *screen) diffs(r *Result) {
	if r.Outcome != event.Changed || r.NoLog {
		return
	}
	var out strings.Builder
	for _, diff := range r.Diffs {
		out.WriteString(diff.Text)
		s.unified(&out, diff)
	}
	if out.Len() > 0 {
		s.Print(Plain, strings.TrimSuffix(out.String(), "\n"))
	}
}

// unified chooses its hunks as Python's difflib does, which is not always the shortest way.
func (s *screen) unified(out *strings.Builder, diff modules.Diff) {
	if diff.Before == diff.After {
		return
	}
	write := func(colour Colour, mark string, lines ...string) {
		for _, line := range lines {
			text, ended := strings.CutSuffix(line, "\n")
			out.WriteString(s.paint(colour, mark+text) + "\n")
			if !ended {
				out.WriteString("\\ No newline at end of file\n")
			}
		}
	}
	write(diffRemove, "--- before", header(diff.BeforeHeader))
	write(diffAdd, "+++ after", header(diff.AfterHeader))
	before, after := slices.Collect(strings.Lines(diff.Before)), slices.Collect(strings.Lines(diff.After))
	for _, hunk := range difflib.NewMatcher(before, after).GetGroupedOpCodes(s.config.DiffContext) {
		first, last := hunk[0], hunk[len(hunk)-1]
		write(diffLines, "@@ ", fmt.Sprintf("-%s +%s @@\n", span(first.I1, last.I2), span(first.J1, last.J2)))
		for _, op := range hunk {
			if op.Tag == 'e' {
				write(Plain, " ", before[op.I1:op.I2]...)
				continue
			}
			write(diffRemove, "-", before[op.I1:op.I2]...)
			write(diffAdd, "+", after[op.J1:op.J2]...)
		}
	}
	out.WriteString("\n")
}

func header(name string) string {
	if name == "" {
		return "\n"
	}
	return ": " + name + "\n"
}

func span(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}
