package kit

import "labctl/internal/engine/ansible/pyre"

// Pattern is a Python regular expression that keeps its first error, so that a loop over lines need
// not check each match. A nil Pattern matches nothing.
type Pattern struct {
	*pyre.Regexp
	err error
}

// Compile returns the pattern in an option, or nil if the option was not given.
func (a Args) Compile(option string, flags pyre.Flags) *Pattern {
	if !a.Has(option) {
		return nil
	}
	return NewPattern(a.Str(option), flags)
}

// NewPattern compiles a pattern. A mistake in it is reported by PatternError.
func NewPattern(text string, flags pyre.Flags) *Pattern {
	re, err := pyre.Compile(text, flags)
	if err != nil {
		err = Fail("The regular expression '%s' is not valid: %v", text, err)
	}
	return &Pattern{re, err}
}

// Find returns the first match anywhere in the text, or nil.
func (p *Pattern) Find(text string) (match *pyre.Match) {
	if p != nil && p.err == nil {
		match, p.err = p.Search(text)
	}
	return match
}

// Starts reports whether the pattern matches at the start of the text.
func (p *Pattern) Starts(text string) bool {
	var match *pyre.Match
	if p != nil && p.err == nil {
		match, p.err = p.Match(text)
	}
	return match != nil
}

// PatternError returns the first error that any of the patterns met.
func PatternError(patterns ...*Pattern) error {
	for _, p := range patterns {
		if p != nil && p.err != nil {
			return p.err
		}
	}
	return nil
}
