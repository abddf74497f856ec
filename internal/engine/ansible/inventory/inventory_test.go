package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
)

// lay writes the files of an archive into a new working folder.
func lay(t testing.TB, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return dir
}

func load(t testing.TB, options Options, sources ...string) *Inventory {
	t.Helper()
	inv, err := Load(t.Context(), sources, options)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func matched(t testing.TB, inv *Inventory, pattern string) string {
	t.Helper()
	hosts, err := inv.Match(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(Names(hosts), " ")
}

func TestEverySettingKnowsItsPlaceFileAndLine(t *testing.T) {
	dir := lay(t, `
-- inv/1 --
[web]
w v=1
[web:vars]
v=2
-- inv/2.yml --
web:
  hosts:
    w:
      v: 3
-- inv/group_vars/all.yml --
v: 4
-- inv/group_vars/web/a.yml --
other: 0
v: 5
-- inv/host_vars/w --
v: 6
-- group_vars/all.yml --
v: 7
-- group_vars/web.yml --
v: 8
-- host_vars/w.json --
{"v": 9}
`)
	inv := load(t, Options{}, "inv")
	describe := func(playbookDir string) (lines []string) {
		layers, err := inv.Layers(inv.Host("w"), playbookDir)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range Settings(layers, "v") {
			lines = append(lines, fmt.Sprintf("%s %s %s %s", s.Place, s.Scope, filepath.ToSlash(strings.TrimPrefix(s.At.String(), dir)), s.Value))
		}
		return lines
	}
	want := []string{
		"inline-group-vars web /inv/1:4 2",
		"group-vars-all all /inv/group_vars/all.yml:1 4",
		"playbook-group-vars-all all /group_vars/all.yml:1 7",
		"group-vars web /inv/group_vars/web/a.yml:2 5",
		"playbook-group-vars web /group_vars/web.yml:1 8",
		"inline-host-vars w /inv/1:2 1",
		"inline-host-vars w /inv/2.yml:4 3",
		"host-vars w /inv/host_vars/w:1 6",
		"playbook-host-vars w /host_vars/w.json:1 9",
	}
	if got := describe("."); !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
	// A playbook beside the inventory does not make each file count twice.
	want = slices.DeleteFunc(want, func(line string) bool { return strings.HasPrefix(line, "playbook-") })
	if got := describe("inv"); !slices.Equal(got, want) {
		t.Errorf("beside the inventory, got:\n%s", strings.Join(got, "\n"))
	}
}

func TestEveryFileIsAccountedFor(t *testing.T) {
	dir := lay(t, `
-- inv/bad --
[ok]
web1 oops
-- inv/hosts --
[web]
web1
-- inv/more.ini --
db1
-- inv/sub/group_vars/web.yml --
-- inv/group_vars/web.yml --
-- inv/group_vars/web.yaml --
-- inv/group_vars/wbe.yml --
-- inv/host_vars/web1.txt --
`)
	if err := os.Symlink(".", filepath.Join("inv", "loop")); err != nil {
		t.Fatal(err)
	}
	old, _ := version.Parse("2.17")
	got := map[string]string{}
	for _, file := range load(t, Options{Config: config.Default(old)}, "inv").Event("").Files {
		got[filepath.ToSlash(strings.TrimPrefix(file.Path, dir))] = fmt.Sprint(file.Read, " ", file.Line, " ", file.Reason)
	}
	for path, want := range map[string]string{
		"/inv/bad":                 "false 2 Expected key=value",
		"/inv/hosts":               "true 0 INI",
		"/inv/loop":                "false 0 it links to a folder",
		"/inv/more.ini":            "false 0 in a folder, names that end in .ini",
		"/inv/sub/group_vars":      "false 0 only the group_vars at the top",
		"/inv/group_vars/web.yml":  "true 0 variables of the group web",
		"/inv/group_vars/web.yaml": "false 0 web.yml comes first",
		"/inv/group_vars/wbe.yml":  "false 0 the inventory has no group wbe (it has web)",
		"/inv/host_vars/web1.txt":  "false 0 a file of variables must end in",
	} {
		if !strings.HasPrefix(got[path], want) {
			t.Errorf("%s: got %q, want %q", path, got[path], want)
		}
	}
}

func TestWarningsNameTheLineAndTheCure(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"hosts", "[web]\nweb1 port = 80\n", "hosts:2\n"},
		{"hosts", "[web]\nw\n[wbe:vars]\na=1\n", `Did you mean "web"?`},
		{"hosts", "[all:vars]\nstage=prod # live\n", "part of the value of stage"},
		{"hosts", "[web:var]\n", `Did you mean "vars"?`},
		{"hosts", "web:\n  hosts:\n    - web1\n", "no dash"},
		{"hosts.yml", "web:\n  host:\n    web1:\n", `Did you mean "hosts"?`},
		{"hosts.ini", "web:\n  hosts:\n", "looks like YAML"},
		{"hosts.ini", "\ufeff[web]\nweb1\n", "byte order mark"},
		{"hosts.ini", "\xff\xfe[\x00", "UTF-16"},
		{"cloud.sh", "#!/bin/sh\r\necho hi\r\n", "Windows line endings"},
		{"cloud.sh", "#!/bin/sh\necho hi\n", "chmod +x"},
	} {
		lay(t, "-- "+c.name+" --\n"+c.text)
		var warnings strings.Builder
		load(t, Options{Report: diag.NewReporter(&warnings, nil)}, c.name)
		if !strings.Contains(warnings.String(), c.want) {
			t.Errorf("%q: no %q in:\n%s", c.text, c.want, warnings.String())
		}
	}
}

func TestWhatIsNotSupportedIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"aws_ec2.yml": "plugin: amazon.aws.aws_ec2", "huge": "h[0:99999999999]", "product": "h[0:999][0:999]",
	} {
		lay(t, "-- "+name+" --\n"+text)
		if _, err := Load(t.Context(), []string{name}, Options{}); !diag.IsUnsupported(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAddedHostsAndGroupsSurviveARefresh(t *testing.T) {
	lay(t, "-- hosts --\nloose\n")
	inv := load(t, Options{}, "hosts")
	generation := inv.Generation()
	for _, want := range []bool{true, false} {
		added, errAdd := inv.AddHost("new:2222", []string{"web"}, jinja.DictOf("a", 1), event.Position{File: "site.yml", Line: 3})
		grouped, errGroup := inv.GroupBy(inv.Host("loose"), "debian", []string{"linux"})
		if added != want || grouped != want || errAdd != nil || errGroup != nil {
			t.Fatalf("changed: %v and %v, want %v; errors: %v, %v", added, grouped, want, errAdd, errGroup)
		}
	}
	if err := os.WriteFile("hosts", []byte("loose\nlater\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := inv.Refresh(t.Context()); err != nil || inv.Generation() == generation {
		t.Fatalf("error %v, generation %d", err, inv.Generation())
	}
	for pattern, want := range map[string]string{"web": "new", "linux": "loose", "ungrouped": "later"} {
		if got := matched(t, inv, pattern); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
	layers, _ := inv.Layers(inv.Host("new"), "")
	if got := jinja.Repr(Flatten(layers, false)); got != "{'a': 1, 'ansible_ssh_port': 2222}" || layers[0].Pos("a").Line != 3 {
		t.Errorf("got %s at %v", got, layers[0].Pos("a"))
	}
}
