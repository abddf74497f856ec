package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"labctl/grader"
	"labctl/internal/base/term"
)

const namesShown = 12

// cause is one way of going wrong, and who went that way.
type cause struct {
	Step    string
	Check   string // what it asks; empty for a step's own cause
	Example string
	// Varies says that others were told something else, such as another value, so Example is only one of them.
	Varies bool
	Count  int
	Some   []*mark // the first few

	stepID     string
	unanswered bool
	last       *mark
	members    uint64 // a hash of who they are
}

// More is the number of learners who are not in Some.
func (c *cause) More() int { return c.Count - len(c.Some) }

// particulars matches what differs between learners who made the same mistake: quoted text and long
// numbers or hashes. Short numbers stay, since they tell one node or count from another.
var particulars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(\\.|[^"\\])*"|\B'[^']*'\B|\b[0-9a-f]*\d{3}[0-9a-f]*\b|(:|line |column )\d+`)
})

// gist is what is left of a message without its particulars.
func (f finding) gist() string {
	return particulars().ReplaceAllString(clip(firstLine(strings.TrimPrefix(f.message, f.place())), 400), "_")
}

// causeCounter groups the failures of one lab.
type causeCounter struct {
	causes []*cause
	byKey  map[string]*cause
}

// add counts every failed check of a result, or the one cause of a step that has one. A check's
// failures are grouped by their reason, or by their gist in results that are older than reasons.
func (counter *causeCounter) add(result grader.Result, m *mark) {
	if result.Status != grader.Failed || !result.Scored() {
		return
	}
	if result.Message != "" {
		f := finding{message: clean(result.Message)}
		counter.count("whole "+f.gist(), cause{Step: "The submission as a whole"}, f, m)
		return
	}
	if result.Untouched {
		counter.count("untouched", cause{Step: "The submission as a whole"}, finding{message: "The starter was handed in as it is."}, m)
		return
	}
	for _, step := range result.Steps {
		if step.Status != grader.Failed {
			continue
		}
		if step.Message != "" {
			// One fault in a file fails every step that reads it, and is one cause.
			f := findings(step)[0]
			counter.count("step "+step.Reason+f.gist(), cause{Step: stepTitle(step), stepID: step.ID}, f, m)
		}
		for i, check := range step.Checks {
			isAnswer := check.Type == "answer" && check.Message != step.Message
			if check.Status != grader.Failed || check.Reason == grader.ReasonWorkNotDone || step.Message != "" && !isAnswer {
				continue
			}
			f := finding{term.Line(check.Title), clean(check.Message), term.Line(check.File), check.Line}
			key := fmt.Sprintf("check %s %d %s", step.ID, i, check.Reason)
			if check.Reason == "" {
				key += f.gist()
			}
			counter.count(key, cause{Step: stepTitle(step), Check: f.title, stepID: step.ID, unanswered: check.Reason == grader.ReasonUnanswered}, f, m)
		}
	}
}

func (counter *causeCounter) count(key string, first cause, f finding, m *mark) {
	example := clip(f.String(), 800)
	c := counter.byKey[key]
	if c == nil {
		if counter.byKey == nil {
			counter.byKey = map[string]*cause{}
		}
		first.Example = example
		c = &first
		counter.byKey[key], counter.causes = c, append(counter.causes, c)
	}
	if c.last == m {
		return
	}
	c.last, c.Varies = m, c.Varies || example != c.Example
	c.members = c.members*1_000_003 + uint64(m.Number)
	c.Count++
	if len(c.Some) < namesShown {
		c.Some = append(c.Some, m)
	}
}

// sorted lists the mistakes, or the unanswered questions, most common first. Checks that told the same
// learners the same thing are listed once.
func (counter *causeCounter) sorted(unanswered bool) (causes []*cause) {
	type sameness struct {
		members uint64
		example string
	}
	listed := map[sameness]bool{}
	for _, c := range counter.causes {
		if same := (sameness{c.members, c.Example}); c.unanswered == unanswered && !listed[same] {
			listed[same], causes = true, append(causes, c)
		}
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return b.Count - a.Count })
	return causes
}

// Causes lists the ways in which the class went wrong, most common first.
func (lab *labSummary) Causes() []*cause { return lab.causes.sorted(false) }

// Unanswered lists the questions that were left blank, most often first.
func (lab *labSummary) Unanswered() []*cause { return lab.causes.sorted(true) }
