package batch

import (
	"cmp"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/plaintext"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// classValues knows each learner's parameter values, and tells from a learner's files whose they hold.
type classValues struct {
	lab       *labs.Lab
	owners    []string
	values    []map[string]string // of each owner
	templates []lineTemplate
	// mask replaces any learner's value, so that two copies are the same whoever's values they hold.
	mask *strings.Replacer
}

// lineTemplate is a line of the starter or the guide that has parameters in it.
type lineTemplate struct {
	file       string // in a learner's folder
	pattern    *regexp.Regexp
	parameters []string // one for each group of the pattern
}

func newClassValues(lab *labs.Lab, owners []string) *classValues {
	c := &classValues{lab: lab, mask: strings.NewReplacer()}
	if len(lab.Parameters) == 0 {
		return c
	}
	c.owners = slices.Compact(slices.Sorted(slices.Values(owners)))
	drawn := map[string]bool{}
	for _, owner := range c.owners {
		c.values = append(c.values, lab.ValuesFor(owner))
		for _, value := range c.values[len(c.values)-1] {
			drawn[value] = true
		}
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(drawn), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if len(value) >= 3 { // a shorter one is in any file by chance
			pairs = append(pairs, value, "@")
		}
	}
	c.mask = strings.NewReplacer(pairs...)

	guides, _ := fs.Glob(lab.FS, "guide*.md")
	for _, name := range guides {
		c.addTemplates(workspace.GuideName, rawFile(lab, name))
	}
	_ = fs.WalkDir(lab.FS, "starter", func(name string, entry fs.DirEntry, err error) error { // a lab need not have one
		if err == nil && entry.Type().IsRegular() {
			c.addTemplates(strings.TrimPrefix(name, "starter/"), rawFile(lab, name))
		}
		return nil
	})
	return c
}

func (c *classValues) addTemplates(file, text string) {
	for line := range strings.Lines(strings.ToValidUTF8(text, "")) {
		t, pattern := lineTemplate{file: file}, ""
		for i, piece := range strings.Split(strings.TrimSpace(line), "@@") {
			if _, isParameter := c.lab.Parameters[piece]; isParameter && i%2 == 1 {
				pattern, t.parameters = pattern+"(.+?)", append(t.parameters, piece)
			} else {
				pattern += regexp.QuoteMeta(piece)
			}
		}
		if t.parameters == nil {
			continue
		}
		if compiled, err := regexp.Compile(`(?m)^[ \t]*` + pattern + `[ \t]*$`); err == nil {
			t.pattern = compiled
			c.templates = append(c.templates, t)
		}
	}
}

// same reports whether two ids have the same values.
func (c *classValues) same(one, other string) bool {
	return maps.Equal(c.lab.ValuesFor(one), c.lab.ValuesFor(other))
}

// startedUnder is for work without a marker, as `zip -r work.zip *` leaves it. It reads the values back
// from the guide and the starter's lines, and reports whether they are another's than ids[0]. The id is
// one of the ids or of the class, or "" if none has those values.
func (c *classValues) startedUnder(files labs.Files, ids []string) (id string, another bool) {
	seen, certain := map[string][]string{}, map[string]bool{}
	for _, t := range c.templates {
		for _, match := range t.pattern.FindAllStringSubmatch(plaintext.Decode(files[t.file].Data), 20) {
			for i, name := range t.parameters {
				if parameter := c.lab.Parameters[name]; couldDraw(parameter, match[i+1]) {
					seen[name] = append(seen[name], match[i+1])
					// A learner may well type a wrong number, but does not edit the guide or make up a token.
					certain[name] = certain[name] || t.file == workspace.GuideName || parameter.Token > 0
				}
			}
		}
	}
	unlike := func(id string) (names []string) {
		for name, value := range c.lab.ValuesFor(id) {
			if seen[name] != nil && !slices.Contains(seen[name], value) {
				names = append(names, name)
			}
		}
		return names
	}
	foreign := unlike(ids[0])
	if len(foreign) == 0 {
		return "", false
	}
	differs := func(id string) bool { return len(unlike(id)) > 0 }
	if own := slices.DeleteFunc(slices.Clone(ids), differs); len(own) > 0 {
		return own[0], true
	}
	if classmates := slices.DeleteFunc(slices.Clone(c.owners), differs); len(classmates) == 1 {
		return classmates[0], true
	}
	return "", slices.ContainsFunc(foreign, func(name string) bool { return certain[name] })
}

func couldDraw(p labs.Parameter, value string) bool {
	switch {
	case len(p.Choices) > 0:
		return slices.ContainsFunc(p.Choices, func(c labs.Choice) bool { return c.String() == value })
	case p.Token > 0:
		return len(value) == p.Token && strings.Trim(value, "bcdfghjkmnpqrstvwxz23456789") == ""
	}
	n, err := strconv.Atoi(value)
	return err == nil && n >= *p.Min && n <= *p.Max
}

// holders lists the classmates whose values stand in a learner's own text where the learner's do not.
// A value that is in the lab's own text, or that more than two classmates have, is no evidence.
func (c *classValues) holders(text, labsText, owner string) []string {
	const mostNamed = 2
	own := c.lab.ValuesFor(owner)
	maps.DeleteFunc(own, func(_, value string) bool { return hasWord(text, value) })
	if len(own) == 0 {
		return nil
	}
	var best []string
	most := 1
	for i, classmate := range c.owners {
		held := 0
		for name := range own {
			if value := c.values[i][name]; hasWord(text, value) && !hasWord(labsText, value) {
				held++
			}
		}
		if held > most {
			best, most = nil, held
		}
		if held == most {
			best = append(best, classmate)
		}
	}
	if len(best) > mostNamed {
		return nil
	}
	return best
}

// hasWord reports whether word is in text, and is not a part of a longer word or number there.
func hasWord(text, word string) bool {
	class := func(b byte) int {
		switch {
		case b >= '0' && b <= '9':
			return 1
		case b|0x20 >= 'a' && b|0x20 <= 'z':
			return 2
		}
		return 0
	}
	joins := func(a, b byte) bool { return class(a) != 0 && class(a) == class(b) }
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || !joins(text[start-1], word[0])) && (end == len(text) || !joins(text[end], word[len(word)-1])) {
			return true
		}
		from = start + 1
	}
	return false
}
