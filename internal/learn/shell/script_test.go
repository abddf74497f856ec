package shell

import (
	"strings"
	"testing"

	"labctl/internal/protocol/wire"
)

func TestProposedScript(t *testing.T) {
	for _, c := range []struct {
		name  string
		tried []tried
		want  string
	}{
		{"yes is given for the learner", []tried{{Text: "tofu apply -var a=1"}, {Text: "terraform -chdir=x destroy | tail -1"}},
			"tofu apply -auto-approve -var a=1\nterraform -chdir=x destroy -auto-approve | tail -1"},
		{"no yes is needed", []tried{{Text: "tofu apply p.tfplan"}, {Text: "echo yes | tofu apply"}, {Text: "tofu apply  --auto-approve"}},
			"tofu apply p.tfplan\necho yes | tofu apply\ntofu apply  --auto-approve"},
		{"the answer was no", []tried{{Text: "tofu plan"}, {Text: "tofu destroy", Code: 1}}, "tofu plan"},
		{"slips", []tried{{Text: "tfou plan", Code: 127}, {Text: "tofu pln", Code: 1}, {Text: "tofu plan"}, {Text: "tofu plan -x", Code: interrupted}}, "tofu plan"},
		{"failures that are the point", []tried{{Text: "tofu plan -detailed-exitcode", Code: 2}, {Text: "ansible-playbook a.yml", Code: 2}, {Text: "ls"}},
			"tofu plan -detailed-exitcode\nansible-playbook a.yml\nls"},
		{"twice on purpose", []tried{{Text: "./run.sh"}, {Text: "./run.sh"}}, "./run.sh\n./run.sh"},
		{"again after an edit", []tried{{Text: "./run.sh"}, {Text: "hint", Fresh: true}, {Text: "./run.sh"}}, "./run.sh"},
		{"only for a terminal", []tried{{Text: "vi a"}, {Text: "clear; tofu plan | less -R"}, {Text: "ssh web"}, {Text: "tofu console"}, {Text: "labctl check"}}, "tofu plan | cat"},
		{"edits are not made twice", []tried{{Text: "echo x >> notes.txt && tofu plan; echo y > /tmp/y", Edited: []string{"notes.txt"}},
			{Text: "cat > b <<EOF\nx\nEOF", Edited: []string{"b"}}, {Text: "mkdir steps"}}, "tofu plan\necho y > /tmp/y"},
		{"a baseline is not made afresh", []tried{{Text: "ansible-inventory --graph > other.txt"}, {Text: "ansible-inventory --graph | diff other.txt -"}},
			"ansible-inventory --graph | diff other.txt -"},
		{"two runs are compared", []tried{{Text: "ansible-playbook a.yml > other.txt"}, {Text: "ansible-playbook a.yml | diff other.txt -"}},
			"ansible-playbook a.yml > other.txt\nansible-playbook a.yml | diff other.txt -"},
		{"never itself", []tried{{Text: "ls"}, {Text: "bash steps/typed.sh"}}, "ls"},
		{"folders", []tried{{Text: "cd 'a b'", After: "/workspace/a b"}, {Text: "ls", Dir: "/workspace/a b"}, {Text: "cd /tmp && pwd", After: "/tmp"}, {Text: "id", Dir: "/tmp"}},
			"cd 'a b'\nls\ncd /workspace\ncd /tmp && pwd\nid"},
		{"edits by hand", []tried{{Text: "vi a b", ByHand: []handEdit{{"a", "EOF\n$x\n"}, {"b", "no end"}}}}, "cat > a <<'EOF_'\nEOF\n$x\nEOF_\nprintf %s 'no end' > b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := startFolder(t)
			j := newJournal(folder, folder.Lab.Step("typed"))
			for _, line := range c.tried {
				if line.Dir == "" {
					line.Dir = wire.Workspace
				}
				j.add(line)
			}
			if got := strings.TrimSpace(string(compose(nil, chosen(newJournal(folder, j.step).propose())))); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestAWrittenScriptIsNotProposedAway(t *testing.T) {
	folder := startFolder(t)
	step := folder.Lab.Step("typed")
	during := newJournal(folder, step)
	writeFiles(t, folder.Dir, step.Script, "ssh web true\n")
	during.add(tried{Text: "tofu plan"})
	after := newJournal(folder, step)
	after.add(tried{Text: "tofu version"})
	for _, j := range []*journal{during, after} {
		if all := j.propose(); len(all) != 2 || len(chosen(all)) > 0 {
			t.Errorf("proposed %+v", all)
		}
	}
	kept, err := after.write(compose(nil, after.propose()))
	if l := (&learner{t: t, folder: folder}); err != nil || l.file(kept) != "ssh web true\n" {
		t.Errorf("the old script is not in %q: %v", kept, err)
	}
}

func TestTheLastAttemptThatDidSomethingIsProposed(t *testing.T) {
	folder := startFolder(t)
	for _, c := range []struct{ typed, want string }{{"tofu plan", "tofu plan"}, {"ls", "tofu plan"}, {"./run.sh", "./run.sh"}} {
		j := newJournal(folder, folder.Lab.Step("typed"))
		j.add(tried{Text: c.typed, Dir: wire.Workspace})
		if got := string(compose(nil, chosen(j.propose()))); got != c.want+"\n" {
			t.Errorf("after %s it proposes %q", c.typed, got)
		}
	}
}

func TestTheFirstReleasesJournalOpens(t *testing.T) {
	folder := startFolder(t)
	writeFiles(t, folder.Dir, ".labctl/tried.json", `{"format": 1, "step": "typed", "script": "00", "saved": 0, "history": ["tofu plan"],
		"tried": [{"text": "tofu plan", "dir": "/workspace", "after": "/workspace", "code": 0}]}`)
	newJournal(folder, folder.Lab.Step("make")).add(tried{Text: "ls"})
	if all := chosen(newJournal(folder, folder.Lab.Step("typed")).propose()); len(all) != 1 || all[0].text != "tofu plan" || len(readJournals(folder).History) != 2 {
		t.Errorf("proposed %+v", all)
	}
}

func TestPick(t *testing.T) {
	all := []candidate{{text: "a", chosen: true}, {text: "b"}, {text: "c", chosen: true}}
	for reply, want := range map[string]string{"": "ac", " Y": "ac", "none": "", "all": "abc", "3,1-2 3": "cabc", "３、１－２": "cab", "なし": "", "4": "error", "2-1": "error", "x": "error"} {
		picked, err := pick(all, reply)
		var got string
		for _, c := range picked {
			got += c.text
		}
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q picks %q, want %q", reply, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"sudo A=1 tofu apply -var", "labctl edit", "cat <<E | less\nx\nE", "a && b & c || d", "cp", "x() { vi; }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range parse(text) {
			if s.approved != "" && !strings.Contains(s.approved, "-auto-approve") {
				t.Errorf("approved as %q", s.approved)
			}
		}
	})
}
