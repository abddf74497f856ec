package batch

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"labctl/internal/base/plaintext"
	"labctl/labs"
)

// marker is what a folder says that it was started as. Anyone can write it, so it never gives the learner's id.
type marker struct {
	Lab     string `json:"lab"`
	Learner string `json:"learner"`
	Lang    string `json:"lang"`
	// Starter is the digest of the starter that the folder was given. What `labctl pack` writes has none.
	Starter string `json:"starter"`
	// Course is set if the lab came with a course, whose labs have the same names for everyone.
	Course string `json:"course"`
}

func parseMarker(data []byte) (m marker) {
	if data != nil {
		_ = json.Unmarshal([]byte(plaintext.Decode(data)), &m) // a damaged one says nothing
	}
	return m
}

// labName is the last part of the lab's path, which may be from Windows.
func (m marker) labName() string { return m.Lab[strings.LastIndexAny(m.Lab, `/\`)+1:] }

// labNames tells which lab a folder or an archive is for.
type labNames struct {
	names, words []string
	// open says that there are labs beside these, which only a marker can name.
	open bool
	// assignments holds a course's labs by the words of their assignments' titles.
	assignments map[string]string
}

func newLabNames(names []string, open bool) labNames {
	known := labNames{names: names, open: open}
	for _, name := range names {
		known.words = append(known.words, wordsOf(name))
	}
	return known
}

func labNamesOf(course *labs.Course) labNames {
	known := newLabNames(LabNames(course), false)
	known.assignments = map[string]string{}
	for _, entry := range course.Labs {
		if words := wordsOf(entry.Assignment); strings.TrimSpace(words) != "" {
			known.assignments[words] = entry.Lab.Name
		}
	}
	return known
}

// ofDownload goes by the longest assignment's title in the name, where Moodle puts it, and else by the lab's name.
func (known labNames) ofDownload(name string) string {
	best := ""
	for _, title := range slices.Sorted(maps.Keys(known.assignments)) {
		if len(title) > len(best) && strings.Contains(wordsOf(name), title) {
			best = title
		}
	}
	return cmp.Or(known.assignments[best], known.of(name, nil))
}

// of goes by a name that is just the lab's, then by the marker, and then by the longest lab's name
// within the name, as in "03 web_config (1)". A marker from a course may name a lab that is not among these.
func (known labNames) of(name string, data []byte) string {
	words, m := wordsOf(name), parseMarker(data)
	started := m.labName()
	if i := slices.Index(known.names, name); i >= 0 {
		return name
	}
	if i := slices.Index(known.words, words); i >= 0 {
		return known.names[i]
	}
	if slices.Contains(known.names, started) || m.Course != "" {
		return started
	}
	best := ""
	for i, lab := range known.names {
		if len(lab) > len(best) && known.words[i] != "  " && strings.Contains(words, known.words[i]) {
			best = lab
		}
	}
	if best == "" && known.open {
		return started
	}
	return best
}

// wordsOf gives a name's words in lower case, with one space before and after each.
func wordsOf(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}
