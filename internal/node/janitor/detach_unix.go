//go:build !windows

package janitor

import "syscall"

// detached keeps the terminal's signals from a process.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
