// Package grader replays a submission and scores it.
package grader
