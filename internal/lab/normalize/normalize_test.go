package normalize

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/labs"
)

const twoStepLab = `format = 1
title = "x"
[[steps]]
id = "one"
run = "ansible-playbook -i hosts.ini -i café.ini site.yml"
checks = [{ type = "exit" }]
[[steps]]
id = "two"
script = "steps/two.sh"
files = "steps/two"
`

func folder(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func describe(files labs.Files) string {
	var pairs []string
	for _, name := range files.Paths() {
		if !files[name].Dir {
			pairs = append(pairs, fmt.Sprintf("%s=%s", name, files[name].Data))
		}
	}
	return strings.Join(pairs, " ")
}

func TestSubmission(t *testing.T) {
	lab, err := labs.Load(folder(labs.FileName, twoStepLab, "starter/site.yml", "given\n", "starter/steps/two.sh", "", "starter/group_vars/web.yml", ""), "x", labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name       string
		saved      []string
		want, note string
	}{
		{"clean", []string{"site.yml", "a\n", "data", "\x00\r\n", "photo", "\xff\r\n"}, "data=\x00\r\n photo=\xff\r\n site.yml=a\n", ""},
		{"CRLF", []string{"run", "#!/bin/sh\r\n"}, "run=#!/bin/sh\n", "Windows line endings (CRLF): run."},
		{"BOM", []string{"hosts.ini", "\ufeff[a]\r\n"}, "hosts.ini=[a]\n", "(BOM): hosts.ini."},
		{"UTF-16", []string{"site.yml", "\xff\xfea\x00\r\x00\n\x00"}, "site.yml=a\n", "UTF-16"},
		{"CR", []string{"site.yml", "a\rb\r"}, "site.yml=a\nb\n", "(CR)"},
		{"Shift JIS answers", []string{"answers.txt", "a: \x83\x82\x81\x5b\x83\x68\r\n"}, "answers.txt=a: モード\n", ""},
		{"a step's script", []string{"steps/two.sh", "\ufeffa\r\n"}, "steps/two.sh=a\n", ""},
		{".yaml", []string{"site.yaml", "a"}, "site.yml=a", "site.yaml was read as site.yml"},
		{"beside the starter's", []string{"site.yaml", "a", "site.yml", "given\r\n"}, "site.yml=a", "site.yaml was read as"},
		{"both edited", []string{"site.yaml", "a", "site.yml", "b"}, "site.yaml=a site.yml=b", "The lab reads site.yml."},
		{"two others", []string{"site.yaml", "a", "Site.yml", "b"}, "Site.yml=b site.yaml=a", "reads neither"},
		{"a name that a script uses", []string{"site.yaml", "a", "x", "site.yaml"}, "site.yaml=a site.yml=a x=site.yaml", "was read as"},
		{"case and Notepad", []string{"Steps/Two.sh.txt", "a"}, "steps/two.sh=a", "Steps/Two.sh.txt was read as steps/two.sh"},
		{"an accent from macOS", []string{"cafe\u0301.ini", "a"}, "caf\u00e9.ini=a", "was read as"},
		{"named by a command", []string{"HOSTS.INI", "a"}, "hosts.ini=a", "was read as"},
		{"in a step's folder", []string{"steps/two/site.yaml", "a"}, "steps/two/site.yml=a", "was read as"},
		{"a group's name is the lesson", []string{"group_vars/Web.yml", "a"}, "group_vars/Web.yml=a", ""},
		{"wrapped", []string{"my work/lab/Site.yml", "a", "README", ""}, "site.yml=a", `from the folder "my work/lab"`},
		{"a copy inside", []string{"site.yml", "a", "b/site.yml", "b", "b/steps/two.sh", ""}, "b/site.yml=b b/steps/two.sh= site.yml=a", `"b" holds a copy`},
		{"this lab inside", []string{"lab/lab.toml", twoStepLab, "lab/key", "", "lab/solution/site.yml", "a", "x", ""}, "x=", ""},
		{"another lab inside", []string{"a/lab.toml", "", "a/solution/site.yml", "", "a/mistakes/m/x", "", "solution/x", ""}, "solution/x=", ""},
	} {
		files, err := lab.ReadSubmission(folder(c.saved...))
		before := files.Digest()
		normalized := Submission(lab, files)
		notes := strings.Join(normalized.Notes, "\n")
		if got := describe(normalized.Files); err != nil || got != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got %q with notes %q, %v; want %q with %q", c.name, got, notes, err, c.want, c.note)
		}
		if files.Digest() != before {
			t.Errorf("%s: the submission itself was changed", c.name)
		}
	}
	if got := Submission(lab, labs.Files{"work/Site.yaml": {}}).Saved("site.yml"); got != "work/Site.yaml" {
		t.Errorf("site.yml was saved as %q", got)
	}
}
