// Package event holds what engines tell the grader. Events are plain data that travel as JSON.
package event

import (
	"fmt"

	"labctl/internal/base/message"
)

// Event is one thing that happened in a run of a tool. Exactly one field is set.
type Event struct {
	// Unsupported is something that the real tool has and the engine lacks: the step cannot be graded.
	Unsupported *Problem `json:"unsupported,omitempty"`
	// Mistake is an error in the learner's files or command line that stopped the tool.
	Mistake *Problem `json:"mistake,omitempty"`

	Task      *Task      `json:"task,omitempty"`
	Recap     *Recap     `json:"recap,omitempty"`
	Inventory *Inventory `json:"inventory,omitempty"`
	Variable  *Variable  `json:"variable,omitempty"`
	Tofu      *Tofu      `json:"tofu,omitempty"`
}

// Problem is an error, worded for a learner, with its cure.
type Problem struct {
	Message string   `json:"message"`
	At      Position `json:"at,omitzero"`
	// Wording is Message as data, if it can be translated.
	Wording *message.Message `json:"wording,omitempty"`
}

// Position is a place in a file. Line and Column count from 1, and 0 means unknown.
// In an event, File is absolute and there is no Column.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"-"`
}

// String gives file:line:column, less the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Run is one command of a built-in tool, with all that it reported.
type Run struct {
	Tool   string   `json:"tool"`
	Args   []string `json:"args"`
	Dir    string   `json:"dir"`
	Code   int      `json:"code"`
	Events []Event  `json:"events,omitempty"`
}
