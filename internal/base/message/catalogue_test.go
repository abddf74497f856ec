package message

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"labctl/internal/base/message/catalogue"
)

func entries(t *testing.T) map[string]entry {
	all := map[string]entry{}
	files, _ := fs.ReadDir(catalogue.Files, ".")
	for _, file := range files {
		area := strings.TrimSuffix(file.Name(), ".toml")
		entries, err := readArea(area)
		if err != nil {
			t.Fatalf("%s: %v", file.Name(), err)
		}
		for name, e := range entries {
			all[area+"."+name] = e
		}
	}
	return all
}

var (
	action      = regexp.MustCompile(`«[^»]*»`)
	valueName   = regexp.MustCompile(`\.[A-Z]\w*`)
	threeWords  = regexp.MustCompile(`[a-z]+ [a-z]+ [a-z]+`)
	quotedCode  = regexp.MustCompile("`[^`]*`")
	idInNew     = regexp.MustCompile(`message\.New\("([^"]+)"\)`)
	quotedToken = regexp.MustCompile(`["']([\w.-]+)["']`)
)

func valueNames(text string) []string {
	names := valueName.FindAllString(strings.Join(action.FindAllString(text, -1), ""), -1)
	slices.Sort(names)
	return slices.Compact(names)
}

func TestEveryMessageIsTranslated(t *testing.T) {
	for id, e := range entries(t) {
		isJapanese := strings.ContainsFunc(e.Japanese, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) })
		isProse := threeWords.MatchString(quotedCode.ReplaceAllString(action.ReplaceAllString(e.English, "_"), "_"))
		if e.English == "" || e.Japanese == "" || isProse && !isJapanese {
			t.Errorf("%s needs both en and ja", id)
		}
		names := valueNames(e.English)
		if other := valueNames(e.Japanese); !slices.Equal(names, other) {
			t.Errorf("%s has the values %v in English and %v in Japanese", id, names, other)
		}
		m := New(id)
		for _, name := range names {
			m = m.With(name[1:], "x")
		}
		for _, text := range []string{m.Count(1).String(), m.Count(2).String(), m.Count(1).In(Japanese)} {
			if strings.HasPrefix(text, id+" map[") || strings.Contains(text, "<no value>") {
				t.Errorf("%s cannot be worded: %q", id, text)
			}
		}
	}
}

func TestCatalogueAndSourceAgree(t *testing.T) {
	all, inGo, inPage := entries(t), map[string]bool{}, map[string]bool{}
	root := os.DirFS("../../..")
	err := fs.WalkDir(root, ".", func(name string, file fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{".git", "node_modules", "testdata", "content"}, file.Name()) && file.IsDir() {
			return fs.SkipDir
		}
		named := map[string]map[string]bool{".go": inGo, ".js": inPage, ".html": inPage}[path.Ext(name)]
		if err != nil || named == nil || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, name)
		for _, match := range quotedToken.FindAllSubmatch(source, -1) {
			named[string(match[1])] = true
		}
		for _, match := range idInNew.FindAllSubmatch(source, -1) {
			if _, found := all[string(match[1])]; !found && name != "internal/base/message/message.go" {
				t.Errorf("%s: %s is not in the catalogue", name, match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for id := range all {
		// The workbench's page has one area, and leaves it out of its ids.
		if name, ofPage := strings.CutPrefix(id, "page."); !inGo[id] && (!ofPage || !inPage[name]) {
			t.Errorf("%s is not used", id)
		}
	}
}
