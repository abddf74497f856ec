package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Constraints are conditions on a version, all of which must hold.
type Constraints []constraint

type constraint struct {
	operator string
	version  [3]int
	parts    int // how many numbers were written
}

// ParseConstraints reads a list such as ">= 1.6, < 2.0".
func ParseConstraints(text string) (constraints Constraints, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		version := strings.TrimLeft(item, "<>=!~")
		c := constraint{operator: item[:len(item)-len(version)]}
		version, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(version), "v"), "-")
		numbers := strings.Split(version, ".")
		valid := len(numbers) <= 3 && slices.Contains([]string{"", "=", "!=", ">", ">=", "<", "<=", "~>"}, c.operator)
		for ; valid && c.parts < len(numbers); c.parts++ {
			c.version[c.parts], err = strconv.Atoi(numbers[c.parts])
			valid = err == nil
		}
		if !valid {
			return nil, fmt.Errorf(`%q is not a constraint such as ">= 1.6" or "~> 2.4"`, item)
		}
		if c.operator == "=" {
			c.operator = ""
		}
		constraints = append(constraints, c)
	}
	return constraints, nil
}

// Allow reports whether a version meets the constraints.
func (cs Constraints) Allow(version string) bool {
	parsed, err := ParseConstraints(version)
	return err == nil && len(parsed) == 1 && !slices.ContainsFunc(cs, func(c constraint) bool { return !c.allows(parsed[0].version) })
}

func (c constraint) allows(version [3]int) bool {
	order := slices.Compare(version[:], c.version[:])
	switch c.operator {
	case "!=":
		return order != 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case "~>":
		fixed := max(c.parts-1, 1)
		return order >= 0 && slices.Equal(version[:fixed], c.version[:fixed])
	}
	return order == 0
}

// String returns the constraints as a lock file has them: sorted, and each once.
func (cs Constraints) String() string {
	rank := func(c constraint) int {
		return slices.Index([]string{">", ">=", "", "~>", "<=", "<", "!="}, c.operator)
	}
	var items []string
	for _, c := range slices.SortedFunc(slices.Values(cs), func(a, b constraint) int {
		return cmp.Or(slices.Compare(a.version[:], b.version[:]), cmp.Compare(rank(a), rank(b)))
	}) {
		version := fmt.Sprintf("%d.%d.%d", c.version[0], c.version[1], c.version[2])
		if c.operator == "~>" && c.parts < 3 {
			version = fmt.Sprintf("%d.%d", c.version[0], c.version[1])
		}
		items = append(items, strings.TrimSpace(c.operator+" "+version))
	}
	return strings.Join(slices.Compact(items), ", ")
}

// Newest returns the highest of the versions that meets the constraints, or "". What is no version is passed over.
func (cs Constraints) Newest(versions []string) (newest string) {
	for _, version := range versions {
		if cs.Allow(version) && (newest == "" || Older(newest, version)) {
			newest = version
		}
	}
	return newest
}

// Older reports whether one version comes before another.
func Older(a, b string) bool {
	below, err := ParseConstraints("< " + b)
	return err == nil && below.Allow(a)
}

// Near returns the versions that the constraints name, and their neighbours. If any version meets the constraints, one of these does.
func (cs Constraints) Near() (versions []string) {
	for _, c := range cs {
		major, minor, patch := c.version[0], c.version[1], c.version[2]
		near := [][3]int{c.version}
		switch c.operator {
		case ">", "!=":
			near = [][3]int{{major, minor, patch + 1}}
		case "<":
			near = [][3]int{{major, minor, patch - 1}, {major, minor - 1, 0}, {major - 1, 0, 0}}
		}
		for _, v := range near {
			if min(v[0], v[1], v[2]) >= 0 {
				versions = append(versions, fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]))
			}
		}
	}
	return versions
}
