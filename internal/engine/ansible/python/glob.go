package python

import (
	"os"
	"slices"
	"strings"
)

// Match is fnmatch.fnmatchcase. It reports whether a name fits a shell pattern of *, ? and [...].
// A * crosses slashes, and a backslash is an ordinary character.
func Match(pattern, name string) bool {
	p, n := []rune(pattern), []rune(name)
	i, j, star, resume := 0, 0, -1, 0
	for j < len(n) {
		switch width := matchOne(p[i:], n[j]); {
		case i < len(p) && p[i] == '*':
			i++
			star, resume = i, j
		case width > 0:
			i, j = i+width, j+1
		case star >= 0: // let the last * take one more character
			resume++
			i, j = star, resume
		default:
			return false
		}
	}
	return strings.Trim(string(p[i:]), "*") == ""
}

// matchOne returns the length of the pattern's first element if it accepts c, and else 0.
func matchOne(p []rune, c rune) int {
	if len(p) == 0 {
		return 0
	}
	if first := 1; p[0] == '[' && len(p) > 2 {
		negated := p[1] == '!'
		if negated {
			first++
		}
		if length := slices.Index(p[first+1:], ']') + 1; length > 0 {
			if inSet(p[first:first+length], c) == negated {
				return 0
			}
			return first + length + 1
		}
	}
	if p[0] == '?' || p[0] == c {
		return 1
	}
	return 0
}

func inSet(set []rune, c rune) bool {
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			high, i = set[i+2], i+2
		}
		if low <= c && c <= high {
			return true
		}
	}
	return false
}

// MatchAny reports whether a name fits one of the patterns.
func MatchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// HasWildcard reports whether a pattern can fit anything but itself.
func HasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// Glob is glob.glob, sorted. A wildcard matches no leading dot, in the name of a folder either.
// A relative pattern is taken from dir, or the working folder if that is empty, and each path starts with dir.
func Glob(dir, pattern string) []string {
	if pattern == "" {
		return nil
	}
	prefixes := []string{""}
	if dir != "" && pattern[0] != '/' {
		prefixes[0] = strings.TrimSuffix(dir, "/") + "/"
	}
	for _, part := range strings.SplitAfter(pattern, "/") {
		name := strings.TrimSuffix(part, "/")
		var longer []string
		for _, prefix := range prefixes {
			for _, found := range namesIn(prefix, name) {
				longer = append(longer, prefix+found+part[len(name):])
			}
		}
		prefixes = longer
	}
	return slices.DeleteFunc(prefixes, func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
}

// namesIn gives the names in a folder that fit a pattern. It does not check that a plain name exists.
func namesIn(dir, pattern string) (names []string) {
	if !HasWildcard(pattern) {
		return []string{pattern}
	}
	entries, _ := os.ReadDir(dir + ".") // what cannot be listed matches nothing
	for _, entry := range entries {
		if name := entry.Name(); Match(pattern, name) && (name[0] != '.' || pattern[0] == '.') {
			names = append(names, name)
		}
	}
	return names
}
