package states

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/plugin"
)

// Access is one read or write of a state file.
type Access struct {
	Path            string
	Data            []byte
	State           *State
	Written, Backup bool
	Remote          bool // Path is no file
}

// Store is a state, in a file or in a remote backend, during one command.
type Store struct {
	Dialect dialect.Dialect
	Path    string
	OutPath string       // where writes go; empty means Path
	Backup  string       // where the previous bytes go at the first change; empty means nowhere
	Notify  func(Access) // may be nil
	// Remote, if set, keeps the state of Workspace. Path then only names it, and there is no backup.
	Remote    plugin.States
	Workspace string

	original []byte // as read
	first    *State // the same, decoded; if there was none, as first written
	stored   *State // as last read or written
	written  bool
	lastPut  time.Time // of a checkpoint
}

// Exists reports whether Read found a state, or Write has made one.
func (s *Store) Exists() bool { return len(s.original) > 0 || s.written }

// Read returns the state, which is empty if there is no file.
func (s *Store) Read() (*State, error) {
	data, err := s.get()
	if err != nil {
		return nil, err
	}
	state, err := Decode(data)
	if err != nil {
		return nil, err
	}
	s.original, s.first, s.stored = data, state, state
	if s.Exists() {
		s.notify(Access{Path: s.Path, Data: data, State: state})
	}
	return state.Clone(), nil
}

func (s *Store) get() ([]byte, error) {
	if s.Remote != nil {
		return s.Remote.Get(s.Workspace)
	}
	data, err := files.Read(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (s *Store) notify(access Access) {
	if s.Notify != nil {
		access.Remote = s.Remote != nil
		s.Notify(access)
	}
}

// serialPerWrite reports whether each write raises the serial, as Terraform's writes of a file do, and not each command.
func (s *Store) serialPerWrite() bool { return s.Dialect.Terraform && s.Remote == nil }

// Write replaces the file, if the state differs from it, and waits for the disk. Read must come first.
func (s *Store) Write(state *State) error {
	// Terraform raises the serial at its last write even if nothing is new, unless the command ends with the state that it began with.
	if s.serialPerWrite() && s.written && state.sameContent(s.stored) && !state.sameContent(s.first) {
		next := s.stored.Clone()
		next.Serial++
		return s.Replace(next)
	}
	if err := s.writeChanged(state); err != nil {
		return err
	}
	return s.sync()
}

// Checkpoint is Write for the middle of an apply: it does not wait for the disk.
// As in the real tools, a remote backend gets one only now and then, since it may keep every version.
func (s *Store) Checkpoint(state *State) error {
	if s.Remote != nil && s.lastPut.IsZero() {
		s.lastPut = time.Now()
	}
	if s.Remote != nil && time.Since(s.lastPut) < remoteInterval {
		return nil
	}
	s.lastPut = time.Now()
	return s.writeChanged(state)
}

const remoteInterval = 20 * time.Second

// writeChanged stores a state that differs from the stored one, with the same lineage and a higher serial.
func (s *Store) writeChanged(state *State) error {
	if s.Exists() && (s.OutPath == "" || s.written) && state.sameContent(s.stored) {
		return nil
	}
	next := state.Clone()
	next.Serial, next.Lineage = s.stored.Serial, s.stored.Lineage
	if next.Lineage == "" {
		next.Lineage = NewID()
	}
	if !s.written || s.serialPerWrite() {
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

// Vacate leaves a state file with no content, once its bytes are in the backup. Read must come first.
func (s *Store) Vacate() error {
	if err := s.backUp(); err != nil {
		return err
	}
	return os.Truncate(s.Path, 0)
}

func (s *Store) store(state *State) error {
	data, err := state.Encode(s.Dialect)
	if err != nil {
		return err
	}
	if s.Backup != "" && !s.written && s.Remote == nil {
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
		replaced = &Store{Path: s.OutPath}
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
	path := cmp.Or(s.OutPath, s.Path)
	if !s.written || s.Remote != nil || path == os.DevNull {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		file, err = os.Open(path) // a read-only state keeps its mode
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// put gives what it writes, a backup too, the mode of the state file, which may hold secrets.
func (s *Store) put(access Access, write func(string, []byte, fs.FileMode) error) error {
	access.Written = true
	if s.Remote != nil {
		if err := s.Remote.Put(s.Workspace, access.Data); err != nil {
			return err
		}
		s.notify(access)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(access.Path), 0o755); err != nil {
		return err
	}
	if err := files.WriteLike(s.Path, access.Path, access.Data, write); err != nil {
		return err
	}
	s.notify(access)
	return nil
}
