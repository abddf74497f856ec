package report

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"labctl/grader"
	"labctl/internal/base/term"
)

// tally sums up a class. Submissions that could not be graded count in no average.
type tally struct {
	Total, Passed, Failed, Errors int
	MaxScore                      int
	scores                        []int // sorted
}

func tallyOf(results iter.Seq[grader.Result]) tally {
	var t tally
	for result := range results {
		t.Total++
		t.MaxScore = max(t.MaxScore, result.MaxScore)
		switch result.Status {
		case grader.Passed:
			t.Passed++
		case grader.Failed:
			t.Failed++
		default:
			t.Errors++
			continue
		}
		t.scores = append(t.scores, result.Score)
	}
	slices.Sort(t.scores)
	return t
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
	if len(t.scores) == 0 {
		return text + "."
	}
	return fmt.Sprintf("%s. Mean %s, median %s, out of %d.", text, t.Mean(), t.Median(), t.MaxScore)
}

func decimal(x float64) string { return strconv.FormatFloat(math.Round(x*10)/10, 'f', -1, 64) }
