package batch

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"labctl/internal/base/plaintext"
	"labctl/internal/class/submission"
	"labctl/labs"
)

// These keep results small, and the comparison of a class quick.
const (
	maxFingerprints = 64
	maxOwnText      = 256 << 10
)

// ownWork returns a fingerprint for each file in which the learner wrote something, another without
// its free text if it has any, and those lines.
func (l *LabGrader) ownWork(files, starter labs.Files) (fingerprints, unnamed map[string]string, text string) {
	var own strings.Builder
	fingerprints, unnamed = map[string]string{}, map[string]string{}
	for _, name := range files.Paths() {
		top, _, _ := strings.Cut(name, "/")
		data := files[name].Data
		isWork := submission.IsSource(name) || l.query.Expects != nil && l.query.Expects(top)
		if !isWork || strings.HasPrefix(top, ".") || len(data) == 0 || own.Len()+len(data) > maxOwnText || len(fingerprints) == maxFingerprints {
			continue
		}
		given, givenMasked := map[string]bool{}, map[string]bool{}
		for _, line := range codeLines(name, starter[name].Data) {
			given[line], givenMasked[l.squeeze(line)] = true, true
		}
		var squeezed, withoutNames strings.Builder
		for _, line := range codeLines(name, data) {
			if !given[line] {
				own.WriteString(line + "\n")
			}
			if bare := l.squeeze(line); !givenMasked[bare] {
				squeezed.WriteString(bare)
			}
			// A task that loses its name passes the dash on to its next line.
			if bare := strings.TrimPrefix(l.squeeze(line), "-"); !givenMasked[bare] && !givenMasked["-"+bare] && !freeText().MatchString(line) {
				withoutNames.WriteString(bare)
			}
		}
		if squeezed.Len() > 0 {
			fingerprints[name] = fingerprintOf(squeezed.String())
		}
		if squeezed.Len() > 0 && withoutNames.String() != squeezed.String() {
			unnamed[name] = fingerprintOf(withoutNames.String())
		}
	}
	return fingerprints, unnamed, own.String()
}

// fingerprintOf gives a hash, a colon and the length of what was hashed.
func fingerprintOf(text string) string {
	return fmt.Sprintf("%.8x:%d", sha256.Sum256([]byte(text)), len(text))
}

// freeText matches a line that can be reworded with no effect: the name of a play, a task or a handler, and
// OpenTofu's description. A module's own `name` follows no dash.
var freeText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-\s+name\s*:|notify\s*:|listen\s*:\s|description\s*=)`)
})

// squeeze drops a line's spacing, and any learner's values.
func (l *LabGrader) squeeze(line string) string {
	return strings.Join(strings.Fields(l.values.mask.Replace(line)), "")
}

// Each pattern matches a quoted string, which stays, or else a comment.
const quotedString = `("(?:\\.|[^"\\\n])*"|\B'[^'\n]*')|`

var (
	hashComments = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(quotedString + `(?s:\{#.*?#\})|(?m:(?:^|[ \t])#.*$|^[ \t]*(?:;.*|---[ \t]*|\.\.\.[ \t]*)$)`)
	})
	hclComments = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(quotedString + `(?s:/\*.*?\*/)|(?m:(?:#|//).*$)`)
	})
)

// codeLines returns a file's lines without comments and outer spaces, less the blank ones.
func codeLines(name string, data []byte) (lines []string) {
	comments := hashComments
	if slices.Contains([]string{".tf", ".tfvars", ".tofu", ".hcl"}, path.Ext(name)) {
		comments = hclComments
	}
	for line := range strings.Lines(comments().ReplaceAllString(plaintext.Decode(data), "$1")) {
		if line := strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
