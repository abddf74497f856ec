package states

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/files"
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
	first    *State // the same, decoded; if there was none, as first written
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
	s.original, s.first, s.stored = data, state, state
	if s.Exists() {
		s.Notify(Access{Path: s.Path, Data: data, State: state})
	}
	return state.Clone(), nil
}

// Write replaces the file, if the state differs from it, and waits for the disk. Read must come first.
func (s *Store) Write(state *State) error {
	// Terraform raises the serial at its last write even if nothing is new, unless the command ends with the state that it began with.
	if s.Dialect.Terraform && s.written && state.sameContent(s.stored) && !state.sameContent(s.first) {
		next := s.stored.Clone()
		next.Serial++
		return s.Replace(next)
	}
	if err := s.Checkpoint(state); err != nil {
		return err
	}
	return s.sync()
}

// Checkpoint is Write for the middle of an apply: it does not wait for the disk.
// The lineage is kept. OpenTofu raises the serial once a command, and Terraform at each write.
func (s *Store) Checkpoint(state *State) error {
	if s.Exists() && (s.OutPath == "" || s.written) && state.sameContent(s.stored) {
		return nil
	}
	next := state.Clone()
	next.Serial, next.Lineage = s.stored.Serial, s.stored.Lineage
	if next.Lineage == "" {
		next.Lineage = NewID()
	}
	if !s.written || s.Dialect.Terraform {
		next.Serial++
	} else if len(s.original) > 0 && s.OutPath == "" {
		// A command that ends where it began, as when it makes deleted objects again, has changed nothing.
		next.Serial = s.first.Serial
		if !next.sameContent(s.first) {
			next.Serial++
		}
	}
	return s.store(next)
}

// Replace writes a state with the serial and lineage that it has.
func (s *Store) Replace(state *State) error {
	if err := s.store(state); err != nil {
		return err
	}
	return s.sync()
}

func (s *Store) store(state *State) error {
	data, err := state.Encode(s.Dialect)
	if err != nil {
		return err
	}
	if s.Backup != "" && !s.written {
		if err := s.backUp(); err != nil {
			return err
		}
	}
	if err := s.put(Access{Path: cmp.Or(s.OutPath, s.Path), Data: data, State: state}, atomicfile.Swap); err != nil {
		return err
	}
	if !s.Exists() {
		s.first = state
	}
	s.stored, s.written = state, true
	return nil
}

// backUp keeps the state that the first write will replace, if there is one.
func (s *Store) backUp() error {
	replaced := s
	if s.OutPath != "" {
		replaced = &Store{Path: s.OutPath, Notify: func(Access) {}}
		if _, err := replaced.Read(); err != nil {
			return err
		}
	}
	if len(replaced.original) == 0 {
		return nil
	}
	return s.put(Access{Path: s.Backup, Data: replaced.original, State: replaced.first, Backup: true}, atomicfile.Write)
}

func (s *Store) sync() error {
	if !s.written {
		return nil
	}
	file, err := os.OpenFile(cmp.Or(s.OutPath, s.Path), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		file, err = os.Open(cmp.Or(s.OutPath, s.Path)) // a read-only state keeps its mode
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// put keeps the mode of the state file, which may hold secrets, and writes through a link to it.
func (s *Store) put(access Access, write func(string, []byte, fs.FileMode) error) error {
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
	if err := write(target, access.Data, mode); err != nil {
		return err
	}
	access.Written = true
	s.Notify(access)
	return nil
}
