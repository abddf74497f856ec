// Package console is the terminal that labctl runs in, taken over key by key.
package console

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"
	"time"

	"golang.org/x/term"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
)

// Console is standard input and output, in raw mode.
type Console struct {
	lent    sync.Mutex // held while an editor has the terminal
	restore func()
}

// Attended reports whether standard input and output are both a terminal.
func Attended() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// Open puts the terminal in raw mode, until Close.
func Open() (*Console, error) {
	c := new(Console)
	return c, c.makeRaw()
}

func (c *Console) makeRaw() error {
	saved, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	enableEscapes()
	c.restore = func() { _ = term.Restore(int(os.Stdin.Fd()), saved) }
	return nil
}

// Close puts the terminal back as it was.
func (c *Console) Close() { c.restore() }

// Read waits for keys, and takes none that are meant for an editor.
func (c *Console) Read(into []byte) (int, error) {
	for {
		c.lent.Lock()
		if keyWaits(50 * time.Millisecond) {
			defer c.lent.Unlock()
			return os.Stdin.Read(into)
		}
		c.lent.Unlock()
	}
}

// Size is the terminal's size, or a usual one if it has none.
func Size() wire.Size {
	cols, rows, _ := term.GetSize(int(os.Stdout.Fd()))
	return wire.Size{Rows: uint16(cmp.Or(max(rows, 0), 24)), Cols: uint16(cmp.Or(max(cols, 0), 80))}
}

// Resizes reports each new size, until the context ends. It polls, as Windows has no signal for it.
func Resizes(ctx context.Context) <-chan wire.Size {
	sizes, last := make(chan wire.Size), Size()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if size := Size(); size != last {
				select {
				case sizes <- size:
					last = size
				case <-ctx.Done():
				}
			}
		}
	}()
	return sizes
}

// Edit lends the terminal to the user's editor, with a file open.
func (c *Console) Edit(path string) error {
	c.lent.Lock()
	defer c.lent.Unlock()
	c.restore()
	return cmp.Or(Edit(path), c.makeRaw())
}

// Edit opens a file in $VISUAL, $EDITOR or else a common editor, and waits for it.
func Edit(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	for _, name := range []string{"nano", "vim", "vi", "notepad"} {
		if _, err := exec.LookPath(name); editor == "" && err == nil {
			editor = name
		}
	}
	if editor == "" {
		return message.New("shell.no-editor")
	}
	command := editorCommand(editor, path)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return message.New("shell.editor-failed").With("Editor", editor).With("Cause", err.Error())
	}
	return nil
}
