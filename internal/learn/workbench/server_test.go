package workbench

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"labctl/grader/report"
	"labctl/internal/base/message"
	"labctl/internal/learn/workspace"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

func TestTheCatalogueStartsLabsAndShowsProgress(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	s, name := serve(t), labs.BuiltinNames()[0]
	find := func(id string) card {
		all := decode[catalogue](t, s.call(200, "GET", "api/labs", "")).Labs
		if len(all) != len(labs.BuiltinNames())+1 {
			t.Fatalf("want each built-in lab and the garden once: %+v", all)
		}
		return all[slices.IndexFunc(all, func(c card) bool { return c.ID == id })]
	}
	if find(name).Started {
		t.Error("it is started already")
	}
	s.call(200, "POST", "api/labs/"+name, "")
	if !find(name).Started || s.read(name+"/"+workspace.GuideName) == "" {
		t.Error("it was not started")
	}
	s.call(200, "PUT", garden+"/answers/colour", `{"text":"a"}`)
	s.write("garden/steps/plant.sh", "true")
	s.listen().untilScore(1)
	if got := find("garden"); got.Score != 1 || got.MaxScore != 4 {
		t.Errorf("got %+v, want 1 of 4", got)
	}
}

func TestAStartedLabIsServedAlone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	alone, err := Listen(Options{Dir: s.path("garden/steps")})
	if err != nil {
		t.Fatal(err)
	}
	defer alone.listener.Close()
	if all, _ := alone.catalogue(nil); len(all.Labs) != 1 || !strings.HasSuffix(alone.URL(), "/#/garden") {
		t.Errorf("got %+v at %s", all, alone.URL())
	}
}

func TestListenSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := serve(t)
	for want, options := range map[string]Options{
		"labs is not a folder": {Dir: filepath.Join(t.TempDir(), "missing", "labs")},
		"go is not a folder":   {Dir: "server.go"},
		"another --port":       {Dir: s.path(""), Port: s.server.listener.Addr().(*net.TCPAddr).Port},
	} {
		if _, err := Listen(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEditMadeInTwoPlacesIsNotLost(t *testing.T) {
	t.Parallel()
	s, file := serve(t), garden+"/file?path=can.txt"
	opened := decode[fileView](t, s.call(200, "GET", file, ""))
	s.write("garden/can.txt", "theirs")
	s.call(409, "PUT", file, `{"text":"mine","version":"`+opened.Version+`"}`)
	s.call(409, "PUT", file, `{"text":"a new file","version":""}`)
	s.call(409, "DELETE", file, `{"version":"`+opened.Version+`"}`)
	s.call(409, "PATCH", garden+"/file?path=answers.txt", `{"to":"can.txt"}`)
	if got := s.read("garden/can.txt"); got != "theirs" {
		t.Fatalf("the file holds %q", got)
	}
	s.call(200, "PUT", file, `{"text":"mine","version":"`+versionOf([]byte("theirs"))+`"}`)
	s.call(200, "PATCH", file, `{"to":"shed/can.txt"}`)
	if s.read("garden/shed/can.txt") != "mine" || s.read("garden/can.txt") != "" {
		t.Error("it was not saved and moved")
	}
}

func TestTheEditorLeavesAloneWhatItWouldDamage(t *testing.T) {
	t.Parallel()
	s := serve(t)
	for text, want := range map[string]string{"\x82\xa0": "encoding", "\xff\xfea\x00": "encoding", strings.Repeat("a", largestFile+1): "large"} {
		s.write("garden/can.txt", text)
		if got := decode[fileView](t, s.call(200, "GET", garden+"/file?path=can.txt", "")); got.Unfit != want || got.Text != "" {
			t.Errorf("%.10q: got %q, want %q", text, got.Unfit, want)
		}
	}
}

func TestAnyEditorsSaveRegradesAsCheckDoes(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	s := serve(t)
	page := s.listen()
	page.untilScore(0)
	s.write("garden/steps/plant.sh", "echo tulip > bed.txt")
	page.untilScore(1)
	s.call(200, "PUT", garden+"/file?path=steps/water/can.txt", `{"text":"full"}`)
	page = s.listen()
	page.untilScore(2)

	folder, err := workspace.Open(s.path("garden"), "en")
	if err != nil {
		t.Fatal(err)
	}
	checker := workspace.Checker{Folder: folder, Grader: nodetest.Grader(t, "sandbox", folder.Lab), Once: true}
	got, want := page.view.Report.Result, report.Conceal(checker.Check(t.Context(), nil))
	got.Seconds = want.Seconds
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the page has\n%+v\nand check has\n%+v", got, want)
	}
	_ = checker.Close()

	s.call(200, "PUT", "api/language", `{"lang":"ja"}`)
	page.until("Japanese", func() bool {
		return page.view.Lab.Title == "庭" && page.view.Report.Result.Steps[0].Title == "植える"
	})
}

// screen is a page's end of a terminal.
type screen struct {
	*site
	conn  *websocket.Conn
	shown string
}

func (s *site) screen(node string) *screen {
	sc := &screen{site: s, conn: s.dial(garden + "/terminals/" + node)}
	_ = sc.conn.Write(s.Context(), websocket.MessageText, []byte(`{"rows":30,"cols":100}`))
	return sc
}

// expect types a line at the first prompt, if one is given, and reads until a text has been shown.
func (sc *screen) expect(line, want string) {
	sc.Helper()
	if line != "" {
		sc.expect("", "\x1b[?2004h")
		_ = sc.conn.Write(sc.Context(), websocket.MessageBinary, []byte(line+"\r"))
	}
	ctx, cancel := context.WithTimeout(sc.Context(), patience)
	defer cancel()
	for !strings.Contains(sc.shown, want) {
		_, data, err := sc.conn.Read(ctx)
		if err != nil {
			sc.Fatalf("waiting for %q: %v; it shows %q", want, err, sc.shown)
		}
		sc.shown += string(data)
		_ = sc.conn.Write(ctx, websocket.MessageText, []byte(`{"drawn":true}`))
	}
}

func TestTerminalsOutlastThePageAndEndWithTheServer(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		s := serveOn(t, runtime)
		s.call(200, "POST", garden+"/steps/plant/nodes", "")
		first := s.screen("control")
		first.expect("seed=rose; echo $seed-$(hostname) $(stty size)", "rose-control 30 100")
		s.screen("shed").expect("echo in-$(hostname)", "in-shed")
		_ = first.conn.CloseNow()

		second := s.screen("control")
		second.expect("", "rose-control")
		second.expect("echo $seed-again > note.txt; cat note.txt", "rose-again")
		s.call(200, "POST", garden+"/steps/plant/nodes", "")
		if got := s.read("garden/note.txt"); got != "rose-again\n" {
			t.Errorf("the folder's note.txt holds %q", got)
		}
		second.expect("exit", "Press Enter")
		second.shown = ""
		_ = second.conn.Write(t.Context(), websocket.MessageBinary, []byte("\r"))
		second.expect("echo [$seed]-new", "[]-new")

		live := s.server.benches["garden"].nodes.live
		s.stop()
		if err := live.Sync(t.Context()); err == nil {
			t.Error("the control node still answers")
		}
	})
}

func TestAFloodKeepsOnlyItsEnd(t *testing.T) {
	t.Parallel()
	flooded := newTerminal()
	for i := range 100_000 {
		fmt.Fprintf(flooded, "line %d\n", i)
	}
	output, offset, _ := flooded.since(0)
	if len(output) < scrollback || len(output) > 2*scrollback || !strings.HasSuffix(string(output), "line 99999\n") {
		t.Errorf("%d bytes are kept", len(output))
	}
	fmt.Fprint(flooded, "more")
	if output, _, _ = flooded.since(offset); string(output) != "more" {
		t.Errorf("got %q", output)
	}
}

func TestEveryTextOfThePageHasItsJapanese(t *testing.T) {
	t.Parallel()
	texts := message.Area("page", message.Japanese)
	scripts, _ := fs.Glob(page, "page/*.js")
	pictures, _ := fs.Glob(page, "page/*/*.js")
	for _, name := range append(scripts, pictures...) {
		source, _ := page.ReadFile(name)
		for _, match := range regexp.MustCompile(`\bt\(\s*"([^"]+)"`).FindAllStringSubmatch(string(source), -1) {
			if texts[match[1]] == "" {
				t.Errorf("%s: %q is not in the catalogue", name, match[1])
			}
		}
	}
}

func TestANewFolderIsMadeWithItsFirstLab(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := filepath.Join(t.TempDir(), "labs")
	server, err := Listen(Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer server.listener.Close()
	request := new(http.Request)
	request.SetPathValue("lab", "state-drift")
	if _, err := server.start(request); err != nil || server.started()["state-drift"] != filepath.Join(dir, "state-drift") {
		t.Errorf("started %v, with %v", server.started(), err)
	}
}
