package states

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"labctl/internal/atomicfile"
	"labctl/internal/tofu/dialect"
	"labctl/internal/tofu/files"
)

// Access is one read or write of a state file.
type Access struct {
	Path            string
	Data            []byte
	State           *State
	Written, Backup bool
}

// Store is a state file during one command.
type Store struct {
	Dialect dialect.Dialect
	Path    string
	OutPath string // where writes go; empty means Path
	Backup  string // where the previous bytes go at the first change; empty means nowhere
	Notify  func(Access)

	original []byte // as read
	stored   *State // as last read or written
	written  bool
}

// Exists reports whether Read found a state, or Write has made one.
func (s *Store) Exists() bool { return len(s.original) > 0 || s.written }

// Read returns the state, which is empty if there is no file.
func (s *Store) Read() (*State, error) {
	data, err := files.Read(s.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	state, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if s.original, s.stored = data, state; s.Exists() {
		s.Notify(Access{Path: s.Path, Data: data, State: state})
	}
	return state.Clone(), nil
}

// Write replaces the file, if the state differs from it, and keeps the lineage. Read must come first.
// OpenTofu raises the serial once a command, and Terraform at each write.
func (s *Store) Write(state *State) error {
	next := state.Clone()
	next.Serial, next.Lineage = s.stored.Serial, s.stored.Lineage
	before, beforeErr := s.stored.Encode(dialect.Dialect{})
	after, afterErr := next.Encode(dialect.Dialect{})
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	if s.Exists() && s.OutPath == "" && bytes.Equal(before, after) {
		return nil
	}
	if next.Lineage == "" {
		next.Lineage = NewID()
	}
	if !s.written || s.Dialect.Terraform {
		next.Serial++
	}
	return s.Replace(next)
}

// Replace writes a state with the serial and lineage that it has. Read must come first.
func (s *Store) Replace(state *State) error {
	data, err := state.Encode(s.Dialect)
	if err != nil {
		return err
	}
	if s.Backup != "" && len(s.original) > 0 && !s.written {
		if err := s.put(Access{Path: s.Backup, Data: s.original, State: s.stored, Backup: true}); err != nil {
			return err
		}
	}
	path := s.Path
	if s.OutPath != "" {
		path = s.OutPath
	}
	if err := s.put(Access{Path: path, Data: data, State: state}); err != nil {
		return err
	}
	s.stored, s.written = state, true
	return nil
}

// put keeps the mode of the state file, which may hold secrets, and writes through a link to it.
func (s *Store) put(access Access) error {
	mode, target := fs.FileMode(0o644), access.Path
	if info, err := os.Stat(s.Path); err == nil {
		mode = info.Mode().Perm()
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if err := atomicfile.Write(target, access.Data, mode); err != nil {
		return err
	}
	access.Written = true
	s.Notify(access)
	return nil
}
