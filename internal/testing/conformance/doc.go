// Package conformance holds the built-in engines to recordings of the real tools.
// It has only tests; docs/contributing.md describes the cases and how to record one.
package conformance
