package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/learn/workspace"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

func sitDownInSandbox(t *testing.T, step string) *learner {
	t.Helper()
	nodetest.Need(t, "sandbox")
	return sitDown(t, "sandbox", step)
}

func TestSaveNeverLowersAGradeUnasked(t *testing.T) {
	l := sitDownInSandbox(t, "typed")
	const working = "# Yours.\nssh web touch /tmp/done\n"
	l.run("answer why because")
	l.run("ssh web touch /tmp/done")
	l.run("save --yes", "typed passed")
	saveAgain := func() string {
		l.run("restart typed")
		l.run("ssh web true")
		l.send("save")
		return l.await("or none: ")
	}
	if shown := saveAgain(); !strings.Contains(shown, "holds now: ssh web touch /tmp/done") || !strings.Contains(shown, "the script works as it is") {
		t.Errorf("it showed %q", shown)
	}
	l.run("", "is as it was")
	l.has("steps/typed.sh", working)

	for _, reply := range []string{"", "ｙ"} {
		l.has("steps/typed.sh", working)
		saveAgain()
		l.send("1")
		if shown := l.await("[y/N]"); !strings.Contains(shown, "-ssh web touch /tmp/done +ssh web true") || !strings.Contains(shown, "from 3 to 2 points") {
			t.Errorf("it asked %q", shown)
		}
		l.run(reply)
	}
	l.has("steps/typed.sh", "# Yours.\nssh web true\n")
	l.hasKept(working)
}

func TestUnsavedCommandsAreKeptForEachStep(t *testing.T) {
	l := sitDownInSandbox(t, "typed")
	l.run("ssh web touch /tmp/done")
	l.run("restart make", "kept, but not saved yet")
	l.run("echo elsewhere")
	l.hangUp()
	l.live.Close()

	l = sitDownAt(t, l.folder, "sandbox", "typed")
	l.run("restart", "tried here before are kept")
	l.run("ls")
	l.run("save --yes", "ls (typed on other nodes)")
	l.has("steps/typed.sh", "# Yours.\nssh web touch /tmp/done\n")
}

func TestWhatStaysOnTheNodesIsToldAndCanBeKept(t *testing.T) {
	l := sitDownInSandbox(t, "typed")
	l.run(`f=notes.txt; g=new.txt; ssh web 'sleep 0.5; hostname' > "$f"; ssh web hostname > "$g"`, "notes.txt changed while a tool ran", "only on the nodes: new.txt")
	l.has("notes.txt", "first\n", "new.txt", absent)
	l.hasKept("web\n")
	l.run("echo more >> out.txt", "A command made out.txt")
	l.run("keep notes.txt new.txt out.txt", "Saved new.txt")
	l.has("notes.txt", "web\n", "new.txt", "web\n", "out.txt", "made\nmore\n")
	l.run("keep x.state", "is generated")
	l.run("keep /etc/passwd", "not a name within the folder")

	l.run("ansible-inventory -i web, --graph --output graph.txt", "Saved graph.txt")
	l.run("ansible-galaxy role init roles/mine", "Saved")
	l.run("echo '- ping:' > roles/mine/tasks/main.yml", "Saved roles/mine/tasks/main.yml")
	l.run("ssh web hostname >> log.txt", "only on the nodes: log.txt")
}

func TestARenameKeepsTheMode(t *testing.T) {
	l := sitDownInSandbox(t, "make")
	if err := os.Chmod(filepath.Join(l.folder.Dir, "other.txt"), 0o700); err != nil {
		t.Fatal(err)
	}
	l.send("mv other.txt renamed.txt")
	l.await("[y/N]")
	l.run("y")
	if info, err := os.Stat(filepath.Join(l.folder.Dir, "renamed.txt")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestTheLanguageReachesAnOpenShell(t *testing.T) {
	l := sitDownInSandbox(t, "layer")
	japanese, err := workspace.Open(l.folder.Dir, "ja")
	if err != nil {
		t.Fatal(err)
	}
	checker := &workspace.Checker{Folder: japanese, Grader: nodetest.Grader(t, "sandbox", japanese.Lab), Once: true}
	l.live.Translate(checker)
	l.run("echo x > a.txt", "steps/layer/a.txt を保存しました")
	l.run("restart layr", "もしかして「layer」ですか？")
	l.run("save", "1 点中 0 点")
}

func TestWhatIsTypedAsTheNodesAreReplacedReachesTheNewShell(t *testing.T) {
	l := sitDownInSandbox(t, "make")
	l.live.moved = func(*labs.Step) { l.send("echo at $LABCTL_STEP") }
	if err := l.live.Goto(t.Context(), "layer"); err != nil {
		t.Fatal(err)
	}
	l.await("at 2/3 layer")
}
