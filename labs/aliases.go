package labs

import (
	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
)

// The types that this package's signatures name, so that a program outside the module can name them too.
type (
	// Spec is what a Check asks for.
	Spec = check.Spec
	// Question is a check that the learner answers in words.
	Question = check.Question
	// Strings is a list that a lab file may also write as one string.
	Strings = check.Strings
	// At is a place in a lab file.
	At = decode.At
)
