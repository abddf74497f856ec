package labs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
)

// Export returns a learner's copy of the lab: its lab file less the hidden checks and the mistakes, its
// guides and what they link to, its starter, its nodes' files and its licence. Parameters stay undrawn.
func (l *Lab) Export() (Files, error) {
	files, err := l.handedOut()
	if err != nil {
		return nil, err
	}
	text := l.learnersLabFile()
	files[FileName] = File{Data: []byte(text)}
	copied, err := parse(l.FS, l.Name, text, l.options).orBroken()
	if err != nil || copied.pointsHiddenHere() > 0 || copied.MaxScore()+copied.HiddenPoints != l.MaxScore()+l.HiddenPoints {
		return nil, errors.Join(fmt.Errorf("the hidden checks cannot be cut out of %s: write each as a [[steps.checks]] table.", FileName), err)
	}
	return files, nil
}

// handedOut reads all of an Export but the lab file. A guide or a folder may be a link to one that
// several labs share, and is then copied as what it leads to.
func (l *Lab) handedOut() (Files, error) {
	all, err := l.rawFolder(".")
	if err != nil {
		return nil, err
	}
	files, guides := Files{}, ""
	for _, name := range l.guideNames() {
		data, err := fs.ReadFile(l.FS, name)
		if err != nil {
			return nil, err
		}
		files[name], guides = File{Data: data}, guides+plaintext.Decode(data)+"\n"
	}
	linked := linkedFrom(guides)
	for name, file := range all {
		if _, isGuide := files[name]; !isGuide && !file.Dir && !instructorOnly(name) && (linked[name] || name == LockFileName || strings.HasPrefix(name, "LICENSE")) {
			files[name] = file
		}
	}
	folders := []string{"starter"}
	for _, node := range l.Nodes {
		folders = append(folders, node.Files...)
	}
	for _, dir := range folders {
		if instructorOnly(dir) {
			return nil, fmt.Errorf("a node takes its files from %s, which a learner's copy leaves out: give them a folder of their own.", dir)
		}
		within, err := l.rawFolder(dir)
		if err != nil {
			return nil, err
		}
		if _, err := fs.Stat(l.FS, dir); err == nil {
			files[dir] = File{Dir: true}
		}
		for name, file := range within {
			files[dir+"/"+name] = file
		}
	}
	return files, nil
}

// ExportedHiddenNote is the HiddenNote of the lab's Export.
func (l *Lab) ExportedHiddenNote() string {
	copied, err := parse(l.FS, l.Name, l.learnersLabFile(), l.options).orBroken()
	if err != nil {
		return "" // Export refuses such a lab
	}
	return copied.HiddenNote()
}

// linkedFrom holds the whole paths that a Markdown text links to, or shows as images.
func linkedFrom(text string) map[string]bool {
	linked := map[string]bool{}
	link := regexp.MustCompile(`(?m)(?:\]\(|^ {0,3}\[[^\]\n]+\]:) *(?:<([^>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))|(?:src|href)="([^"]+)"`)
	for _, match := range link.FindAllStringSubmatch(text, -1) {
		target := cmp.Or(match[1], match[2], match[3])
		linked[path.Clean(target)] = true
		if address, err := url.Parse(target); err == nil && address.Scheme == "" {
			linked[path.Clean(address.Path)] = true
		}
	}
	return linked
}

func instructorOnly(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return top == "solution" || top == "alternatives" || top == "mistakes"
}

func (l *Lab) guideNames() []string {
	names, _ := fs.Glob(l.FS, "guide*.md")
	return slices.DeleteFunc(names, func(name string) bool {
		translated, _ := path.Match("guide.[a-z][a-z].md", name)
		return name != "guide.md" && !translated
	})
}

func (l *Lab) learnersLabFile() string {
	document := decode.Parse(l.source)
	top := document.Top()
	edits := top.Key("mistakes").Remove()
	for i, step := range l.Steps {
		for k, c := range step.Checks {
			at := top.Key("steps").Index(i).Key("checks").Index(k)
			if _, asks := check.QuestionOf(c.Spec); asks && c.Base().Hidden {
				edits = append(edits, at.ReplaceTable(bareQuestion(at.Table()))...)
			} else if c.Base().Hidden {
				edits = append(edits, at.Remove()...)
			}
		}
	}
	if here := l.pointsHiddenHere(); here > 0 {
		edits = append(edits, top.Key("hidden_points").Remove()...)
		edits = append(edits, top.Key("format").AddAfter(fmt.Sprintf("hidden_points = %d", l.HiddenPoints+here)))
	}
	return strings.TrimRight(document.Apply(edits), "\n") + "\n"
}

// bareQuestion writes a hidden answer check without its key, so that learners are still asked the question.
func bareQuestion(table map[string]any) []string {
	pairs := slices.Concat([]string{`type = "answer"`}, pairsOf(table, "id"), []string{fmt.Sprintf("kind = %q", check.Withheld), "points = 0"}, pairsOf(table, "question"))
	var choices []string
	for _, choice := range decode.Tables(table["choices"]) {
		choices = append(choices, "{ "+strings.Join(pairsOf(choice, "text"), ", ")+" }")
	}
	if choices != nil {
		pairs = append(pairs, "choices = ["+strings.Join(choices, ", ")+"]")
	}
	return pairs
}

// pairsOf writes a key of a table, and its translations.
func pairsOf(table map[string]any, plain string) []string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if key == plain || strings.HasPrefix(key, plain+"_") {
			pair, _ := toml.Marshal(map[string]any{key: table[key]})
			pairs = append(pairs, strings.TrimSpace(string(pair)))
		}
	}
	return pairs
}
