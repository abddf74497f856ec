package manualtest

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../../..")

	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	pageName    = regexp.MustCompile(`\bdocs/[a-z-]+\.md`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func pages(t *testing.T) []string {
	t.Helper()
	names, err := fs.Glob(repository, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return names
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) []string {
	var names []string
	for _, found := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range append(pages(t), "README.md", "README.ja.md") {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = path.Join(path.Dir(page), found[1])
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", page, anchor, target)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(read(t, "README.md"), "\n## Manual\n")
	for _, page := range pages(t) {
		if !strings.Contains(table, "]("+page+")") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}

func TestCodeAndMessagesNameOnlyPagesThatExist(t *testing.T) {
	existing := pages(t)
	for _, top := range []string{".github", "cmd", "examples", "grader", "internal", "labs", "runner"} {
		err := fs.WalkDir(repository, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "testdata" || entry.Name() == "node_modules":
				return fs.SkipDir
			case !slices.Contains([]string{".go", ".toml", ".yml", ".sh"}, path.Ext(name)):
				return nil
			}
			for _, page := range pageName.FindAllString(read(t, name), -1) {
				if !slices.Contains(existing, page) {
					t.Errorf("%s names %s, which does not exist", name, page)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
