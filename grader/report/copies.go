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
	// leastUnnamedEvidence is that without the names of tasks, which are often all that tells two honest short answers apart.
	leastUnnamedEvidence = 300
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
	marks := slices.DeleteFunc(slices.Clone(lab.marks), (*mark).isSpare)
	exact := compare(marks, func(m *mark) map[string]string { return m.Fingerprints })
	found := exact.groups(leastEvidence, "the same work in ")
	for _, group := range compare(marks, (*mark).withoutNames).groups(leastUnnamedEvidence, "the same work, but for names and descriptions, in ") {
		if !slices.ContainsFunc(found, func(l likeness) bool { return slices.Equal(l.Marks, group.Marks) }) {
			found = append(found, group)
		}
	}
	slices.SortStableFunc(found, func(a, b likeness) int { return len(b.Marks) - len(a.Marks) })
	for _, m := range marks {
		if len(m.ValuesOf) > 0 {
			found = append(found, likeness{[]*mark{m}, "holds the parameter values of " + term.Line(strings.Join(m.ValuesOf, " or "))})
		}
	}
	var common []string
	for file, count := range exact.sharers {
		if 2*count > exact.authors && count >= leastCrowd && file[0] != answers.FileName && evidence(map[string]string{file[0]: file[1]}) >= leastEvidence {
			common = append(common, fmt.Sprintf("%s (%d of %d)", file[0], count, exact.authors))
		}
	}
	if common != nil {
		slices.Sort(common)
		found = append(found, likeness{Says: "the same work, which may be the one natural answer, in " + term.Line(term.Truncate(strings.Join(common, ", "), 160))})
	}
	return found
}

// withoutNames is the mark's fingerprints with free text left out. A file that has nothing else is dropped.
func (m *mark) withoutNames() map[string]string {
	all := map[string]string{}
	maps.Copy(all, m.Fingerprints)
	maps.Copy(all, m.Unnamed)
	maps.DeleteFunc(all, func(_, fingerprint string) bool { return strings.HasSuffix(fingerprint, ":0") })
	return all
}

// comparison is a class's fingerprints of one kind.
type comparison struct {
	marks   []*mark
	of      func(*mark) map[string]string
	sharers map[[2]string]int // by a file's name and fingerprint
	authors int               // those who wrote anything
}

func compare(marks []*mark, of func(*mark) map[string]string) comparison {
	c := comparison{marks: marks, of: of, sharers: map[[2]string]int{}}
	for _, m := range marks {
		fingerprints := of(m)
		for name, fingerprint := range fingerprints {
			c.sharers[[2]string{name, fingerprint}]++
		}
		if len(fingerprints) > 0 {
			c.authors++
		}
	}
	return c
}

// groups lists those whose own work is the same, and has at least so many characters.
func (c comparison) groups(least int, says string) (found []likeness) {
	byWork := map[string]int{}
	for _, m := range c.marks {
		// A short lab has few right answers, so a file that most of the class has written alike shows nothing.
		own := maps.Clone(c.of(m))
		maps.DeleteFunc(own, func(name, fingerprint string) bool { return 2*c.sharers[[2]string{name, fingerprint}] > c.authors })
		// The same answers are easily chosen by chance, and a copy may have its own. They count only if they are all the work.
		if len(m.Fingerprints) > 1 {
			delete(own, answers.FileName)
		}
		if evidence(own) < least {
			continue
		}
		key := fmt.Sprintf("%q", own)
		if _, known := byWork[key]; !known {
			byWork[key] = len(found)
			found = append(found, likeness{Says: says + term.Line(term.Truncate(strings.Join(slices.Sorted(maps.Keys(own)), ", "), 120))})
		}
		found[byWork[key]].Marks = append(found[byWork[key]].Marks, m)
	}
	return slices.DeleteFunc(found, func(l likeness) bool { return len(l.Marks) == 1 })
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
