//go:build !linux

package machine

// lowLimits is empty: only on Linux is a node a child of labctl.
func lowLimits() []string { return nil }
