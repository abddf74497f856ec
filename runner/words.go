package runner

import "strings"

// plainWords returns the words of a script that is one command, in which no character means anything to bash.
// For any other script it returns nil.
func plainWords(script string) (words []string) {
	for line := range strings.Lines(script) {
		line = strings.Trim(line, " \t\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if words != nil || strings.ContainsFunc(line, isSpecial) {
			return nil
		}
		words = strings.Fields(line)
	}
	return words
}

func isSpecial(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-+=.,:/@", r)
}
