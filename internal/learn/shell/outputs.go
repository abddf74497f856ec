package shell

import (
	"context"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
)

// noteOutput says that what a tool did to a file stays on the nodes. Only the command line tells a tool's
// work from the learner's, so a change to one of their own files is also kept as a copy.
func (m *mirror) noteOutput(ctx context.Context, name, now string) {
	_, mine := m.expected[name]
	switch {
	case now == "":
	case mine && (m.onNode[name] == m.inFolder[name] || m.overwritten[name]):
		m.overwritten[name] = true // a sync may have caught it half written, so its later versions are kept too
		data, _, _ := m.fetchWorkspace(ctx, name)
		m.notice(message.New("shell.changed-by-tool").With("Name", name), m.keep(name, data))
	case m.onNode[name] == "":
		m.outputs = append(m.outputs, name)
	}
}

// adopt copies a file of /workspace to the folder, whatever made it.
func (m *mirror) adopt(ctx context.Context, name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, err := m.folder.Path(name); err != nil {
		return err
	}
	if m.onNode[name] == "" || m.onNode[name] == wire.Unread {
		return message.New("shell.nothing-to-keep").With("Name", name)
	}
	data, whole, err := m.fetchWorkspace(ctx, name)
	switch {
	case err != nil:
		return err
	case !whole:
		return message.New("shell.over-size")
	}
	if err := m.copyToFolder(name, data); err != nil {
		return err
	}
	return m.read()
}

func (v *invocation) keep(args []string) error {
	if len(args) == 0 {
		return usage("keep FILE")
	}
	if err := v.mirror.sync(v.ctx, true); err != nil {
		return err
	}
	for _, arg := range args {
		name, _ := relative(v.call.Dir, arg)
		if err := v.mirror.adopt(v.ctx, name); err != nil {
			return err
		}
	}
	return nil
}
