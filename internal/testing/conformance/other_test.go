//go:build !linux

package conformance

import "testing"

// TestCases is here so that the cases are not passed over in silence.
func TestCases(t *testing.T) {
	t.Skip("the cases were recorded on Linux, and are replayed only there: run this package's tests in a Linux container")
}
