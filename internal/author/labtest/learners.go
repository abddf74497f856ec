package labtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/labs"
)

// FirstLearner is the id under which a lab's starter, mistakes and mutants are tried.
const FirstLearner = "learner-1"

const (
	fewestLearners = 3
	mostLearners   = 12
	idsTried       = 200
)

// learnerTrials grades the solution under other ids: enough for each choice to be drawn. Then it hands in
// the first learner's solution under the id whose values differ most.
func learnerTrials(first *labs.Lab, solution labs.Files) ([]Trial, error) {
	undrawn := map[[2]string]bool{}
	for name, parameter := range first.Parameters {
		for _, choice := range parameter.Choices {
			undrawn[[2]string{name, choice.String()}] = choice.String() != first.Values()[name]
		}
	}
	maps.DeleteFunc(undrawn, func(_ [2]string, open bool) bool { return !open })
	var trials, copied []Trial
	for n, mostDiffering := 2, 0; n <= idsTried; n++ {
		if mostDiffering == len(first.Parameters) && (len(undrawn) == 0 && len(trials)+1 >= fewestLearners || len(trials)+1 == mostLearners) {
			break
		}
		id := fmt.Sprintf("learner-%d", n)
		lab, err := first.For(id)
		if err != nil {
			return nil, fmt.Errorf("with the values drawn for %s:\n%w", id, err)
		}
		before, differing := len(undrawn), 0
		for name, value := range lab.Values() {
			delete(undrawn, [2]string{name, value})
			if value != first.Values()[name] {
				differing++
			}
		}
		wanted := len(trials)+1 < fewestLearners && differing > 0 || len(undrawn) < before && len(trials)+1 < mostLearners
		if !wanted && differing <= mostDiffering {
			continue
		}
		files, err := lab.Solution()
		if err != nil {
			return nil, err
		}
		if wanted {
			name := fmt.Sprintf("solution for %s (%s)", id, Values(lab))
			trials = append(trials, Trial{Submission: grader.Submission{Name: name, Learner: id, Files: files}, Solves: true})
		}
		if differing > mostDiffering {
			// A solution that reads every value from the nodes is the same for everyone, and rightly passes.
			mostDiffering, copied = differing, nil
			if files.Digest() != solution.Digest() {
				name := fmt.Sprintf("%s's solution, handed in by %s,", FirstLearner, id)
				copied = []Trial{{Submission: grader.Submission{Name: name, Learner: id, Files: solution}, Copied: true}}
			}
		}
	}
	return append(trials, copied...), nil
}

// Values writes out what a lab's parameters stand for.
func Values(lab *labs.Lab) string {
	values := lab.Values()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+values[name])
	}
	return strings.Join(pairs, ", ")
}
