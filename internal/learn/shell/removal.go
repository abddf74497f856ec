package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"labctl/labs"
)

// removal is a file of the learner's that is gone from the node.
type removal struct{ name, renamed string }

func (r removal) String() string {
	if r.renamed != "" {
		return fmt.Sprintf("%s was renamed to %s", r.name, r.renamed)
	}
	return r.name + " was deleted"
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
		}
		if err := m.remove(r.name); err != nil {
			return err
		}
	}
	return m.exchange(ctx, true)
}

func (m *mirror) remove(name string) error {
	target := m.savedAt(name)
	old, err := m.folder.Read(target)
	if err == nil {
		m.keep(target, old)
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
		m.notice("Saved %s%s", target, labs.DeletedSuffix)
		return m.folder.Write(target+labs.DeletedSuffix, nil)
	}
	m.notice("Deleted %s", target)
	return nil
}
