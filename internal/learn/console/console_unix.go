//go:build unix

package console

import (
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// keyWaits uses select, since poll does not work on a terminal on macOS.
func keyWaits(within time.Duration) bool {
	var input unix.FdSet
	input.Set(0)
	timeout := unix.NsecToTimeval(within.Nanoseconds())
	n, err := unix.Select(1, &input, nil, nil, &timeout)
	return n > 0 || err != nil && err != unix.EINTR
}

func enableEscapes() {}

// editorCommand lets the editor have arguments, as in "code --wait". The path is never read as a command.
func editorCommand(editor, path string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", editor+` "$1"`, "editor", path)
}
