package roster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) (*Roster, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "roster.csv")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestAsSpreadsheetsSaveIt(t *testing.T) {
	const plain = "Student,SIS User ID,Email\n\"Roy, Renée\",007,rr@example.org\n"
	renee := []Learner{{Name: "Roy, Renée", Number: "007", Email: "rr@example.org"}}
	encode := func(e encoding.Encoding, text string) string {
		out, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	for name, c := range map[string]struct {
		text string
		want []Learner
	}{
		"plain":        {plain, renee},
		"BOM and CRLF": {"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), renee},
		"CR":           {strings.ReplaceAll(plain, "\n", "\r"), renee},
		"Windows":      {encode(charmap.Windows1252, plain), renee},
		"UTF-16, tabs": {encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "Student\tID\tSIS User ID\tEmail\nRoy, Renée\t\t007\trr@example.org"), renee},
		"semicolons":   {"sep=;\nName;Autumn\n;;\nE-MAIL; student ;sis_user_id\n;;\n\n rr@example.org ;Roy, Renée;=\"007\";\n;;\n", renee},
		"Canvas":       {"Student,SIS User ID,Email,web (12)\n,,,Manual Posting\n    Points Possible,,,11\n\"Roy, Renée\",007,rr@example.org,3\n", renee},
		"data frame":   {strings.Replace(plain, "007", "007.0\x00", 1) + "---\n", renee},
		"Classroom":    {"identifier,github_username,github_id,name\ns1,ada,1,\nb@example.org,bob,2,\n", []Learner{{Number: "s1"}, {Email: "b@example.org"}}},
		"pasted twice": {plain + plain, renee},
		"Shift JIS":    {encode(japanese.ShiftJIS, "姓,名,ユーザ名\n山田,花子,hanako\n"), []Learner{{Name: "花子 山田", Login: "hanako"}}},
	} {
		if roster, err := read(t, c.text); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(roster.Learners, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, roster.Learners, c.want)
		}
	}
}

func TestAnAssignmentsMaximum(t *testing.T) {
	for _, text := range []string{
		"Student,ID,Web (7)\n,,Manual Posting\n    Points Possible,,1500.50\nAda,1,3\n",
		"Student;ID;Web （７）\nMögliche Punkte;;1.500,50\nAda;1;3\n",
	} {
		roster, err := read(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if found, _, err := roster.Assignment("web"); err != nil || found.Heading != "Web (7)" || found.Maximum != 1500.5 || len(roster.Learners) != 1 {
			t.Errorf("%q: got %+v of %v, %v", text, found, roster.Learners, err)
		}
	}
}

func TestBadRosters(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "no row of headings",
		"ada,1\nbob,2\n":               "no row of headings",
		"PK\x03\x04":                   "Save it as CSV",
		"Student,ID\nOkafor, Ada,1\n":  "roster.csv:2: this row has more cells",
		"ID,Student\n1,\"Ada\n2,Bob\n": "roster.csv:2: a quote",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	roster, err := read(t, `Student,ID,SIS Login ID,Email,submission
"Okafor, Ada",11,aokafor,ada@example.org,
"Roy, Renée",12,rroy,,octocat
Sam Lee,13,slee,,
Sam Lee,14,slee2,,class/late/
`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"AOkafor": "11", "ａｏｋａｆｏｒ": "11", "ada": "11", "ada@example.org": "11", "ada_okafor": "11", "OctoCat": "12", "late": "14",
		"okaforada_11_900_rroy": "11", "leesam_LATE_13_901_x_11_1_y": "13",
		"Rene\u0301e Roy_77_assignsubmission_file_": "12",
		"Sam Lee_78_assignsubmission_file":          "line 4 or on line 5",
		"nobody":                                    "has no learner for",
	} {
		learner, err := roster.Find("class/"+name, name)
		if learner.ID != want && (err == nil || len(want) == 2 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", name, learner.ID, err, want)
		}
	}
}

func TestScoresGoBackWithADecimalPoint(t *testing.T) {
	for cell, want := range map[string]string{"5,00": "5.00", "1.200,5": "1200.5", "5.25": "5.25", "1,200.50": "1,200.50", "EX": "EX", "A,B": "A,B", "-": "-"} {
		roster, err := read(t, "Student;ID;Web (7);Assignment: Web (Real)\nAda;1;"+cell+";"+cell+"\n")
		if err != nil {
			t.Fatal(err)
		}
		column, _, _ := roster.Assignment("Web")
		inMoodle, _ := roster.MoodleGrade(roster.Learners[0], "Web")
		if inCanvas := roster.Score(roster.Learners[0], column); inCanvas != want || inMoodle != want {
			t.Errorf("%s: got %q and %q, want %q", cell, inCanvas, inMoodle, want)
		}
	}
}
