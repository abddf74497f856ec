// Package pyre runs Python's regular expressions and replacement strings.
package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Flags are those of Python's re, and may be or-ed.
type Flags int

const (
	IgnoreCase Flags = 1 << iota
	Multiline
	DotAll
	Verbose
)

const matchTimeout = 5 * time.Second

// ErrTooSlow ends a match that backtracks without end.
var ErrTooSlow = errors.New("the regular expression takes too long to match: avoid nested repeats such as (a+)+")

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	// orNothing also matches the empty text, and so gives a match with all the groups.
	search, match, whole, orNothing func() (*regexp2.Regexp, error)
}

type cacheKey struct {
	pattern string
	flags   Flags
}

var cache struct {
	sync.Mutex
	compiled map[cacheKey]*Regexp
}

// Compile is re.compile. It keeps recent patterns, so callers need no cache.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	cache.Lock()
	defer cache.Unlock()
	key := cacheKey{pattern, flags}
	if re := cache.compiled[key]; re != nil {
		return re, nil
	}
	re, err := compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression '%s': %w", pattern, err)
	}
	if cache.compiled == nil || len(cache.compiled) > 512 {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[key] = re
	return re, nil
}

func compile(pattern string, flags Flags) (*Regexp, error) {
	translated, flags, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	options := regexp2.None
	for i, option := range []regexp2.RegexOptions{regexp2.IgnoreCase, regexp2.Multiline, regexp2.Singleline} {
		if flags&(1<<i) != 0 {
			options |= option
		}
	}
	variant := func(before, after string) func() (*regexp2.Regexp, error) {
		return sync.OnceValues(func() (*regexp2.Regexp, error) {
			re, err := regexp2.Compile(before+translated+after, options, regexp2.OptionMaintainCaptureOrder())
			if err != nil {
				reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
				return nil, errors.New(reason)
			}
			re.MatchTimeout = matchTimeout
			return re, nil
		})
	}
	re := &Regexp{pattern, variant("", ""), variant(`\A(?:`, ")"), variant(`\A(?:`, `)\z`), variant("(?:", ")|")}
	_, err = re.search()
	return re, err
}

// String returns the pattern as it was given.
func (re *Regexp) String() string { return re.pattern }

// Search is re.search. Like Match and FullMatch it returns nil if nothing matches.
func (re *Regexp) Search(s string) (*Match, error) { return find(re.search, s) }

// Match is re.match: it matches only at the start.
func (re *Regexp) Match(s string) (*Match, error) { return find(re.match, s) }

// FullMatch is re.fullmatch.
func (re *Regexp) FullMatch(s string) (*Match, error) { return find(re.whole, s) }

func find(variant func() (*regexp2.Regexp, error), s string) (*Match, error) {
	re, err := variant()
	if err != nil {
		return nil, err
	}
	return wrap(re.FindStringMatch(s))
}

func wrap(m *regexp2.Match, err error) (*Match, error) {
	if err != nil {
		return nil, ErrTooSlow
	}
	if m == nil {
		return nil, nil
	}
	return &Match{m}, nil
}

// FindAll is re.finditer, for at most limit matches if limit is above 0.
func (re *Regexp) FindAll(s string, limit int) ([]*Match, error) {
	compiled, _ := re.search() // Compile has seen it succeed
	var all []*Match
	m, err := re.Search(s)
	for ; m != nil; m, err = wrap(compiled.FindNextMatch(m.match)) {
		all = append(all, m)
		if len(all) == limit {
			break
		}
	}
	return all, err
}

// Sub is re.subn: it replaces the first count matches, or all if count is 0, and says how many it replaced.
func (re *Regexp) Sub(s, replacement string, count int) (string, int, error) {
	matches, err := re.FindAll(s, count)
	if err == nil && matches == nil && strings.Contains(replacement, `\`) {
		err = re.checkReplacement(replacement)
	}
	if err != nil {
		return "", 0, err
	}
	var b strings.Builder
	done := 0
	for _, m := range matches {
		text, err := m.Expand(replacement)
		if err != nil {
			return "", 0, err
		}
		if b.Len() > len(s)+64<<20 {
			return "", 0, errors.New("the replacement makes the text too large")
		}
		start, end := m.Span()
		b.WriteString(s[done:start])
		b.WriteString(text)
		done = end
	}
	return b.String() + s[done:], len(matches), nil
}

// checkReplacement finds a bad escape or group, which Python reports even if nothing matches.
func (re *Regexp) checkReplacement(replacement string) error {
	m, err := find(re.orNothing, "")
	if err == nil {
		_, err = m.Expand(replacement)
	}
	return err
}

// Match is one match.
type Match struct{ match *regexp2.Match }

// Span returns the byte offsets of the match.
func (m *Match) Span() (start, end int) {
	start, length := m.match.ByteRange()
	return start, start + length
}

// GroupSpan returns the byte offsets of a group that took part in the match.
func (m *Match) GroupSpan(n int) (start, end int) {
	start, length := m.match.Groups()[n].ByteRange()
	return start, start + length
}

// Groups returns the number of groups in the pattern, not counting the whole match.
func (m *Match) Groups() int { return m.match.GroupCount() - 1 }

// Group returns a group's text, and whether it took part in the match. Group 0 is the whole match.
func (m *Match) Group(n int) (string, bool) {
	if n < 0 || n > m.Groups() {
		return "", false
	}
	group := m.match.Groups()[n]
	return group.String(), len(group.Captures) > 0
}

// Index returns the number of the group with that name or number, or -1.
func (m *Match) Index(name string) int {
	if n, err := strconv.Atoi(name); err == nil {
		if n < 0 || n > m.Groups() {
			return -1
		}
		return n
	}
	for i, group := range m.match.Groups() {
		if group.Name == name {
			return i
		}
	}
	return -1
}

// Expand fills in a replacement string: \1, \g<name>, and escapes such as \n.
func (m *Match) Expand(template string) (string, error) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(template, `\`)
		b.WriteString(before)
		if !found {
			return b.String(), nil
		}
		text, used, err := m.escape(rest)
		if err != nil {
			return "", err
		}
		b.WriteString(text)
		template = rest[used:]
	}
}

// escape expands what follows a backslash, and says how many bytes it took.
func (m *Match) escape(s string) (text string, used int, err error) {
	if s == "" {
		return "", 0, errors.New("bad escape (end of pattern)")
	}
	var group string
	switch octal := leading(s, "01234567", 3); {
	case s[0] == '0' || octal == 3:
		code, _ := strconv.ParseInt(s[:octal], 8, 32)
		return string(rune(code)), octal, nil
	case leading(s, digits, 2) > 0:
		used = leading(s, digits, 2)
		group = s[:used]
	case strings.HasPrefix(s, "g<") && strings.Contains(s, ">"):
		used = strings.IndexByte(s, '>') + 1
		group = s[2 : used-1]
	case strings.IndexByte(`abfnrtv\`, s[0]) >= 0:
		return string("\a\b\f\n\r\t\v\\"[strings.IndexByte(`abfnrtv\`, s[0])]), 1, nil
	case isLetter(s[0]):
		return "", 0, fmt.Errorf(`bad escape \%c`, s[0])
	default:
		return `\`, 0, nil
	}
	n := m.Index(group)
	if n < 0 {
		return "", 0, fmt.Errorf("invalid group reference %s", group)
	}
	text, _ = m.Group(n)
	return text, used, nil
}

// Escape is re.escape.
func Escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Found reports whether Python's re.search would find the pattern in the text.
func Found(pattern, text string) (bool, error) {
	compiled, err := Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	match, err := compiled.Search(text)
	return match != nil, err
}
