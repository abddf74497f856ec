package batch

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/internal/class/roster"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// files maps paths to their content.
type files map[string]string

func (f files) under(dir string) files {
	moved := files{}
	for name, text := range f {
		moved[dir+"/"+name] = text
	}
	return moved
}

func (f files) with(more files) files {
	both := maps.Clone(f)
	maps.Copy(both, more)
	return both
}

func (f files) zip() string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(must(w.Create(name)).Write([]byte(f[name])))
	}
	must(0, w.Close())
	return out.String()
}

func (f files) save(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range f {
		path := filepath.Join(dir, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
	}
	return dir
}

const webLabFile = `format = 1
title = "Web"
parameters = { word = { token = 8 } }
steps = [{ id = "say", script = "say.sh", checks = [{ type = "output", contains = "@@word@@" }] }]
`

func webFolder() fstest.MapFS {
	return fstest.MapFS{
		"lab.toml": {Data: []byte(webLabFile)}, "guide.md": {Data: []byte("## say\n\nPrint @@word@@.\n")},
		"starter/say.sh": {Data: []byte("# here\n")}, "starter/vars.yml": {Data: []byte("a: 1\n")}, "solution/say.sh": {Data: []byte("echo @@word@@\n")},
	}
}

func webLab() *labs.Lab { return must(labs.Load(webFolder(), "web", labs.Options{})) }

// unmarked is a started folder as `zip -r work.zip *` packs it.
func unmarked(id, script string) files {
	return files{workspace.GuideName: "Print " + webLab().ValuesFor(id)["word"] + ".\n", "say.sh": script, "vars.yml": "a: 1\n"}
}

func started(id, script string) files {
	return unmarked(id, script).with(files{workspace.MarkerPath: fmt.Sprintf(`{"format":1,"lab":"web","learner":%q}`, id)})
}

const canvasRoster = "Student,ID,SIS Login ID\nAda Okafor,11,ada\nBob Lee,12,bob\n"

// findings says, for each hand-in under class/, whose it is and what would be graded.
func findings(t *testing.T, handedIn files, rosterText string, options Options) string {
	dir := handedIn.under("class").with(files{"roster.csv": rosterText}).save(t)
	identity := Identity{Assignments: []string{"web"}}
	if rosterText != "" {
		identity.Roster = must(roster.Read(filepath.Join(dir, "roster.csv")))
	}
	class := Gather(must(filepath.Glob(dir+"/class/*")), identity)
	defer class.Close()
	reader := must(newLabReader(webLab(), class, options))
	reader.Unavailable = errors.New("no nodes are needed")
	var lines []string
	for _, path := range class.Paths() {
		p, err := reader.prepare(path)
		words := []string{p.facts.Owner + ":", strings.TrimSpace(string(p.Files["say.sh"].Data))}
		if err != nil {
			p.facts = reader.ungraded(p, err).HandIn
		}
		for _, fact := range []struct {
			holds bool
			word  string
		}{
			{p.facts.Withheld != "", string(p.facts.Withheld)}, {p.facts.Late, "late"}, {p.Learner != p.facts.Owner, "as " + p.Learner},
			{string(p.Files["vars.yml"].Data) == "a: 2\n", "+vars"}, {p.facts.LeftOut != nil, fmt.Sprint("less ", len(p.facts.LeftOut))},
			{p.facts.ValuesOf != nil, fmt.Sprint("values of ", p.facts.ValuesOf)},
		} {
			if fact.holds {
				words = append(words, fact.word)
			}
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "; ")
}

func TestTheWorkIsFound(t *testing.T) {
	t.Parallel()
	work, other, starter := started("ada", "new"), started("ada", "old"), started("ada", "# here\n")
	for name, c := range map[string]struct {
		in   files
		want string
	}{
		"a zip beside a report":           {files{"lab.zip": work.zip(), "report.pdf": "%PDF"}, "new"},
		"a zip in a zip":                  {files{"all.zip": files{"x/lab.zip": work.under("web").zip(), "a.pdf": ""}.zip()}, "new"},
		"beside an untouched starter":     {starter.under("a").with(work.under("b")), "new"},
		"in a zip within the starter":     {starter.with(files{"done.zip": work.zip()}), "new"},
		"beside Python environments":      {work.under("w").with(files{".venv/say.sh": "x", "env/pyvenv.cfg": "", "env/say.sh": "x"}), "new"},
		"twice the same":                  {work.with(files{"copy.zip": work.zip()}), "new"},
		"a backup of one file":            {work.with(files{"backup/say.sh": "old"}), "new"},
		"two versions":                    {work.under("v2").with(other.under("v1")), "ambiguous"},
		"a zip that differs from the top": {other.with(files{"lab.zip": work.zip()}), "old ambiguous"},
		"only a report":                   {files{"report.pdf": "%PDF"}, "no-work"},
		"a starter and a RAR":             {starter.with(files{"work.rar": "Rar!"}), "no-work"},
		"nothing":                         {files{".DS_Store": ""}, "refused"},
	} {
		if got := findings(t, c.in.under("ada"), "", Options{}); got != "ada: "+c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	work, old, bobs := started("ada", "new").zip(), started("ada", "old").zip(), started("bob", "bobs").zip()
	const worksheet = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 1,Sam Lee,ada@example.org,,20\nParticipant 2,Sam Lee,bob@example.org,,20\n"
	for name, c := range map[string]struct {
		in           files
		roster, want string
	}{
		"attachments":      {files{"okaforada_11_1_lab.zip": work, "okaforada_11_2_a.pdf": "", "okaforada_11_text.html": ""}, canvasRoster, "ada: new less 2"},
		"only text":        {files{"leebob_12_text.html": "", "van_ada_11_1_lab.zip": work}, canvasRoster, "bob: no-work; ada: new"},
		"a second attempt": {files{"okaforada_11_9_lab.zip": old, "okaforada_LATE_11_10_lab-1.zip": work}, canvasRoster, "ada: new late less 1"},
		"renamed attempt":  {files{"okaforada_11_9_b.zip": old, "okaforada_11_10_a.zip": work}, canvasRoster, "ada: new less 1"},
		"single files":     {files{"okaforada_11_1_say.sh": "old", "okaforada_11_2_vars.yml": "a: 2\n", "okaforada_11_3_say-1.sh": "new"}, canvasRoster, "ada: new +vars less 1"},
		"a corrected file": {files{"okaforada_11_1_lab.zip": old, "okaforada_11_2_say.sh": "new"}, canvasRoster, "ada: new"},
		"two parts":        {files{"okaforada_11_1_a.zip": work, "okaforada_11_2_b.zip": files{"vars.yml": "a: 2\n"}.zip()}, canvasRoster, "ada: new +vars"},
		"a stranger":       {files{"okaforada_11_1_lab.zip": work, "who_99_2_lab.zip": bobs}, canvasRoster, "ada: new; who_99: bobs other-id"},
		"no roster":        {files{"okaforada_11_1_say.sh": "new"}, "", "okaforada_11: new unknown-id"},
		"namesakes in Moodle": {files{
			"Sam Lee_1_assignsubmission_file/lab.zip": work, "Sam Lee_1_assignsubmission_onlinetext/onlinetext.html": "", "Sam Lee_2_assignsubmission_file_lab.zip": bobs,
		}, worksheet, "ada: new less 1; bob: bobs"},
	} {
		for form, in := range map[string]files{"unpacked": c.in, "zipped": {"submissions.zip": c.in.zip()}} {
			if got := findings(t, in, c.roster, Options{}); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", name, form, got, c.want)
			}
		}
	}
}

func TestIDs(t *testing.T) {
	t.Parallel()
	clones := started("ada", "a").under("week-3-ada").with(started("bob", "b").under("week-3-bob"))
	bobsWord := "echo " + webLab().ValuesFor("bob")["word"]
	for name, c := range map[string]struct {
		in      files
		roster  string
		options Options
		want    string
	}{
		"a clone of the lab":   {in: started("ada", "a").under("web-ada"), want: "ada: a"},
		"clones":               {in: clones, want: "week-3-ada: a as ada; week-3-bob: b as bob"},
		"Classroom's roster":   {in: clones, roster: "identifier,github_username,name\ns1,ada,\ns2,bob,\n", want: "ada: a; bob: b"},
		"another id":           {in: files{"ada.zip": started("root", "a").zip()}, want: "ada: a other-id"},
		"told by its values":   {in: files{"ada.zip": unmarked("root", "a").zip()}, want: "ada: a other-id"},
		"the started id":       {in: started("root", "a").under("ada"), options: Options{UseStartedID: Learners{"ada"}}, want: "ada: a as root"},
		"the own id":           {in: started("root", "a").under("ada"), options: Options{UseOwnID: Learners{"all"}}, want: "ada: a"},
		"another of their own": {in: started("11", "a").under("ada"), roster: canvasRoster, want: "ada: a as 11"},
		"a classmate's value":  {in: started("ada", bobsWord).under("ada").with(started("bob", "b").under("bob")), want: "ada: " + bobsWord + " values of [bob]; bob: b"},
	} {
		if got := findings(t, c.in, c.roster, c.options); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALabInACourse(t *testing.T) {
	t.Parallel()
	folder := fstest.MapFS{"course.toml": {Data: []byte("format = 1\ntitle = \"T\"\nlabs = [{ lab = \"./web\", assignment = \"Week 1\" }, { assignment = \"Week 10\", lab = \"./db\" }]\n")}}
	for name, file := range webFolder() {
		folder["web/"+name], folder["db/"+name] = file, file
	}
	options := Options{Course: must(labs.LoadCourse(folder, "term", labs.Options{}))}
	web, db := unmarked("ada", "web").under("web"), unmarked("ada", "db").under("db")
	weekly := files{}
	for week := 1; week <= 14; week++ {
		upload := unmarked("ada", fmt.Sprint("web ", week)).under("web").zip()
		weekly[fmt.Sprintf("submissions (%d).zip", week)] = files{fmt.Sprintf("a_11_%d_term.zip", week): upload}.zip()
	}
	for name, c := range map[string]struct {
		in   files
		want string
	}{
		"both":              {web.with(db).under("ada"), "web"},
		"only the other":    {db.under("ada"), "not-handed-in"},
		"renamed":           {unmarked("ada", "web").under("ada/01 Web (1)").with(db.under("ada")), "web"},
		"by its marker":     {started("ada", "web").under("ada/mine"), "web"},
		"a zip for each":    {files{"ada/web.zip": unmarked("ada", "web").zip(), "ada/db.zip": db.zip()}, "web"},
		"late":              {files{"a_LATE_11_2_term.zip": web.zip()}, "web late"},
		"again, a week on":  {files{"a_11_1_term.zip": web.zip(), "a_LATE_11_2_term-1.zip": web.with(db).zip()}, "web"},
		"a folder of notes": {files{"ada/web/notes.pdf": ""}, "no-work"},

		"in a course that is named like the lab": {files{"ada/web-basics.zip": db.with(files{"scratch/say.sh": "x"}).zip()}, "not-handed-in less 1"},
		"in a folder that is named for no lab":   {unmarked("ada", "web").under("ada/mine"), "not-handed-in less 1"},
		"in a download that is named for no lab": {files{"submissions.zip": files{"a_11_1_say.sh": "web"}.zip()}, "not-handed-in less 1"},
		"in its assignment's download": {files{
			"OPS-Week 1-77.zip": files{"a_11_1_say.sh": "web"}.zip(), "OPS-Week 10-78.zip": files{"a_11_2_say.sh": "db"}.zip(),
		}, "web"},
		"changed for another assignment": {files{
			"Week 1.zip":  files{"a_11_1_term.zip": web.zip()}.zip(),
			"Week 10.zip": files{"a_11_2_term.zip": unmarked("ada", "after the deadline").under("web").with(db).zip()}.zip(),
		}, "web"},
		"begun anew in a later week's zip": {files{
			"submissions.zip":     files{"a_11_1_term.zip": web.zip()}.zip(),
			"submissions (1).zip": files{"a_11_2_term.zip": unmarked("ada", "# here\n").under("web").with(db).zip()}.zip(),
		}, "web"},
		"less a file, a week on": {files{
			"submissions.zip":     files{"a_11_1_term.zip": web.with(files{"web/vars.yml": "a: 2\n"}).zip()}.zip(),
			"submissions (1).zip": files{"a_11_2_term.zip": web.zip()}.zip(),
		}, "web"},
		"late for another assignment": {files{"Week 10.zip": files{"a_LATE_11_1_term.zip": web.with(db).zip()}.zip()}, "web"},
		"late for its own":            {files{"Week 1.zip": files{"a_LATE_11_1_term.zip": web.with(db).zip()}.zip()}, "web late"},
		"in every week's zip":         {weekly, "web 14"},
	} {
		if got := findings(t, c.in, canvasRoster, options); got != "ada: "+c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNamesThatMayMisleadAreRemarkedOn(t *testing.T) {
	t.Parallel()
	for want, in := range map[string]files{
		"Took all for the uploads of one learner, hw_3,": {"hw_3_1001_ada/say.sh": "", "hw_3_1002_bob/say.sh": ""},
		"Give --roster to join them.": {
			"1.zip": files{"Ada Okafor_5_assignsubmission_file/say.sh": ""}.zip(), "2.zip": files{"Ada Okafor_9_assignsubmission_file/say.sh": ""}.zip(),
		},
		"looks like a class's download": {"1.zip": files{"a_11_1_say.sh": ""}.zip(), "by-mail.zip": files{"say.sh": ""}.zip()},
		"":                              {"1.zip": files{"Sam Lee_5_assignsubmission_file/say.sh": "", "Sam Lee_9_assignsubmission_file/say.sh": ""}.zip()},
	} {
		class := Gather(must(filepath.Glob(in.save(t)+"/*")), Identity{})
		if got := strings.Join(class.Remarks, " "); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
		must(0, class.Close())
	}
}

func TestFingerprints(t *testing.T) {
	t.Parallel()
	lab := webLab()
	reader := must(newLabReader(lab, &HandIns{All: []*HandIn{{Owner: "ada"}, {Owner: "bob"}}}, Options{}))
	of := func(script string) string {
		fingerprints, _, _ := reader.ownWork(labs.Files{"say.sh": {Data: []byte(script)}, "vars.yml": {Data: []byte("a:  1 # mine\n")}}, reader.starter)
		return fmt.Sprint(fingerprints)
	}
	adas := of("echo " + lab.ValuesFor("ada")["word"] + " '# a'\n")
	expect(t, of("# Bob's\r\n\r\n  echo   "+lab.ValuesFor("bob")["word"]+" '# a' # really\r\n"), adas)
	expect(t, of("echo "+lab.ValuesFor("ada")["word"]+" '# b'\n") == adas, false)
	expect(t, of("# here\n"), "map[]")
}
