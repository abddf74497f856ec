package batch

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// twoWeeks is a course of the labs web and db.
func twoWeeks() Options {
	folder := fstest.MapFS{"course.toml": {Data: []byte("format = 1\ntitle = \"T\"\nlabs = [{ lab = \"./web\", assignment = \"Week 1\" }, { lab = \"./db\" }]\n")}}
	for name, file := range webFolder() {
		folder["web/"+name], folder["db/"+name] = file, file
	}
	return Options{Course: must(labs.LoadCourse(folder, "term", labs.Options{}))}
}

// live is a folder as the learner has it, which was given this script by its start.
func live(given, script string) files {
	digest := workspace.WorkDigest(webLab(), labs.Files{"say.sh": {Data: []byte(given)}, "vars.yml": {Data: []byte("a: 1\n")}})
	return unmarked("ada", script).with(files{workspace.MarkerPath: fmt.Sprintf(`{"format":1,"lab":"./.labctl/lab/web","learner":"ada","starter":%q}`, digest)})
}

func TestAWholeCourseFolderIsHandedIn(t *testing.T) {
	t.Parallel()
	const starter = "# here\n"
	untouched, pack := live(starter, starter).under("web"), started("ada", "packed").under("web").zip()
	weeklyPacks := live(starter, "new").under("web")
	for week := range 14 {
		weeklyPacks[fmt.Sprintf("week-%d.zip", week)] = pack
	}
	for name, c := range map[string]struct {
		in   files
		want string
	}{
		"untouched":             {untouched.under("ada"), "not-handed-in"},
		"through Windows":       {unmarked("ada", "# here\r\n").with(files{"Thumbs.db": "", "Desktop.ini": "", ".vscode/settings.json": "{}", "say.sh~": ""}).under("ada/web"), "not-handed-in"},
		"an earlier starter":    {live("# old\n", "# old\n").under("ada/web"), "not-handed-in"},
		"a sheet in Japanese":   {untouched.with(files{"web/answers.txt": "# なぜ\nwhy:\n"}).under("ada"), "not-handed-in"},
		"only an answer":        {untouched.with(files{"web/answers.txt": "why: so\n"}).under("ada"), "# here"},
		"only another file":     {untouched.with(files{"web/mine.py": "x"}).under("ada"), "# here"},
		"put there by hand":     {files{"say.sh": starter, "vars.yml": "a: 1\n"}.under("ada/web"), "# here"},
		"only a removal":        {files{"ada/web/say.sh": starter}, "# here"},
		"work in another place": {untouched.with(unmarked("ada", "new").under("mine")).under("ada"), "not-handed-in less 1"},
		"for its assignment":    {files{"Week 1.zip": files{"a_11_1_term.zip": untouched.zip()}.zip()}, "# here"},
		"for another":           {files{"db.zip": files{"a_LATE_11_1_term.zip": untouched.zip()}.zip()}, "not-handed-in"},

		"beside its own packs": {weeklyPacks.under("ada"), "new"},
		"in two weeks' downloads": {files{
			"1.zip": files{"a_11_1_term.zip": weeklyPacks.with(files{"web/say.sh": "old"}).zip()}.zip(), "2.zip": files{"a_11_2_term.zip": weeklyPacks.zip()}.zip(),
		}, "new"},
		"begun anew after its pack": {untouched.with(files{"term-ada.zip": pack}).under("ada"), "packed"},
		"beside another's pack":     {live(starter, "new").under("web").with(files{"x.zip": started("bob", "b").under("web").zip()}).under("ada"), "ambiguous"},
	} {
		if got := findings(t, c.in, canvasRoster, twoWeeks()); got != "ada: "+c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	expect(t, findings(t, untouched.under("ada"), "", Options{}), "ada: # here")
}

func TestABlankSheetInAnotherLanguageIsNoWork(t *testing.T) {
	t.Parallel()
	folder := webFolder()
	folder["starter/answers.txt"] = &fstest.MapFile{Data: []byte("# Why?\nwhy:\n")}
	reader := must(newLabReader(must(labs.Load(folder, "web", labs.Options{})), &HandIns{}, Options{}))
	for sheet, want := range map[string]int{"# なぜ\nwhy:\n": 0, "# なぜ\nwhy: so\n": 1} {
		expect(t, len(reader.changes(&candidate{files: labs.Files{"answers.txt": {Data: []byte(sheet)}}, starter: reader.starter}, nil)), want)
	}
}

func TestUploadsAreLaidOverTheStarter(t *testing.T) {
	t.Parallel()
	folder := webFolder()
	for _, name := range []string{"starter/main.tf", "starter/old.yml", "starter/steps/go.sh", "solution/old.yml.deleted"} {
		folder[name] = &fstest.MapFile{Data: []byte("given")}
	}
	lab := must(labs.Load(folder, "web", labs.Options{}))
	const moodle = "Ada Okafor_5_assignsubmission_file/"
	for want, in := range map[string]files{
		"main.tf say.sh steps/go.sh=mine vars.yml":       {moodle + "go.sh": "mine"},
		"main.tf say.sh steps/go.sh=mine vars.yaml=mine": {"a_11_1_go.sh": "old", "a_11_2_go-1.sh": "mine", "a_11_3_vars.yaml": "mine"},
		"all.tf=mine say.sh=mine steps/go.sh vars.yml":   {moodle + "all.tf": "mine", moodle + "say.sh": "mine"},
		"say.sh=mine": {moodle + "lab.zip": files{"say.sh": "mine"}.zip()},
	} {
		class := Gather([]string{filepath.Join(files{"all.zip": in.zip()}.save(t), "all.zip")}, Identity{})
		found := must(must(newLabReader(lab, class, Options{})).findWork(class.All[0]))
		var got []string
		for _, name := range found.files.Paths() {
			if file := found.files[name]; string(file.Data) == "mine" {
				got = append(got, name+"=mine")
			} else if !file.Dir {
				got = append(got, name)
			}
		}
		expect(t, strings.Join(got, " "), want)
		must(0, class.Close())
	}
}

func TestOneLabOfEachLearnersFolder(t *testing.T) {
	t.Parallel()
	dir := files{"ada/web/say.sh": "", "bob/web/say.sh": ""}.save(t)
	for pattern, want := range map[string]string{"*/web": "[ada bob]", "ada/web": "[web]"} {
		class := Gather(must(filepath.Glob(filepath.Join(dir, pattern))), Identity{Assignments: []string{"web"}})
		expect(t, fmt.Sprint(class.Owners()), want)
	}
}

func TestFingerprintsWithoutNames(t *testing.T) {
	t.Parallel()
	reader := must(newLabReader(webLab(), &HandIns{}, Options{}))
	of := func(tasks string) string {
		_, unnamed, _ := reader.ownWork(labs.Files{"site.yml": {Data: []byte(tasks)}}, reader.starter)
		return unnamed["site.yml"]
	}
	first := of("- name: Install it\n  package:\n    name: nginx\n  notify: Restart\n")
	expect(t, of("- name: Get nginx\n  package:\n    name: nginx\n  notify: again\n"), first)
	expect(t, of("- package:\n    name: nginx\n"), first)
	expect(t, of("- name: Install it\n  package:\n    name: apache2\n") == first, false)
}

func TestAnotherLabOfACourseIsNotGradedAsThisOne(t *testing.T) {
	t.Parallel()
	packed := func(lab string) files {
		marker := fmt.Sprintf(`{"format":1,"lab":%q,"learner":"ada","course":"term"}`, lab)
		return unmarked("ada", lab).with(files{workspace.MarkerPath: marker, "part/say.sh": "a part"}).under(lab)
	}
	for name, c := range map[string]struct {
		in              files
		alone, inCourse string
	}{
		"only another":           {packed("db").under("ada"), "no-work", "not-handed-in"},
		"one with a longer name": {packed("web-advanced").under("ada"), "no-work", "not-handed-in"},
		"beside that":            {packed("web-advanced").with(packed("web")).under("ada"), "web", "web"},
		"beside a dropped lab":   {files{"Week 1.zip": files{"a_11_1_term.zip": packed("intro").with(packed("web")).zip()}.zip()}, "web", "web"},
		"beside the course's":    {packed("web").with(packed("db")).under("ada/old"), "web", "web"},
	} {
		if got := findings(t, c.in, canvasRoster, Options{}); got != "ada: "+c.alone {
			t.Errorf("%s, graded alone: got %q, want %q", name, got, c.alone)
		}
		if got := findings(t, c.in, canvasRoster, twoWeeks()); got != "ada: "+c.inCourse {
			t.Errorf("%s: got %q, want %q", name, got, c.inCourse)
		}
	}
}

func TestNoWorkTellsWhatWasHandedInForThatLab(t *testing.T) {
	t.Parallel()
	dir := files{"Week 1.zip": files{"a_11_1_essay.pdf": ""}.zip(), "db.zip": files{"a_11_2_say.sh": "", "a_11_3_vars.yml": ""}.zip()}.save(t)
	class := Gather([]string{filepath.Join(dir, "db.zip"), filepath.Join(dir, "Week 1.zip")}, Identity{})
	defer class.Close()
	_, err := must(newLabReader(webLab(), class, twoWeeks())).findWork(class.All[0])
	expect(t, fmt.Sprint(err), "Nothing in this hand-in looks like the lab web. The hand-in holds essay.pdf.")
}

func TestAnUnpackedDownloadMayHaveOneLearner(t *testing.T) {
	t.Parallel()
	early := files{"Week 1/a_11_3_say.sh": "early"}
	expect(t, findings(t, early.with(files{"db/a_11_1_say.sh": "", "db/b_12_2_say.sh": ""}), canvasRoster, twoWeeks()), "ada: early; bob: not-handed-in")
	expect(t, findings(t, files{"bob/a_11_3_web.zip": started("bob", "bobs").zip()}, canvasRoster, twoWeeks()), "bob: bobs")
}
