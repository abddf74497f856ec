package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func startIdempotence(t *testing.T) *Folder {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	folder, _, err := Start("idempotence", t.TempDir(), Options{Lang: "en"})
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestTheSolutionShowsAStarterFileThatWasDeletedOrEdited(t *testing.T) {
	for name, spoil := range map[string]func(*Folder) error{
		"deleted": func(f *Folder) error { return f.Remove("inventory.ini") },
		"edited":  func(f *Folder) error { return f.Write("inventory.ini", []byte("nobody\n")) },
	} {
		folder := startIdempotence(t)
		solution, _ := folder.Lab.Solution()
		for name, file := range solution {
			if !file.Dir {
				_ = folder.Write(name, file.Data)
			}
		}
		if err := spoil(folder); err != nil {
			t.Fatal(err)
		}
		differences, err := folder.Solution(folder.Lab.Step("second-run"))
		if err != nil || len(differences) != 1 || differences[0].Path != "inventory.ini" {
			t.Errorf("%s: got %+v, %v", name, differences, err)
		}
	}
}

func TestADeletedFolderIsKeptFileByFile(t *testing.T) {
	folder := startIdempotence(t)
	long := "old/" + strings.Repeat("長", 80) + "/" + strings.Repeat("い", 85)
	for _, name := range []string{"old/a_b", "old/a/b", long} {
		if err := folder.Write(name, []byte(name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := folder.Delete("old"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(folder.Dir, "old")); err == nil {
		t.Error("it is still there")
	}
	copies := folder.KeptCopies()
	if len(copies) != 3 || slices.ContainsFunc(copies, func(kept Kept) bool {
		data, _ := folder.ReadKept(kept)
		return string(data) != kept.Name
	}) {
		t.Errorf("kept %+v", copies)
	}
}
