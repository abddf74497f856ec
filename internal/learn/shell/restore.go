package shell

import (
	"context"

	"labctl/labs"
)

func (v *invocation) restore(args []string) error {
	if len(args) == 0 {
		return usage("restore FILE")
	}
	if err := v.mirror.sync(v.ctx, true); err != nil {
		return err
	}
	for _, arg := range args {
		name, _ := relative(v.call.Dir, arg)
		given, err := v.Folder.Given(name, v.mirror.layers...)
		if err != nil {
			return err
		}
		// It goes where an edit would, so that what earlier steps made of the file stays.
		if err := v.Restore(v.mirror.target(name), given); err != nil {
			return err
		}
		if err := v.mirror.resend(v.ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// resend gives the node the folder's version of a file, even if only the node's was changed or deleted.
func (m *mirror) resend(ctx context.Context, name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.unmarkDeleted(name); err != nil {
		return err
	}
	if err := m.read(); err != nil {
		return err
	}
	delete(m.inFolder, name)
	return m.push(ctx)
}

// unmarkDeleted removes the marker by which a step's folder deletes a file that it now has again.
func (m *mirror) unmarkDeleted(name string) error {
	target := m.savedAt(name)
	if _, marked := m.files[target+labs.DeletedSuffix]; marked && target != name {
		return m.folder.Remove(target + labs.DeletedSuffix)
	}
	return nil
}
