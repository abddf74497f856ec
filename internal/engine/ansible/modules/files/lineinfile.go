package files

import (
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/pyre"
)

// LineInFile keeps one line in a file, or out of it.
var LineInFile = kit.Module{
	Name: "lineinfile", Attributes: true, Run: runLineInFile,
	Invocation: "state encoding backrefs=false create=false backup=false firstmatch=false unsafe_writes=false regexp search_string line",
	Order:      []string{"changed found msg backup diff", diffOrder},
	Exclusive:  [][]string{{"insertbefore", "insertafter"}, {"regexp", "search_string"}, {"backrefs", "search_string"}},
	Shared:     insertOptions,
	Options: []kit.Option{
		{Name: "line", Aliases: []string{"value"}},
		{Name: "regexp", Aliases: []string{"regex"}},
		{Name: "search_string"},
		{Name: "backrefs", Type: kit.Bool},
		{Name: "firstmatch", Type: kit.Bool},
	},
}

type lineEdit struct {
	*edit
	regexp, anchor *kit.Pattern
}

func runLineInFile(t *kit.Task) (kit.Result, error) {
	file, err := openEdit(t)
	if err != nil {
		return nil, err
	}
	file.unifyLineEnds()
	searches := t.Has("regexp") || t.Has("search_string")
	if searches && t.Str("regexp")+t.Str("search_string") == "" {
		t.Warn("An empty regexp or search_string matches every line, so the last line of the file is the one replaced.")
	}
	present := t.Str("state") == "present"
	switch {
	case present && t.Bool("backrefs") && !t.Has("regexp"):
		return nil, kit.Fail("regexp is required with backrefs=true")
	case present && !t.Has("line"):
		return nil, kit.Fail("line is required with state=present")
	case !searches && !t.Has("line"):
		return nil, kit.Fail("one of line, search_string, or regexp is required with state=absent")
	case !file.exists && !present:
		return kit.Result{"msg": "file not present"}, nil
	case !file.exists && !t.Bool("create"):
		return nil, kit.Result{"rc": 257}.Fail("Destination %s does not exist !", file.path)
	}
	e := lineEdit{edit: file, regexp: t.Compile("regexp", 0), anchor: anchorOf(t.Args)}
	result := kit.Result{"backup": "", "msg": ""}
	lines := linesOf(e.before)
	if present {
		lines, result["msg"], err = e.place(lines)
	} else {
		count := len(lines)
		lines = slices.DeleteFunc(lines, func(line string) bool {
			_, found := e.seek(line)
			return found || !searches && chomp(line) == t.Str("line")
		})
		result["found"] = count - len(lines)
		if len(lines) < count {
			result["msg"] = fmt.Sprintf("%d line(s) removed", count-len(lines))
		}
	}
	if err == nil {
		err = kit.PatternError(e.regexp, e.anchor)
	}
	if err == nil {
		err = e.prepare()
	}
	after := strings.Join(lines, "")
	result["changed"] = result["msg"] != ""
	if err == nil && result.Changed() {
		result["backup"], err = e.save(after)
	}
	if err != nil {
		return nil, err
	}
	return e.finish(result.With(kit.Result{"diff": e.diff(after)}))
}

// anchorOf returns the pattern in insertafter or insertbefore, or nil for an end of the file.
func anchorOf(args kit.Args) *kit.Pattern {
	if after := args.Str("insertafter"); after == "EOF" || after == "BOF" || args.Str("insertbefore") == "BOF" {
		return nil
	} else if args.Has("insertafter") {
		return args.Compile("insertafter", 0)
	}
	return args.Compile("insertbefore", 0)
}

// seek tries regexp or search_string on a line.
func (e lineEdit) seek(line string) (*pyre.Match, bool) {
	if e.Has("search_string") {
		return nil, strings.Contains(line, e.Str("search_string"))
	}
	match := e.regexp.Find(line)
	return match, match != nil
}

// locate returns the line to replace, and else the place to insert at; -1 for none.
func (e lineEdit) locate(lines []string) (replace int, match *pyre.Match, insert int) {
	replace, insert = -1, -1
	for i, line := range lines {
		if m, found := e.seek(line); found {
			replace, match = i, m
			if e.Bool("firstmatch") {
				break
			}
		}
	}
	if replace >= 0 {
		return replace, match, -1
	}
	for i, line := range lines {
		if chomp(line) == e.Str("line") {
			replace = i
		} else if e.anchor.Find(line) != nil {
			insert = i
			if e.Has("insertafter") {
				insert++
			}
			if e.Bool("firstmatch") {
				break
			}
		}
	}
	return replace, nil, insert
}

// place returns the lines with the task's line among them, and what was done, if anything.
func (e lineEdit) place(lines []string) (_ []string, message string, err error) {
	line := e.Str("line")
	replace, match, insert := e.locate(lines)
	switch {
	case replace >= 0:
		if match != nil && e.Bool("backrefs") {
			if line, err = match.Expand(line); err != nil {
				return nil, "", err
			}
		}
		line = terminated(line)
		if lines[replace] == line {
			return lines, "", nil
		}
		lines[replace] = line
		return lines, "line replaced", nil
	case e.Bool("backrefs"):
		return lines, "", nil
	case e.Str("insertbefore") == "BOF" || e.Str("insertafter") == "BOF":
		insert = 0
	case insert < 0:
		insert = len(lines)
		if insert > 0 {
			lines[insert-1] = terminated(lines[insert-1])
		}
	case e.Has("insertafter") && insert < len(lines) && chomp(lines[insert]) == line:
		return lines, "", nil
	}
	return slices.Insert(lines, insert, line+"\n"), "line added", nil
}
