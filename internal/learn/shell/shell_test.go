package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/learn/lesson"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/internal/testing/nodetest"
)

func TestEditsFlowBothWays(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "make")
		l.run("echo second >> notes.txt; mkdir -p a/b; echo new > a/b/日本.txt", "Saved notes.txt")
		l.has("notes.txt", "first\nsecond\n", "a/b/日本.txt", "new\n")

		writeFiles(t, l.folder.Dir, "notes.txt", "from outside\r\n", "run.sh", "#!/bin/sh\necho ran\n")
		if err := os.Remove(filepath.Join(l.folder.Dir, "other.txt")); err != nil {
			t.Fatal(err)
		}
		l.run("cat -A notes.txt; ./run.sh; cat other.txt", "from outside$ ran", "No such file")
		l.has("notes.txt", "from outside\r\n")

		// Neither side waits for a prompt, as it could not with an editor open.
		l.send("echo early > early.txt; until test -e go.txt; do sleep 0.05; done")
		l.until("early.txt", func() bool { return l.file("early.txt") == "early\n" })
		writeFiles(t, l.folder.Dir, "go.txt", "")
		l.await(prompt)

		l.run("echo 2 > y.state; touch .notes.txt.swp; ssh web hostname > host.txt; cp y.state copy.txt; cat host.txt", "web")
		l.has("y.state", absent, ".notes.txt.swp", absent, "host.txt", "web\n", "copy.txt", "2\n")
	})
}

func TestEditsGoToTheStepsFolder(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "") // the first unfinished step is layer
		l.run("cat out.txt x.state", "made 1")
		l.has("out.txt", absent, "steps/layer/out.txt", absent, "x.state", absent)

		l.run("echo layered >> notes.txt; echo fix >> out.txt; echo 2 > x.state; echo 'why: so' > answers.txt")
		l.has("notes.txt", "first\n", "steps/layer/notes.txt", "first\nlayered\n", "steps/layer/out.txt", "made\nfix\n",
			"steps/layer/x.state", absent, "answers.txt", "why: so\n")

		l.send("mv other.txt renamed.txt")
		if shown := l.await("[y/N]"); !strings.Contains(shown, "other.txt was renamed to renamed.txt") {
			t.Errorf("asked %q", shown)
		}
		l.has("steps/layer/renamed.txt", absent, "steps/layer/other.txt.deleted", absent)
		l.run("y")
		l.has("other.txt", "other\n", "steps/layer/other.txt.deleted", "", "steps/layer/renamed.txt", "other\n")
		l.run("restart")
		l.run("cat other.txt renamed.txt", "No such file or directory other")
		l.run("echo back > other.txt")
		l.has("steps/layer/other.txt.deleted", absent, "steps/layer/other.txt", "back\n")

		l.send("rm notes.txt")
		l.await("[y/N]")
		l.run("", "Your folder is as it was")
		l.has("steps/layer/notes.txt", "first\nlayered\n", "steps/layer/notes.txt.deleted", absent)

		// At a step with no folder, an edit goes to where the file came from.
		l.run("next")
		l.run("echo more >> notes.txt")
		l.has("notes.txt", "first\n", "steps/layer/notes.txt", "first\nlayered\nmore\n")
	})
}

func TestNothingIsLost(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "typed")
		s := l.live.current()
		onNode := func(script string) {
			t.Helper()
			if _, err := s.control.Exec(t.Context(), wire.Command{Argv: []string{"bash", "-c", script}, Dir: wire.Workspace}, remote.Streams{}); err != nil {
				t.Fatal(err)
			}
		}
		s.mirror.mu.Lock() // so that both edits fall between two syncs
		onNode("echo inside > notes.txt")
		writeFiles(t, l.folder.Dir, "notes.txt", "outside\n")
		s.mirror.mu.Unlock()
		l.run("cat notes.txt", "outside", "at once")
		l.has("notes.txt", "outside\n")
		l.hasKept("inside\n")

		// An editor that has not seen the other side's version writes over it.
		l.run("echo stale inside > notes.txt")
		l.hasKept("outside\n")
		writeFiles(t, l.folder.Dir, "notes.txt", "stale outside\n")
		l.run("cat notes.txt", "stale outside")
		l.hasKept("stale inside\n")

		l.run("ssh web touch /tmp/done")
		l.send("rm other.txt; echo started$?; sleep 600")
		l.await("started0")
		l.hangUp()
		onNode("echo last words > last.txt")
		notices := message.Sentences(l.live.Close()...).String()
		l.has("last.txt", "last words\n", "other.txt", "other\n", "steps/typed.sh", "# Yours.\n")
		if !strings.Contains(notices, "other.txt was deleted in the shell") || !strings.Contains(notices, "`labctl save`") {
			t.Errorf("on leaving it said %q", notices)
		}
		if err := SaveTried(lesson.On(l, l.folder), nil, nil, l.grade); err != nil {
			t.Fatal(err)
		}
		l.has("steps/typed.sh", "# Yours.\ncat notes.txt\nssh web touch /tmp/done\n")
	})
}

func TestWhatComesBackIsBounded(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "make")
		outside := t.TempDir()
		l.run("mkdir shared")
		if err := os.Symlink(outside, filepath.Join(l.folder.Dir, "shared")); err != nil {
			t.Fatal(err)
		}
		l.run("echo x > shared/file", "is a link")
		l.run("ln -s /etc/passwd link; mkfifo pipe", "link stays on the nodes", "pipe stays on the nodes")
		l.run("mkdir .git .GIT .labctl; for d in .git .GIT .labctl; do echo x > $d/config; done")
		l.run("head -c 100000 /dev/zero > /tmp/big; mv /tmp/big big", "big stays on the nodes")
		l.run("head -c 40000 /dev/zero > one")
		l.run("head -c 40000 /dev/zero > /tmp/two; mv /tmp/two two", "a submission may have")
		if shown := l.run(`echo x > $'\e[31mred'`, `\x1b[31mred`); strings.Contains(shown, "\x1b[31m") {
			t.Errorf("a file's name reached the terminal as it is: %q", shown)
		}
		l.has("link", absent, ".git/config", absent, ".GIT/config", absent, ".labctl/config", absent, "big", absent, "two", absent)
		if entries, _ := os.ReadDir(outside); len(entries) > 0 {
			t.Errorf("wrote %v through a link", entries)
		}
		if _, err := l.folder.Submission(); err != nil {
			t.Error(err)
		}
	})
}

func TestAWholeLabInOneShell(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "make")
		l.run("labctl save", "make passed", "2/3 layer")
		if shown := l.run("hint", "Nudge."); strings.Contains(shown, "Push.") {
			t.Errorf("two hints at once: %q", shown)
		}
		l.run("save", "layer has 0 of 1 point")

		l.editor = func(path string) error {
			if path != filepath.Join(l.folder.Dir, "steps", "layer", "notes.txt") {
				t.Errorf("the editor got %s", path)
			}
			return os.WriteFile(path, []byte("layered\n"), 0o644)
		}
		l.run("edit notes.txt; cat notes.txt", "layered")
		l.editor = func(string) error { return nil }
		l.run("edit other.txt")
		l.has("steps/layer/other.txt", absent)

		// What is typed ahead reaches the next shell.
		l.send("save\recho ahead $LABCTL_STEP")
		l.await("ahead 3/3 typed")
		l.await(prompt)

		l.editor = func(path string) error { return os.WriteFile(path, []byte("2\n"), 0o600) }
		l.run("edit x.state", "not one of your files")
		l.run("shh web touch /tmp/done", "not found")
		l.run("ssh web touch /tmp/done")
		l.run("check", "not saved yet", "typed has 1 of 2 points")
		l.has("steps/typed.sh", "# Yours.\n", "x.state", absent)
		l.send("save")
		l.await("or none: ")
		l.send("")
		l.await("why (Enter skips): ")
		l.run("dunno", "is not right")
		l.send("save")
		l.await("why (Enter keeps dunno): ")
		l.run("because", "Quite so.", "Done: 3 of 3 steps")
		l.has("steps/typed.sh", "# Yours.\necho ahead $LABCTL_STEP\ncat > x.state <<'EOF'\n2\nEOF\nssh web touch /tmp/done\n")

		if result := l.live.currentChecker().Check(t.Context(), nil); result.Status != grader.Passed {
			t.Errorf("the folder grades as %+v", result)
		}
	})
}

func TestAnEnginesFilesStayOnTheNodes(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "layer")
		writeFiles(t, l.folder.Dir, "main.tf", "resource \"local_file\" \"a\" {\nfilename = \"notes.txt\"\ncontent = \"by tofu\"\n}\n",
			"apply.sh", "tofu init && tofu apply -auto-approve\n")
		l.run("bash apply.sh && cat notes.txt", "by tofu")
		l.run("tofu destroy -auto-approve", "1 destroyed")
		l.run("tofu fmt", "Saved steps/layer/main.tf")
		l.editor = func(path string) error { return os.WriteFile(path, []byte("a: 1\n"), 0o600) }
		l.run("edit other.txt; bash apply.sh", "1 added")
		l.has("notes.txt", "first\n", "steps/layer/notes.txt", absent, "steps/layer/terraform.tfstate", absent)

		l.run("echo pw > /tmp/pw; EDITOR=edit ansible-vault create secret.yml --vault-password-file /tmp/pw", "Saved steps/layer/secret.yml")
		l.run("restart")
		l.run("echo pw > /tmp/pw; ansible-vault view --vault-password-file /tmp/pw secret.yml | cat", "a: 1")
	})
}

func TestEveryCommandOfAPasteIsSaved(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		l := sitDown(t, runtime, "typed")
		l.run("bind 'set enable-bracketed-paste on'; false")
		l.send("\x1b[200~echo one\nno-such-command\necho x >> notes.txt\necho two\x1b[201~")
		l.await("Saved notes.txt")
		l.await(prompt)
		l.run("save --yes")
		l.has("steps/typed.sh", "# Yours.\necho one\necho two\n")
	})
}

func TestRestoreReachesTheNodeAndLeavesEarlierStepsAlone(t *testing.T) {
	l := sitDownInSandbox(t, "make")
	l.run("echo earlier >> notes.txt")
	l.send("rm other.txt")
	l.await("[y/N]")
	l.run("n")
	l.run("restore other.txt; cat other.txt", "other.txt. other")

	l.run("next")
	l.run("echo spoilt > notes.txt")
	l.send("rm other.txt")
	l.await("[y/N]")
	l.run("y")
	l.run("restore notes.txt other.txt; cat notes.txt other.txt", "first other")
	l.has("notes.txt", "first\nearlier\n", "steps/layer/notes.txt", "first\n", "steps/layer/other.txt.deleted", absent)
	l.hasKept("spoilt\n")
}

func TestAnEditIsKeptWhileTheFolderIsOverItsLimits(t *testing.T) {
	l := sitDownInSandbox(t, "make")
	l.run("echo template > .env.tmpl", "Saved .env.tmpl")
	writeFiles(t, l.folder.Dir, "video", strings.Repeat("x", 100_000))
	l.run("echo precious > notes.txt", "cannot be read", ".labctl/kept/notes.txt")
	l.hasKept("precious\n")
	if err := os.Remove(filepath.Join(l.folder.Dir, "video")); err != nil {
		t.Fatal(err)
	}
	l.run("true")
	l.has("notes.txt", "precious\n")
}

func TestNothingIsDeletedWithoutACopy(t *testing.T) {
	l := sitDownInSandbox(t, "make")
	writeFiles(t, l.folder.Dir, ".labctl/kept", "in the way")
	l.send("rm other.txt")
	l.await("[y/N]")
	l.run("y", "other.txt is still in your folder")
	l.has("other.txt", "other\n")
}
