package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"labctl/grader"
	"labctl/internal/base/term"
)

// tally sums up a class in one lab. A result without a score counts in no average.
type tally struct {
	Total, Passed, Failed, Errors int
	Held, Missing                 int // those that wait for the instructor; and those not handed in, which are not in Total
	MaxScore                      int
	scores                        []int // sorted
}

func (t *tally) add(result grader.Result) {
	t.MaxScore = max(t.MaxScore, result.MaxScore)
	switch {
	case result.Withheld == grader.NotHandedIn:
		t.Missing++
		return
	case result.Status == grader.Error:
		t.Errors++
	case result.Withheld != "":
		t.Held++
	case result.Status == grader.Passed:
		t.Passed++
	default:
		t.Failed++
	}
	t.Total++
	if result.Scored() {
		at, _ := slices.BinarySearch(t.scores, result.Score)
		t.scores = slices.Insert(t.scores, at, result.Score)
	}
}

// Mean is "" if nothing was graded.
func (t tally) Mean() string {
	if len(t.scores) == 0 {
		return ""
	}
	sum := 0
	for _, score := range t.scores {
		sum += score
	}
	return decimal(float64(sum) / float64(len(t.scores)))
}

// Median is "" if nothing was graded.
func (t tally) Median() string {
	n := len(t.scores)
	if n == 0 {
		return ""
	}
	return decimal(float64(t.scores[(n-1)/2]+t.scores[n/2]) / 2)
}

func (t tally) String() string {
	text := fmt.Sprintf("%s: %d passed, %d failed", term.Plural(t.Total, "submission"), t.Passed, t.Failed)
	if t.Errors > 0 {
		text += fmt.Sprintf(", %d could not be graded", t.Errors)
	}
	if t.Held > 0 {
		text += fmt.Sprintf(", %d held back", t.Held)
	}
	if t.Missing > 0 {
		text += fmt.Sprintf("; %d not handed in", t.Missing)
	}
	if len(t.scores) == 0 {
		return text + "."
	}
	return fmt.Sprintf("%s. Mean %s, median %s, out of %d.", text, t.Mean(), t.Median(), t.MaxScore)
}

func decimal(x float64) string { return strconv.FormatFloat(math.Round(x*10)/10, 'f', -1, 64) }
