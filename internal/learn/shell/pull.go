package shell

import (
	"context"
	"maps"
	"path"
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// pull deals with a file that has changed on the node.
func (m *mirror) pull(ctx context.Context, name, now string) error {
	by, cause := m.causeOf(name)
	_, mine := m.expected[name]
	made := m.onNode[name] != "" && m.onNode[name] != m.inFolder[name] // it was a command's output
	delete(m.gone, name)
	for old, renamed := range m.gone {
		if renamed == name {
			m.gone[old], made = "", false
		}
	}
	switch {
	case m.refused[name] == now && now != "":
		return nil
	case now == m.expectedDigests[name]:
		set(m.inFolder, name, now)
	case cause == byTool:
		m.noteOutput(ctx, name, now)
	case now == "":
		if mine && (!made || m.own != "") {
			m.gone[name] = ""
			by.removed(name)
		}
	case now == wire.Unread:
		m.notice(message.New("shell.not-copied-kind").With("Name", name))
	case !mine && m.renamedTo(name, now):
	case made && m.own == "":
		// An output was edited at a step with no folder of its own. Copied to the top of the learner's folder, it
		// would exist before the step that makes it, so it stays on the node and `save` puts the edit in the script.
		by.outputChanged(name, cause == byEditor)
		if cause != byEditor {
			m.notice(message.New("shell.output-edited").With("Name", name))
		}
	default:
		data, whole, err := m.fetchWorkspace(ctx, name)
		if err != nil || whole && digest(data) != now {
			return err // still being written: the next sync takes it
		}
		if !whole {
			err = message.New("shell.over-size")
		} else {
			err = m.copyToFolder(name, data)
		}
		if err != nil {
			m.refused[name] = now
			m.notice(message.New("shell.not-copied").With("Name", name).WithMessage("Cause", message.Of(err)), m.keep(name, data))
			return nil
		}
		if cause != byRedirect {
			by.edited(name)
			m.edited = m.edited || m.affectsRuns(name)
		}
	}
	set(m.onNode, name, now)
	return nil
}

func (m *mirror) renamedTo(name, now string) bool {
	for _, old := range slices.Sorted(maps.Keys(m.gone)) {
		if m.gone[old] == "" && m.inFolder[old] == now {
			m.gone[old] = name
			return true
		}
	}
	return false
}

// fetch reads a regular file of the node. It is not whole if it is anything else, or larger than most.
func (m *mirror) fetch(ctx context.Context, name string, most int64) (data []byte, whole bool, err error) {
	file, err := remote.Ask(ctx, m.node, wire.Stat, wire.Lookup{Path: name, Read: most})
	if file.Cut || int64(len(file.Data)) > most {
		return nil, false, err
	}
	return file.Data, true, err
}

// fetchWorkspace is fetch for a file of /workspace that a submission could hold.
func (m *mirror) fetchWorkspace(ctx context.Context, name string) (data []byte, whole bool, err error) {
	return m.fetch(ctx, path.Join(wire.Workspace, name), int64(m.folder.Lab.Limits.Submission))
}

// copyToFolder writes a file that was edited on the node into the folder.
func (m *mirror) copyToFolder(name string, data []byte) error {
	target := m.savedAt(name)
	if _, err := m.folder.Path(name); err != nil {
		return err
	}
	if now := m.expectedDigests[name]; now != m.inFolder[name] && now != "" {
		kept := m.keep(name, data)
		if kept.IsZero() {
			return message.New("shell.changed-there-too")
		}
		m.notice(message.New("shell.changed-in-both").With("Name", name), kept)
		return nil
	}
	if err := m.fits(target, data); err != nil {
		return err
	}
	// An editor in the shell may have opened the file before the folder's version arrived.
	if old, err := m.folder.Read(target); err == nil && !m.fromShell[name] {
		_ = m.keep(target, old)
	}
	if err := m.folder.Write(target, data); err != nil {
		return err
	}
	if err := m.unmarkDeleted(name); err != nil {
		return err
	}
	m.files = maps.Clone(m.files)
	m.files[target] = labs.File{Data: data}
	for dir := path.Dir(target); dir != "."; dir = path.Dir(dir) {
		m.files[dir] = labs.File{Dir: true}
	}
	m.inFolder[name], m.fromShell[name] = digest(data), true
	m.notice(saved(target))
	return nil
}

// fits refuses a file that would put the folder over the lab's limits.
func (m *mirror) fits(target string, data []byte) error {
	limits := m.folder.Lab.Limits
	size, count := int64(len(data)-len(m.files[target].Data)), len(m.files)
	for _, file := range m.files {
		size += int64(len(file.Data))
	}
	for at := target; at != "."; at = path.Dir(at) {
		if _, found := m.files[at]; !found {
			count++
		}
	}
	if size > int64(limits.Submission) || count > limits.Files {
		return message.New("shell.over-limits").WithInt("Files", limits.Files).With("Size", limits.Submission.String())
	}
	return nil
}

// keep copies a version to .labctl/kept before it is overwritten. It returns a sentence that says where, or an empty one if it could not.
func (m *mirror) keep(name string, data []byte) message.Message {
	const leastCost = 16 << 10 // so that their number is bounded too
	cost := max(int64(len(data)), leastCost)
	if data == nil || cost > m.keepRoom {
		return message.Message{}
	}
	m.keepRoom -= cost
	kept, err := m.folder.Keep(name, data)
	if err != nil {
		return message.Message{}
	}
	return message.New("shell.copy-kept").With("Copy", kept)
}
