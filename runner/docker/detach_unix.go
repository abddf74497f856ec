//go:build !windows

package docker

import "syscall"

// detached keeps the terminal's signals from a process.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
