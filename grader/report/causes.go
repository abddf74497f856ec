package report

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"labctl/grader"
	"labctl/internal/base/term"
	"labctl/internal/class/submission"
)

const (
	causesShown = 10
	namesShown  = 12
)

// cause is one way of going wrong, and who went that way.
type cause struct {
	Step    string
	Example string
	Count   int
	Some    []mention // the first few
}

type mention struct {
	Number int // the submission's place in the report, from 1
	Name   string
}

// More is the number of learners who are not in Some.
func (c *cause) More() int { return c.Count - len(c.Some) }

// particulars matches what differs between learners who made the same mistake: quoted text and long
// numbers or hashes. Short numbers stay, since they tell one node or count from another.
var particulars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(\\.|[^"\\])*"|\B'[^']*'\B|\b[0-9a-f]*\d{3}[0-9a-f]*\b|(:|line |column )\d+`)
})

// commonCauses groups the first finding of each failed step. A cause that fails several of a
// learner's steps counts once, at the first.
func commonCauses(results iter.Seq[grader.Result]) []*cause {
	var causes []*cause
	byKey := map[[2]string]*cause{}
	number := 0
	for result := range results {
		number++
		if result.Status != grader.Failed {
			continue
		}
		seen := map[string]bool{}
		note := func(step string, f finding) {
			kind := particulars().ReplaceAllString(clip(firstLine(strings.TrimPrefix(f.message, f.place())), 400), "_")
			if seen[kind] {
				return
			}
			seen[kind] = true
			c := byKey[[2]string{step, kind}]
			if c == nil {
				c = &cause{Step: step, Example: clip(f.String(), 800)}
				byKey[[2]string{step, kind}], causes = c, append(causes, c)
			}
			c.Count++
			if len(c.Some) < namesShown {
				c.Some = append(c.Some, mention{number, term.Line(cmp.Or(result.Learner, submission.Name(result.Submission)))})
			}
		}
		if result.Message != "" {
			note("The submission as a whole", finding{message: clean(result.Message)})
		}
		for _, step := range result.Steps {
			if found := findings(step); step.Status == grader.Failed && len(found) > 0 {
				note(stepTitle(step), found[0])
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return b.Count - a.Count })
	return causes[:min(len(causes), causesShown)]
}
