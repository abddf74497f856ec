package shell

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"labctl/internal/base/message"
	"labctl/labs"
)

// removal is a file of the learner's that is gone from the node.
type removal struct{ name, renamed string }

func (r removal) message() message.Message {
	if r.renamed != "" {
		return message.New("shell.renamed").With("Name", r.name).With("NewName", r.renamed)
	}
	return message.New("shell.removed").With("Name", r.name)
}

func (m *mirror) removals() []removal {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []removal
	for _, name := range slices.Sorted(maps.Keys(m.gone)) {
		all = append(all, removal{name, m.gone[name]})
	}
	return all
}

// resolveRemovals makes removals in the folder too, or else leaves them to these nodes alone.
func (m *mirror) resolveRemovals(ctx context.Context, removals []removal, agreed bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range removals {
		renamed, waiting := m.gone[r.name]
		delete(m.gone, r.name)
		if !waiting || !agreed {
			continue
		}
		if err := m.read(); err != nil {
			return err
		}
		if renamed != "" {
			if err := m.copyToFolder(renamed, m.expected[r.name].Data); err != nil {
				return err
			}
			m.copyMode(m.savedAt(r.name), m.savedAt(renamed))
		}
		if err := m.remove(r.name); err != nil {
			return err
		}
	}
	return m.exchange(ctx, true)
}

// copyMode gives a renamed file the mode that it had. One that came from a lower layer has none to keep.
func (m *mirror) copyMode(from, to string) {
	source, _ := m.folder.Path(from)
	target, _ := m.folder.Path(to)
	if info, err := os.Stat(source); err == nil {
		_ = os.Chmod(target, info.Mode().Perm())
	}
}

func (m *mirror) remove(name string) error {
	target := m.savedAt(name)
	old, err := m.folder.Read(target)
	if err == nil {
		if m.keep(target, old).IsZero() {
			return message.New("shell.no-copy-no-deletion").With("Name", target)
		}
		err = m.folder.Remove(target)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := m.read(); err != nil {
		return err
	}
	delete(m.inFolder, name)
	m.edited = true
	if _, inLowerLayer := m.expected[name]; inLowerLayer {
		m.notice(saved(target + labs.DeletedSuffix))
		return m.folder.Write(target+labs.DeletedSuffix, nil)
	}
	m.notice(message.New("shell.deleted").With("Name", target))
	return nil
}
