package vaultcmd

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/protocol/event"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (c *command) read(path string) ([]byte, error) {
	if path != "-" {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("Unable to read the source file: %w.", err)
		}
		return data, nil
	}
	if isTerminal(c.call.Stdin) {
		fmt.Fprintln(c.call.Stderr, "Reading from standard input; end it with Ctrl-D.")
	}
	return io.ReadAll(c.call.Stdin)
}

// write replaces a file, or what a link leads to, with one that only its owner may read.
func (c *command) write(path string, data []byte) error {
	if path == "-" {
		_, err := c.call.Stdout.Write(data)
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600) // such as /dev/stdout, which must not be replaced
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return atomicfile.Write(path, data, 0o600)
}

// convert passes each file, or standard input, through change.
func (c *command) convert(files []string, success string, change func([]byte) ([]byte, error)) error {
	if len(files) == 0 {
		files = []string{"-"}
	}
	for _, path := range files {
		data, err := c.read(path)
		if err != nil {
			return err
		}
		data, err = change(data)
		if err != nil && path == "-" {
			return err
		} else if err != nil {
			return diag.At(event.Position{File: path}, err)
		}
		if err := c.write(cmp.Or(c.output, path), data); err != nil {
			return err
		}
	}
	if success != "" {
		c.tell(success)
	}
	return nil
}

func (c *command) create(files []string) error {
	secret, err := c.chosen(c.keys.Secrets)
	if err != nil {
		return err
	}
	if !c.skipTTYCheck && !isTerminal(c.call.Stdout) {
		return diag.Errorf(event.Position{}, "There is no terminal, so the editor cannot be opened.").
			WithCure("In a script, write the file and then run ansible-vault encrypt.").WithExit(diag.ExitOptions)
	}
	if _, err := os.Lstat(files[0]); err == nil {
		return fmt.Errorf("%s exists, please use 'edit' instead.", files[0])
	}
	if err := os.MkdirAll(filepath.Dir(files[0]), 0o700); err != nil {
		return err
	}
	return c.throughEditor(files[0], nil, secret, true)
}

func (c *command) edit(files []string) error {
	for _, path := range files {
		data, err := c.read(path)
		if err != nil {
			return err
		}
		plain, secret, err := c.keys.Open(data)
		if err == nil {
			err = c.throughEditor(path, plain, secret, false)
		}
		if err != nil {
			return diag.At(event.Position{File: path}, err)
		}
	}
	return nil
}

// throughEditor lets the user change plain in a private folder, and encrypts the result to path.
func (c *command) throughEditor(path string, plain []byte, secret vault.Secret, isNew bool) error {
	dir, err := os.MkdirTemp("", "ansible-vault")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, filepath.Base(path))
	if err := os.WriteFile(draft, plain, 0o600); err != nil {
		return err
	}
	// The setting is a command line, such as "code --wait".
	editor := exec.Command("sh", "-c", strings.TrimSpace(c.config.Editor)+` "$1"`, "sh", draft)
	editor.Stdin, editor.Stdout, editor.Stderr = c.call.Stdin, c.call.Stdout, c.call.Stderr
	if err := editor.Run(); err != nil {
		return diag.Errorf(event.Position{}, "The editor %q failed: %w. Nothing was changed.", c.config.Editor, err).WithCure("Set EDITOR to one that is installed.")
	}
	edited, err := os.ReadFile(draft)
	if err != nil || !isNew && bytes.Equal(edited, plain) {
		return err
	}
	sealed, err := secret.Encrypt(edited)
	if err != nil {
		return err
	}
	return c.write(path, sealed)
}
