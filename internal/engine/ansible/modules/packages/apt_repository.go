package packages

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// AptRepository keeps one line in apt's lists of sources.
var AptRepository = kit.Module{
	Name: "apt_repository", Packages: true, Run: runAptRepository,
	Order: []string{"changed repo sources_added sources_removed state diff"},
	Options: []kit.Option{
		{Name: "repo", Required: true},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "filename"},
		{Name: "mode", Type: kit.Mode},
		{Name: "update_cache", Type: kit.Bool, Default: "true", Aliases: []string{"update-cache"}},
		{Name: "update_cache_retries", Type: kit.Int},
		{Name: "update_cache_retry_max_delay", Type: kit.Int, Default: "12"},
		// These matter only for a PPA, or for Ansible's Python.
		{Name: "codename"},
		{Name: "validate_certs", Type: kit.Bool, Default: "true"},
		{Name: "install_python_apt", Type: kit.Bool, Default: "true"},
	},
}

const sourcesFolder = "/etc/apt/sources.list.d"

// sourceLine is a line of a .list file.
type sourceLine struct {
	source, comment string
	disabled        bool
}

func parseSourceLine(text string) (line sourceLine) {
	text, line.disabled = strings.CutPrefix(strings.TrimSpace(text), "#")
	text, comment, _ := strings.Cut(text, "#")
	line.source, line.comment = strings.Join(strings.Fields(text), " "), strings.TrimSpace(comment)
	return line
}

func (l sourceLine) isValid() bool {
	kind, _, _ := strings.Cut(l.source, " ")
	return kind == "deb" || kind == "deb-src"
}

func (l sourceLine) String() string {
	text := l.source
	if l.disabled {
		text = "# " + text
	}
	if l.comment != "" {
		text += " # " + l.comment
	}
	return text
}

// sourceEdit is a file's text before and after the task. An empty file is no file.
type sourceEdit struct{ path, before, after string }

func runAptRepository(t *kit.Task) (kit.Result, error) {
	wanted := parseSourceLine(t.Str("repo"))
	if strings.HasPrefix(t.Str("repo"), "ppa:") {
		return nil, kit.Lack("A PPA, which is looked up on the internet,")
	} else if !wanted.isValid() || wanted.disabled {
		return nil, kit.Fail("Invalid repository string: %s", strings.TrimPrefix(t.Str("repo"), "#"))
	}
	edits, err := editSources(t, wanted.source)
	if err != nil {
		return nil, err
	}
	added, removed, diffs := []string{}, []string{}, []kit.Result{}
	for _, edit := range edits {
		t.Manage(edit.path)
		diff := kit.Result{"before": edit.before, "after": edit.after, "before_header": os.DevNull, "after_header": os.DevNull}
		if edit.before == "" {
			added, diffs = append(added, edit.path), append(diffs, diff.With(kit.Result{"after_header": edit.path}))
		} else if edit.after == "" {
			removed, diffs = append(removed, edit.path), append(diffs, diff.With(kit.Result{"before_header": edit.path}))
		}
	}
	result := kit.Result{
		"changed": edits != nil, "repo": t.Str("repo"), "state": t.Str("state"), "sources_added": added, "sources_removed": removed, "diff": diffs,
	}
	if edits == nil || t.Check {
		return result, nil
	}
	return result, applySourceEdits(t, edits)
}

func editSources(t *kit.Task, source string) (edits []sourceEdit, err error) {
	present, found := t.Str("state") == "present", false
	for _, path := range append([]string{"/etc/apt/sources.list"}, python.Glob(sourcesFolder, "*.list")...) {
		content, err := kit.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		var after strings.Builder
		differs := false
		for _, text := range kit.Lines(string(content)) {
			line := parseSourceLine(text)
			if line.source == source {
				found, differs = true, differs || line.disabled == present
				if !present && !line.disabled {
					continue
				}
				line.disabled = !present
			}
			if line.isValid() {
				text = line.String()
			}
			after.WriteString(text + "\n")
		}
		if differs {
			edits = append(edits, sourceEdit{path, string(content), after.String()})
		}
	}
	if !present || found {
		return edits, nil
	}
	path := kit.Within(sourcesFolder, cmp.Or(t.Str("filename"), sourceFileName(source))+".list")
	content, _ := kit.ReadFile(path)
	return []sourceEdit{{path, string(content), strings.Join(append(kit.Lines(string(content)), source), "\n") + "\n"}}, nil
}

// sourceFileName makes a name from a source's address, less its scheme and login.
func sourceFileName(source string) string {
	_, address, _ := strings.Cut(source, " ")
	if strings.HasPrefix(address, "[") {
		_, address, _ = strings.Cut(address, "]")
	}
	address, _, _ = strings.Cut(strings.TrimSpace(address), " ")
	for _, separator := range []string{"://", "@"} {
		if _, rest, found := strings.Cut(address, separator); found {
			address = rest
		}
	}
	return strings.Join(strings.FieldsFunc(address, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
}

// applySourceEdits undoes them if apt cannot then read its sources.
func applySourceEdits(t *kit.Task, edits []sourceEdit) error {
	put := func(path, text string) error {
		if text == "" {
			return os.Remove(path)
		} else if err := t.Replace(path, []byte(text)); err != nil {
			return err
		}
		_, err := t.SetAttributes(path, t.Args, kit.Change{})
		return err
	}
	for _, edit := range edits {
		if err := put(edit.path, edit.after); err != nil {
			return err
		}
	}
	_, err := apt{t}.refresh()
	if err != nil {
		for _, edit := range edits {
			_ = put(edit.path, edit.before) // the failure to report is the update's
		}
	}
	return err
}
