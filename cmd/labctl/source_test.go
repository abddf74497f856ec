package main

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/learn/workspace"
	"labctl/internal/testing/need"
)

const tinyLab = "format = 1\ntitle = 'Tiny'\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]\n"

// zipOf writes pairs of name and content. Content that starts with "-> " makes a link.
func zipOf(t *testing.T, name string, pairs ...string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	for i := 0; i < len(pairs); i += 2 {
		header := &zip.FileHeader{Name: pairs[i]}
		content, isLink := strings.CutPrefix(pairs[i+1], "-> ")
		if isLink {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		entry, _ := archive.CreateHeader(header)
		_, _ = entry.Write([]byte(content))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func startFrom(t *testing.T, name string) (dir string, err error) {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir = filepath.Join(t.TempDir(), "work")
	root := rootCommand()
	root.SetOut(new(strings.Builder))
	root.SetArgs([]string{"start", name, dir})
	return dir, root.ExecuteContext(t.Context())
}

func TestALabStartsFromARenamedZipWithoutWhatIsNotALearners(t *testing.T) {
	dir, err := startFrom(t, zipOf(t, "download (1).zip", "tiny/lab.toml", tinyLab, "tiny/starter/a.txt", "a", "tiny/solution/a.txt", "b", "tiny/starter/.GIT/config", "x"))
	if err != nil {
		t.Fatal(err)
	}
	folder, err := workspace.Open(dir, "")
	if err != nil || folder.Lab.Name != "tiny" || folder.HasSolution() {
		t.Fatalf("got %+v, %v", folder, err)
	}
	if _, err := os.Stat(filepath.Join(dir, ".GIT")); err == nil {
		t.Error("it wrote into git's folder")
	}
}

func TestAHandoutStaysWithinItsFolder(t *testing.T) {
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "private"), []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, pairs := range map[string][]string{
		"a name that climbs": {"lab.toml", tinyLab, "../escaped", "x"},
		"a linked starter":   {"lab.toml", tinyLab, "starter", "-> " + outside},
		"a linked guide":     {"lab.toml", tinyLab, "guide.md", "-> " + filepath.Join(outside, "private")},
		"a lab elsewhere":    {"course.toml", "format = 1\ntitle = 'C'\nlabs = [{lab = '../tiny'}]"},
		"a lab named .git":   {"course.toml", "format = 1\ntitle = 'C'\nlabs = [{lab = './.git'}]", ".git/lab.toml", tinyLab},
	} {
		dir, err := startFrom(t, zipOf(t, "tiny.zip", pairs...))
		if entries, _ := os.ReadDir(dir); err == nil || len(entries) > 0 {
			t.Errorf("%s: got %v, and the files %v", name, err, entries)
		}
	}
}

func TestACourseStartsFromGit(t *testing.T) {
	git, repository := need.Program(t, "git"), filepath.Join(t.TempDir(), "term")
	archive, err := zip.OpenReader(zipOf(t, "term.zip", "course.toml", "format = 1\ntitle = 'C'\nlabs = [{lab = './tiny'}]", "tiny/lab.toml", tinyLab, "tiny/starter/a.txt", "a"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if err := os.CopyFS(repository, archive); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.test commit -qm first", "tag week1", "update-server-info"} {
		if said, err := exec.Command(git, append([]string{"-C", repository}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	plainServer := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(repository))))
	defer plainServer.Close()
	t.Setenv("no_proxy", "*")
	for _, address := range []string{"file://" + repository, "file://" + repository + "#week1", plainServer.URL + "/term/.git"} {
		dir, err := startFrom(t, address)
		if data, _ := os.ReadFile(filepath.Join(dir, "tiny", "a.txt")); err != nil || string(data) != "a" {
			t.Errorf("%s: got %q, %v", address, data, err)
		}
	}
	if _, err := startFrom(t, "file://"+repository+"#no-such-branch"); err == nil || !strings.Contains(err.Error(), "git could not fetch") {
		t.Errorf("got %v", err)
	}
}
