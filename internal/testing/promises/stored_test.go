package promises

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"labctl/internal/testing/nodetest"
)

// returningUser has a copy of all that was stored with the release.
func returningUser(t *testing.T) user {
	t.Parallel()
	u := newUser(t)
	must(t, os.CopyFS(u.dir, os.DirFS(release)))
	// The release's init left these empty folders, which git cannot store.
	for _, provider := range []string{"local/2.9.0", "random/3.9.0"} {
		must(t, os.MkdirAll(filepath.Join(u.dir, "tofu/.terraform/providers/registry.opentofu.org/hashicorp", provider), 0o755))
	}
	for _, marker := range []string{"started/.labctl/folder.json", "unsaved/.labctl/folder.json"} {
		moved := strings.Replace(u.read(marker), `"/tmp/course/greeting"`, strconv.Quote(filepath.Join(u.dir, "greeting")), 1)
		must(t, os.WriteFile(filepath.Join(u.dir, marker), []byte(moved), 0o644))
	}
	return u
}

// holds fails for each value of the JSON text stored that is missing from today, or differs there.
func holds(t *testing.T, today, stored string) {
	t.Helper()
	have := leaves(t, today)
	for path, want := range leaves(t, stored) {
		if got, found := have[path]; !found || got != want {
			t.Errorf("%s is %v, and was %v", path, got, want)
		}
	}
}

// leaves gives each number, string, boolean and null in a stream of JSON values, by its path.
func leaves(t *testing.T, text string) map[string]any {
	found := map[string]any{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				walk(path+"."+key, member)
			}
		case []any:
			for i, element := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			found[path] = value
		}
	}
	for i, stream := 0, json.NewDecoder(strings.NewReader(text)); stream.More(); i++ {
		var value any
		must(t, stream.Decode(&value))
		walk(strconv.Itoa(i), value)
	}
	if len(found) == 0 {
		t.Fatalf("no JSON in %q", text)
	}
	return found
}

func TestResultsOpenWhole(t *testing.T) {
	u := returningUser(t)
	holds(t, u.run(1, "labctl", "report", "results.json", "--format", "json"), u.read("results.json"))
}

func TestALabGivesTheSameMarks(t *testing.T) {
	nodetest.Need(t, "sandbox")
	u := returningUser(t)
	today := leaves(t, u.run(1, "labctl", "grade", "./web-config", "class/s1024", "class/s2048", "--format", "json"))
	for path, want := range leaves(t, u.read("results.json")) {
		switch filepath.Ext(path) {
		case ".id", ".type", ".status", ".score", ".max_score", ".learner", ".lab_digest", ".submission_digest":
			if today[path] != want {
				t.Errorf("%s is %v, and was %v", path, today[path], want)
			}
		}
	}
}

func TestALearnerDrawsTheSameValues(t *testing.T) {
	u := returningUser(t)
	u.run(0, "labctl", "start", "--learner", "s1024", "./greeting", "again")
	if got, want := u.read("again/mine.txt"), u.read("started/mine.txt"); got != want {
		t.Errorf("the values are %q, and were %q", got, want)
	}
}

func TestAStartedFolderKeepsItsWork(t *testing.T) {
	nodetest.Need(t, "sandbox")
	u := returningUser(t)
	progress := u.read("started/.labctl/progress.json")
	contains(t, u.run(0, "labctl", "hint", "started", "--step", "apply"), "local_file takes filename", "Run tofu init")
	u.run(0, "labctl", "check", "started")
	holds(t, u.read("started/.labctl/progress.json"), progress)

	u.run(1, "labctl", "check", "unsaved")
	u.run(0, "labctl", "save", "unsaved", "--yes")
	contains(t, u.read("unsaved/steps/apply.sh"), "tofu init\ntofu apply -auto-approve\n")
	u.run(0, "labctl", "check", "unsaved")
}

func TestAStateOpensWhole(t *testing.T) {
	u := returningUser(t)
	u.dir = filepath.Join(u.dir, "tofu")
	holds(t, u.run(0, "tofu", "state", "pull"), u.read("terraform.tfstate"))
	holds(t, u.run(0, "tofu", "output", "-json"), u.read("../outputs.json"))
	contains(t, u.run(0, "tofu", "plan", "-detailed-exitcode"), "No changes.")
}

func TestASavedPlanApplies(t *testing.T) {
	u := returningUser(t)
	u.dir = filepath.Join(u.dir, "tofu")
	contains(t, u.run(0, "tofu", "show", "second.tfplan"), "Plan: 2 to add, 1 to change, 3 to destroy.", "(sensitive value)")
	want := strings.Replace(u.read("a.txt"), "first", "second", 1)
	contains(t, u.run(0, "tofu", "apply", "second.tfplan"), "2 added, 1 changed, 3 destroyed")
	if got := u.read("a.txt"); got != want {
		t.Errorf("a.txt is %q, want %q", got, want)
	}
	holds(t, u.run(0, "tofu", "output", "-json"), u.read("../outputs.json"))
	u.run(0, "tofu", "plan", "-detailed-exitcode", "-var", "text=second")
}
