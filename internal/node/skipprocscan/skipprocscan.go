// Package skipprocscan spares every start of labctl a scan of the machine's processes.
//
// testcontainers reads all of /proc while it initialises, to name a session that labctl does not use.
// That takes 10 ms on a quiet machine, and far longer on a busy one. This package imports so little
// that it initialises first, and points the scan at nothing until Restore.
package skipprocscan

import (
	"os"

	_ "labctl/internal/node/launcher" // it passes on the environment, so it must act before this changes it
)

const procSetting = "HOST_PROC"

var changed = os.Getenv(procSetting) == "" && os.Setenv(procSetting, os.DevNull) == nil

// Restore puts the environment back. Call it once testcontainers has initialised, or never will.
func Restore() {
	if changed {
		_ = os.Unsetenv(procSetting)
	}
}
