package agent

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"labctl/internal/protocol/wire"
)

// An editor's temporary file may go between the look at it and its opening. It is then absent, and not unreadable.
func TestAFileThatVanishesHasNoDigest(t *testing.T) {
	file := filepath.Join(t.TempDir(), "4913")
	name, err := filepath.Rel(wire.Workspace, file)
	if err != nil {
		t.Fatal(err)
	}
	edited := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 2000 && err == nil; i++ {
			err = errors.Join(os.WriteFile(file, nil, 0o644), os.Remove(file))
		}
		edited <- err
	}()
	seen := map[string]bool{}
	for len(edited) == 0 {
		digest, _ := digestOf(name, 1)
		seen[digest] = true
	}
	if err := <-edited; err != nil {
		t.Fatal(err)
	}
	if last, _ := digestOf(name, 1); seen[wire.Unread] || last != "" {
		t.Errorf("got the digests %v, and at last %q", seen, last)
	}
}
