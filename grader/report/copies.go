package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/term"
	"labctl/internal/lab/answers"
)

const (
	// leastEvidence is how many characters of their own two hand-ins must share to be listed.
	leastEvidence = 30
	// leastCrowd is how many must share a file for it to be remarked on, when they are most of the class.
	leastCrowd = 10
)

// likeness is evidence of copying, for the instructor to judge. It changes no score.
type likeness struct {
	Marks []*mark
	Says  string
}

// Who names the learners.
func (l likeness) Who() string {
	if len(l.Marks) == 0 {
		return "most of the class"
	}
	names := make([]string, len(l.Marks))
	for i, m := range l.Marks {
		names[i] = m.Who()
	}
	return strings.Join(names, ", ")
}

// Who is the id of the mark's learner.
func (m *mark) Who() string { return term.Line(m.row.ID) }

// isSpare reports whether another hand-in of the same learner stands in this one's place.
func (m *mark) isSpare() bool { return !slices.Contains(m.row.Marks, m) }

// Copies lists the groups whose own work is the same, largest first, and then the work that holds a classmate's values.
// Last comes what most of the class shares, which names nobody.
func (lab *labSummary) Copies() []likeness {
	sharers, authors := map[[2]string]int{}, 0
	marks := slices.DeleteFunc(slices.Clone(lab.marks), (*mark).isSpare)
	for _, m := range marks {
		for name, fingerprint := range m.Fingerprints {
			sharers[[2]string{name, fingerprint}]++
		}
		if len(m.Fingerprints) > 0 {
			authors++
		}
	}
	var found []likeness
	byWork := map[string]int{}
	for _, m := range marks {
		// A short lab has few right answers, so a file that most of the class has written alike shows nothing.
		own := maps.Clone(m.Fingerprints)
		maps.DeleteFunc(own, func(name, fingerprint string) bool { return 2*sharers[[2]string{name, fingerprint}] > authors })
		// The same answers are easily chosen by chance, and a copy may have its own. They count only if they are all the work.
		if len(m.Fingerprints) > 1 {
			delete(own, answers.FileName)
		}
		if evidence(own) < leastEvidence {
			continue
		}
		key := fmt.Sprintf("%q", own)
		if _, known := byWork[key]; !known {
			byWork[key] = len(found)
			found = append(found, likeness{Says: "the same work in " + term.Line(term.Truncate(strings.Join(slices.Sorted(maps.Keys(own)), ", "), 120))})
		}
		found[byWork[key]].Marks = append(found[byWork[key]].Marks, m)
	}
	found = slices.DeleteFunc(found, func(l likeness) bool { return len(l.Marks) == 1 })
	slices.SortStableFunc(found, func(a, b likeness) int { return len(b.Marks) - len(a.Marks) })
	for _, m := range marks {
		if len(m.ValuesOf) > 0 {
			found = append(found, likeness{[]*mark{m}, "holds the parameter values of " + term.Line(strings.Join(m.ValuesOf, " or "))})
		}
	}
	var common []string
	for file, count := range sharers {
		if 2*count > authors && count >= leastCrowd && file[0] != answers.FileName && evidence(map[string]string{file[0]: file[1]}) >= leastEvidence {
			common = append(common, fmt.Sprintf("%s (%d of %d)", file[0], count, authors))
		}
	}
	if common != nil {
		slices.Sort(common)
		found = append(found, likeness{Says: "the same work, which may be the one natural answer, in " + term.Line(term.Truncate(strings.Join(common, ", "), 160))})
	}
	return found
}

// evidence adds up the lengths in these fingerprints.
func evidence(fingerprints map[string]string) (length int) {
	for _, fingerprint := range fingerprints {
		_, digits, _ := strings.Cut(fingerprint, ":")
		n, _ := strconv.Atoi(digits)
		length += n
	}
	return length
}

// copies words every lab's Copies, a line each.
func (o *overview) copies() (lines []string) {
	for _, lab := range o.Labs {
		for _, l := range lab.Copies() {
			lines = append(lines, o.within(l.Who(), lab)+": "+l.Says)
		}
	}
	return lines
}
