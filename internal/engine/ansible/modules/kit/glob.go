package kit

import (
	"os"
	"slices"
	"strings"
)

// Match reports whether a name fits a shell pattern of *, ? and [...]. A * crosses slashes, and a
// backslash is an ordinary character.
func Match(pattern, name string) bool {
	p, n := []rune(pattern), []rune(name)
	i, j, star, resume := 0, 0, -1, 0
	for j < len(n) {
		if i < len(p) && p[i] == '*' {
			i++
			star, resume = i, j
		} else if width := matchOne(p[i:], n[j]); width > 0 {
			i, j = i+width, j+1
		} else if star >= 0 {
			resume++
			i, j = star, resume
		} else {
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

// Glob returns the paths that fit a pattern, which lies in dir unless it is absolute.
// As in a shell, a wildcard does not match a leading dot.
func Glob(dir, pattern string) []string {
	if strings.HasPrefix(pattern, "/") {
		dir = ""
	} else if dir == "" {
		dir = "."
	}
	paths := []string{dir}
	for part := range strings.SplitSeq(strings.TrimLeft(pattern, "/"), "/") {
		var next []string
		for _, path := range paths {
			if !strings.ContainsAny(part, "*?[") {
				if _, err := os.Lstat(path + "/" + part); err == nil {
					next = append(next, path+"/"+part)
				}
				continue
			}
			entries, _ := os.ReadDir(path + "/")
			for _, entry := range entries {
				if name := entry.Name(); Match(part, name) && (name[0] != '.' || part[0] == '.') {
					next = append(next, path+"/"+name)
				}
			}
		}
		paths = next
	}
	return paths
}
