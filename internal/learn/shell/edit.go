package shell

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// edit opens files of the control node in the learner's own editor.
func (v *invocation) edit(args []string) error {
	files := operands(args)
	switch {
	case len(files) == 0:
		return usage("edit FILE")
	case v.terminal.Edit == nil:
		return message.New("shell.no-editor-here")
	}
	for _, file := range files {
		if err := v.editFile(absolute(v.call.Dir, file)); err != nil {
			return err
		}
	}
	return nil
}

func (v *invocation) editFile(name string) error {
	if err := v.mirror.sync(v.ctx, true); err != nil {
		return err
	}
	found, err := remote.Ask(v.ctx, v.control, wire.Stat, wire.Lookup{Path: name, Follow: true, Read: int64(v.Folder.Lab.Limits.Submission)})
	switch {
	case err != nil:
		return err
	case found.Kind != wire.Regular && found.Kind != wire.Absent:
		return message.New("shell.not-a-file").With("Name", name)
	case found.Cut:
		return message.New("shell.too-large-to-edit").With("Name", name)
	}
	if short, inside := relative("/", name); inside && v.mirror.isLearners(short) {
		return v.editInFolder(short, found)
	}
	return v.editCopy(name, found.Data)
}

// isLearners reports whether a file of /workspace is the learner's, or would be if it were made.
func (m *mirror) isLearners(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.onNode[name] == m.inFolder[name] && !m.folder.Lab.Ignores(name)
}

// editInFolder lets the editor write to the folder itself, so that nothing rests on the shell's staying alive.
func (v *invocation) editInFolder(name string, found wire.File) error {
	target := v.mirror.target(name)
	at, err := v.Folder.Path(target)
	if err != nil {
		return err
	}
	_, absent := os.Stat(at)
	if absent != nil {
		if err := v.Folder.Write(target, found.Data); err != nil {
			return err
		}
	}
	err = v.terminal.Edit(at)
	switch now, _ := v.Folder.Read(target); {
	case !bytes.Equal(now, found.Data):
		v.mirror.tell(saved(target))
	case absent != nil:
		err = errors.Join(err, v.Folder.Remove(target))
	}
	return cmp.Or(err, v.mirror.sync(v.ctx, true))
}

func (v *invocation) editCopy(name string, old []byte) error {
	dir, err := os.MkdirTemp("", "labctl-edit-")
	if err != nil {
		return err
	}
	// The name only tells the editor what kind of file it is.
	copied := filepath.Join(dir, "copy-of-"+strings.Map(func(r rune) rune {
		if r < '-' || strings.ContainsRune(`/\:;<=>?^|`+"`", r) {
			return '_'
		}
		return r
	}, path.Base(name)))
	if err := os.WriteFile(copied, old, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	failed := v.terminal.Edit(copied)
	edited, err := os.ReadFile(copied)
	if err == nil && !bytes.Equal(edited, old) {
		// As the learner, who may not write everywhere.
		var complaint bytes.Buffer
		write := wire.Command{Argv: []string{"bash", "-c", `cat > "$1"`, "edit", name}, Merge: true}
		exit, err := v.control.Exec(v.ctx, write, remote.Streams{Stdin: bytes.NewReader(edited), Stdout: &complaint})
		if err != nil || exit.Code != 0 {
			return message.New("shell.cannot-write").With("Name", name).With("Copy", copied).
				With("Cause", cmp.Or(term.Truncate(strings.TrimSpace(complaint.String()), 200), message.Of(err).String()))
		}
	}
	return cmp.Or(failed, err, os.RemoveAll(dir))
}
