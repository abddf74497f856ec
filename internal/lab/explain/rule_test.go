package explain

import (
	"strings"
	"testing"

	"labctl/internal/protocol/event"
)

func TestRule(t *testing.T) {
	inv := &event.Inventory{Groups: []event.Group{
		{Name: "all"}, {Name: "app", Depth: 1, Priority: 1}, {Name: "web", Depth: 1, Priority: 1},
		{Name: "vip", Depth: 1, Priority: 9}, {Name: "canary", Depth: 2, Priority: 1},
	}}
	setting := func(text string) event.Setting {
		fields := strings.Fields(text)
		return event.Setting{Place: fields[0], Scope: fields[1], At: event.Position{File: fields[2]}}
	}
	for _, c := range []struct{ winner, loser, want string }{
		{"vars-files - a", "play-vars - b", "number 14 (vars_files) beats number 12 (play vars). It does not matter"},
		{"group-vars-all all a", "inline-group-vars web b", "Any group_vars file, even all"},
		{"inline-group-vars web a", "inline-group-vars all b", "Every other group beats all."},
		{"inline-group-vars web a", "inline-group-vars app b", "web comes after app"},
		{"group-vars vip i/group_vars/vip", "group-vars web i/group_vars/web", "vip has 9, web has 1"},
		{"group-vars canary i/group_vars/canary", "group-vars vip i/group_vars/vip", "canary is at depth 2, vip at depth 1"},
		{"group-vars app b/group_vars/app", "group-vars canary a/group_vars/canary", "those of the later source win"},
		{"group-vars web i/group_vars/web/2", "group-vars web i/group_vars/web/1", "the file that is read later wins"},
		{"set-fact - a", "set-fact - a", "the one that is set later wins"},
		{"extra-vars - a", "extra-vars - b", "the last one wins"},
		{"role-vars r a", "block-vars - b", "applies role vars after block vars"},
	} {
		if got := Rule(setting(c.winner), setting(c.loser), inv).String(); !strings.Contains(got, c.want) {
			t.Errorf("%s over %s: got %q, want %q", c.winner, c.loser, got, c.want)
		}
	}
}

func TestWhatALearnerWroteCannotSteerTheTerminal(t *testing.T) {
	const hostile = "x\x1b[2J\n"
	settings := []event.Setting{{Place: "group-vars", Scope: hostile, At: event.Position{File: hostile}, Value: []byte(hostile)}}
	run := Run{Run: event.Run{Tool: "ansible", Args: []string{hostile}, Events: []event.Event{
		{Inventory: &event.Inventory{Sources: []string{hostile}, Files: []event.InventoryFile{{Path: hostile, Reason: hostile}}}},
		{Variable: &event.Variable{Name: "v", Host: hostile, Task: hostile, Settings: append(settings, settings...), Value: []byte(hostile)}},
	}}}
	for _, question := range []Question{{}, {Variable: "v"}} {
		var out strings.Builder
		if err := (Printer{Out: &out}).Answer(question, []Run{run}); err != nil || strings.Contains(out.String(), "\x1b[2J") || !strings.Contains(out.String(), "[2J") {
			t.Errorf("%v: %q", err, out.String())
		}
	}
}
