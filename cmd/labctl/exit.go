package main

import "labctl/grader"

// The exit statuses.
const (
	exitPassed    = 0
	exitFailed    = 1 // graded, and something failed
	exitWrongCall = 2 // or a broken lab; any error that is no exitError
	exitUngraded  = 3
)

// exitError ends labctl with a status. Without a cause it prints nothing: the report has said it all.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return "not everything passed"
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// couldNotGrade marks an error as labctl's or the machine's, and not the caller's.
func couldNotGrade(cause error) error { return &exitError{exitUngraded, cause} }

// exitFor is the error that gives the exit status of a grade.
func exitFor(status grader.Status) error {
	switch status {
	case grader.Passed:
		return nil
	case grader.Error:
		return &exitError{code: exitUngraded}
	}
	return &exitError{code: exitFailed}
}
