package console

import (
	"os/exec"
	"time"

	"golang.org/x/sys/windows"
)

func keyWaits(within time.Duration) bool {
	event, _ := windows.WaitForSingleObject(windows.Stdin, uint32(within.Milliseconds()))
	return event != uint32(windows.WAIT_TIMEOUT)
}

func enableEscapes() {
	var mode uint32
	if windows.GetConsoleMode(windows.Stdout, &mode) == nil {
		_ = windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}

func editorCommand(editor, path string) *exec.Cmd {
	words, err := windows.DecomposeCommandLine(editor)
	if err != nil || len(words) == 0 {
		words = []string{editor}
	}
	return exec.Command(words[0], append(words[1:], path)...)
}
