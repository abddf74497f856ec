package workbench

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"labctl/internal/learn/workspace"
)

func TestFoldersAndTheirErrors(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.call(200, "POST", garden+"/folder?path=shed/tools", "")
	s.write("garden/shed/tools/spade", "dig")
	if err := os.Chmod(s.path("garden/shed/tools/spade"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		status                   int
		method, path, body, want string
	}{
		{409, "POST", "/folder?path=shed", "", "shed exists already"},
		{400, "POST", "/folder?path=can.txt/lid", "", "can.txt is a file"},
		{400, "PUT", "/file?path=can.txt/lid", "{}", "can.txt is a file"},
		{409, "PUT", "/file?path=shed", "{}", "shed exists already"},
		{400, "PUT", "/file?path=" + strings.Repeat("x", 300), "{}", "too long"},
		{400, "PATCH", "/file?path=shed", `{"to":"shed/tools/shed"}`, "into itself"},
		{400, "PATCH", "/file?path=gone", `{"to":"back"}`, "gone is not there"},
		{403, "DELETE", "/folder?path=.labctl", "", "not one of the lab's files"},
		{403, "DELETE", "/folder?path=.", "", "not a name within the folder"},
		{403, "POST", "/folder?path=../out", "", "not a name within the folder"},
	} {
		if got := s.call(c.status, c.method, garden+c.path, c.body); !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %q, want %q", c.method, c.path, got, c.want)
		}
	}
	s.call(200, "PATCH", garden+"/file?path=shed", `{"to":"barn"}`)
	s.call(200, "PATCH", garden+"/file?path=barn/tools/spade", `{"to":"barn/spade"}`)
	if info, err := os.Stat(s.path("garden/barn/spade")); err != nil || info.Mode().Perm() != 0o700 {
		t.Fatalf("got %v, %v", info, err)
	}
	s.call(200, "DELETE", garden+"/folder?path=barn", "")
	s.call(200, "DELETE", garden+"/file?path=can.txt", `{"version":"`+versionOf([]byte("empty\n"))+`"}`)
	for _, version := range decode[[]versionView](t, s.call(200, "GET", garden+"/versions", "")) {
		if version.Starter || version.Path != "can.txt" {
			s.call(200, "POST", garden+"/version?id="+url.QueryEscape(version.ID), "")
		}
	}
	if s.read("garden/barn/spade") != "dig" || s.read("garden/can.txt") != "empty\n" {
		t.Error("they were not restored")
	}
	s.call(404, "GET", garden+"/version?id=kept/../folder.json", "")
}

func TestTwoRequestsForOneHintSpendOne(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.call(200, "POST", garden+"/steps/plant/hint?shown=0", "")
	s.call(200, "POST", garden+"/steps/plant/hint?shown=0", "")
	folder := s.server.benches["garden"].folder.Load()
	if hints := folder.Hints(&folder.Lab.Steps[0]); len(hints) != 1 {
		t.Errorf("got %q", hints)
	}
}

func TestTheLanguageFollowsTheBrowserUntilOneIsChosen(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := gardenIn(t)
	shows := func(s *site, browser, want string) {
		t.Helper()
		if _, page := s.send("GET", s.base, "", "Accept-Language", browser); !strings.Contains(page, `lang="`+want+`"`) {
			t.Errorf("a browser that asks for %s is not given %s", browser, want)
		}
	}
	first := serveWith(t, Options{Dir: dir})
	shows(first, "fr, ja-JP;q=0.8, en;q=0.5", "ja")
	first.stop()

	second := serveWith(t, Options{Dir: dir})
	shows(second, "en-GB", "en")
	second.call(200, "PUT", "api/language", `{"lang":"ja"}`)
	second.stop()

	shows(serveWith(t, Options{Dir: dir}), "en-GB", "ja")
	if folder, err := workspace.Open(second.path("garden"), ""); err != nil || folder.Lang != "ja" || !strings.Contains(second.read("garden/GUIDE.md"), "庭") {
		t.Errorf("the command line would not be in Japanese: %v", err)
	}
}
