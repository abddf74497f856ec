// Package noscan spares every start of labctl a scan of the machine's processes.
//
// testcontainers reads all of /proc while it initialises, to name a session that labctl does not use.
// That takes 10 ms on a quiet machine, and far longer on a busy one. This package imports so little
// that it initialises first, and points the scan at nothing until Restore.
package noscan

import "os"

const procSetting = "HOST_PROC"

var changed bool

func init() {
	// A node has few processes, and its tools act before anything could call Restore.
	if _, err := os.Stat("/.labctl"); err != nil && os.Getenv(procSetting) == "" {
		changed = os.Setenv(procSetting, os.DevNull) == nil
	}
}

// Restore puts the environment back. Call it once testcontainers has initialised.
func Restore() {
	if changed {
		_ = os.Unsetenv(procSetting)
	}
}
