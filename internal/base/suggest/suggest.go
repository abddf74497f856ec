// Package suggest finds the name that a misspelt one probably meant.
package suggest

import (
	"fmt"
	"strings"
)

// Closest returns the candidate nearest to a name, or "" if none is near enough to be a likely slip.
func Closest(name string, candidates []string) string {
	given := []rune(strings.ToLower(name))
	best, limit := "", min(len(given)/4+1, 3)+1
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if candidate == name || max(len(given)-len(other), len(other)-len(given)) > limit {
			continue
		}
		if d := distance(given, other); d < limit || d == limit && best != "" && candidate < best {
			best, limit = candidate, d
		}
	}
	return best
}

// Hint returns ` Did you mean "x"?`, to follow a sentence, or "".
func Hint(name string, candidates []string) string {
	if closest := Closest(name, candidates); closest != "" {
		return fmt.Sprintf(" Did you mean %q?", closest)
	}
	return ""
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, above, row = above, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(above[j]+1, row[j-1]+1, above[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
