package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestProcessesLoseNoneOfEachOthersChanges(t *testing.T) {
	const processes, changes, variable = 3, 10, "LABCTL_TEST_SHARED_FOLDER"
	if dir := os.Getenv(variable); dir != "" {
		for i := range changes {
			if err := (&Folder{Dir: dir}).StoreDrafts(map[string]*Draft{fmt.Sprint("file:", os.Getpid(), "-", i): {Text: "typed"}}); err != nil {
				t.Fatal(err)
			}
		}
		return
	}
	folder := startIdempotence(t)
	var group errgroup.Group
	for range processes {
		other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		other.Env = append(os.Environ(), variable+"="+folder.Dir)
		group.Go(other.Run)
	}
	if err := group.Wait(); err != nil || len(folder.Drafts()) != processes*changes {
		t.Errorf("%d of %d drafts are left, and the error is %v", len(folder.Drafts()), processes*changes, err)
	}
}
