package files

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

const diffOrder = "diff: before after before_header after_header"

// insertOptions are those that lineinfile and blockinfile read alike.
var insertOptions = []kit.Option{
	{Name: "path", Type: kit.Path, Aliases: []string{"dest", "destfile", "name"}, Required: true},
	{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
	{Name: "insertafter"},
	{Name: "insertbefore"},
	{Name: "create", Type: kit.Bool},
	{Name: "backup", Type: kit.Bool},
	{Name: "validate"},
	{Name: "encoding", Default: "utf-8"},
}

// edit is a text file that lineinfile, blockinfile, replace or ini_file is changing.
type edit struct {
	*kit.Task
	path   string
	target string // what is written: the file that a link leads to
	exists bool
	before string
}

func openEdit(t *kit.Task) (*edit, error) {
	e := &edit{Task: t, path: t.Str("path"), target: python.RealPath(t.Str("path"))}
	t.Manage(e.path)
	if python.IsDir(e.path) {
		return nil, kit.Result{"rc": 256}.Fail("Path %s is a directory !", e.path)
	}
	var err error
	e.exists = python.Exists(e.path)
	if e.exists {
		e.before, err = readText(e.path, t.Str("encoding"))
	}
	if err == nil && !utf8.ValidString(e.before) {
		err = kit.Fail("%s is not UTF-8 text. Name its encoding with the encoding option.", e.path)
	}
	return e, err
}

// unifyLineEnds reads CRLF and CR as LF. A file that is then changed is written with LF throughout.
func (e *edit) unifyLineEnds() { e.before = withLF(e.before) }

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// prepare makes the folder of a file that is to be created.
func (e *edit) prepare() error {
	if e.exists || e.Check {
		return nil
	}
	if err := os.MkdirAll(kit.Parent(e.path), 0o777); err != nil {
		return kit.Fail("Error creating %s: %s", kit.Parent(e.path), kit.Describe(err))
	}
	return nil
}

// save writes the new text, and returns the name of its backup.
func (e *edit) save(text string) (backup string, err error) {
	if e.Check {
		return "", nil
	}
	content, err := encodeText(text, e.Str("encoding"))
	if err != nil {
		return "", err
	}
	if e.Bool("backup") {
		if backup, err = kit.Backup(e.path); err != nil {
			return "", err
		}
	}
	if out, err := e.Validate(e.path, content); err != nil {
		return "", err
	} else if out != nil {
		return "", kit.Fail("failed to validate: rc:%d error:%s", out.Code, out.Stderr)
	}
	return backup, e.Replace(e.target, content)
}

// diff compares the text with its new form. Outside diff mode both sides are empty.
func (e *edit) diff(after string) kit.Result {
	diff := kit.Result{"before": "", "after": "", "before_header": e.path + " (content)", "after_header": e.path + " (content)"}
	if e.Diff {
		diff["before"], diff["after"] = e.before, after
	}
	return diff
}

// finish sets the file's attributes, and adds what that changed to the result and to its list of diffs.
func (e *edit) finish(result kit.Result) (kit.Result, error) {
	if e.Check && !e.exists {
		return result, nil
	}
	change := kit.NewChange()
	changed, err := e.SetAttributes(e.path, e.Args, change)
	if err != nil {
		return nil, err
	}
	diff := kit.Result{"before_header": e.path + " (file attributes)", "after_header": e.path + " (file attributes)"}
	if changed {
		message, _ := result["msg"].(string)
		if result.Changed() {
			message += " and "
		}
		result["changed"], result["msg"] = true, message+"ownership, perms or SE linux context changed"
		diff.With(change.Result())
	}
	if content, ok := result["diff"].(kit.Result); ok {
		result["diff"] = []kit.Result{content, diff}
	}
	return result, nil
}

// linesOf splits text after each newline.
func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

func terminated(text string) string {
	if strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
