package vault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

// Asker gets passwords from files, scripts and the person at the terminal.
type Asker struct {
	Stdin  io.Reader
	Stderr io.Writer
	// DefaultID labels a source that has no label.
	DefaultID string
	// New is set when a password is being chosen, so that it is typed twice.
	New bool
}

// Secret reads the password that a --vault-id names: [LABEL@]SOURCE, where SOURCE is a file,
// a program that prints it, or "prompt".
func (a Asker) Secret(ctx context.Context, vaultID string) (Secret, error) {
	id, source, labelled := strings.Cut(vaultID, "@")
	if !labelled {
		id, source = "", vaultID
	}
	secret := Secret{ID: id}
	if id == "" {
		secret.ID = a.DefaultID
	}
	var err error
	if source == "prompt" {
		secret.Password, err = a.prompt(id)
	} else {
		secret.Password, err = a.read(ctx, config.ExpandPath(source, ""), secret.ID)
	}
	if err == nil && secret.Password == "" {
		err = fmt.Errorf("The vault password from %s is empty.", source)
	}
	return secret, err
}

func (a Asker) read(ctx context.Context, path, id string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("The vault password file %s was not found.", path)
	}
	if info.IsDir() {
		return "", fmt.Errorf("The vault password file %s is a folder.", path)
	}
	if info.Mode()&0o111 == 0 {
		data, err := os.ReadFile(path)
		if err != nil {
			return "", fmt.Errorf("The vault password file cannot be read: %w.", err)
		}
		return strings.Trim(string(data), " \t\r\n\v\f"), nil
	}
	script := exec.CommandContext(ctx, path)
	if strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client") {
		script.Args = append(script.Args, "--vault-id", id)
	}
	script.Stderr = a.Stderr
	out, err := script.Output()
	if err != nil {
		return "", diag.Errorf(event.Position{File: path}, "The vault password file is executable, so it was run, and failed: %w.", err).
			WithCure("If it holds the password itself, run: chmod -x %s", path)
	}
	return strings.Trim(string(out), "\r\n"), nil
}

func (a Asker) prompt(id string) (string, error) {
	subject := "Vault password: "
	if id != "" {
		subject = "Vault password (" + id + "): "
	}
	if !a.New {
		return a.Hidden(subject)
	}
	first, err := a.Hidden("New " + subject)
	if err != nil {
		return "", err
	}
	if second, err := a.Hidden("Confirm New " + subject); err != nil || second != first {
		return "", errors.New("Passwords do not match.")
	}
	return first, nil
}

// Hidden asks for one line, and does not echo it on a terminal.
func (a Asker) Hidden(question string) (string, error) {
	fmt.Fprint(a.Stderr, question)
	defer fmt.Fprintln(a.Stderr)
	if file, ok := a.Stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		line, err := term.ReadPassword(int(file.Fd()))
		return strings.TrimSpace(string(line)), err
	}
	// A byte at a time, to leave what follows for the next reader.
	var line []byte
	for b := make([]byte, 1); a.Stdin != nil; line = append(line, b[0]) {
		if _, err := io.ReadFull(a.Stdin, b); err != nil {
			break
		} else if b[0] == '\n' {
			return strings.TrimSpace(string(line)), nil
		}
	}
	if len(line) == 0 {
		return "", diag.Errorf(event.Position{}, "A password was asked for, but there is no input to read it from.").
			WithCure("In a script, use --vault-password-file FILE.")
	}
	return strings.TrimSpace(string(line)), nil
}
