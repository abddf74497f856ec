package files

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// BlockInFile keeps some lines between two markers.
var BlockInFile = kit.Module{
	Name: "blockinfile", Attributes: true, Run: runBlockInFile,
	Invocation: "state marker block='' create=false backup=false marker_begin marker_end append_newline=false " +
		"prepend_newline=false encoding unsafe_writes=false",
	Order:     []string{"changed msg diff", diffOrder},
	Exclusive: [][]string{{"insertbefore", "insertafter"}},
	Shared:    insertOptions,
	Options: []kit.Option{
		{Name: "block", Aliases: []string{"content"}},
		{Name: "marker", Default: "# {mark} ANSIBLE MANAGED BLOCK"},
		{Name: "marker_begin", Default: "BEGIN"},
		{Name: "marker_end", Default: "END"},
		{Name: "append_newline", Type: kit.Bool},
		{Name: "prepend_newline", Type: kit.Bool},
	},
}

func runBlockInFile(t *kit.Task) (kit.Result, error) {
	e, err := openEdit(t)
	if err != nil {
		return nil, err
	}
	present := t.Str("state") == "present"
	if !e.exists && !t.Bool("create") {
		return nil, kit.Result{"rc": 257}.Fail("Path %s does not exist !", e.path)
	} else if !e.exists && !present {
		return kit.Result{"msg": "File " + e.path + " not present"}, nil
	}
	after, err := placeBlock(t.Args, e.before)
	if err != nil {
		return nil, err
	}
	result := kit.Result{"changed": true, "diff": e.diff(after)}
	switch {
	case !e.exists:
		result["msg"] = "File created"
	case after == e.before:
		result["changed"], result["msg"] = false, ""
	case !present || t.Str("block") == "":
		result["msg"] = "Block removed"
	default:
		result["msg"] = "Block inserted"
	}
	if err := e.prepare(); err != nil {
		return nil, err
	}
	if result.Changed() {
		if backup, err := e.save(after); err != nil {
			return nil, err
		} else if backup != "" {
			result["backup_file"] = backup
		}
	}
	return e.finish(result)
}

func placeBlock(args kit.Args, text string) (string, error) {
	marker := func(option string) string {
		return strings.ReplaceAll(args.Str("marker"), "{mark}", args.Str(option)) + "\n"
	}
	opening, closing := marker("marker_begin"), marker("marker_end")
	lines := linesOf(text)
	at, end := -1, -1
	for i, line := range lines {
		if line == opening {
			at = i
		}
		if line == closing {
			end = i
		}
	}
	if at >= 0 && end >= 0 {
		at, end = min(at, end), max(at, end)
		lines = slices.Delete(lines, at, end+1)
	} else {
		var err error
		if at, err = newBlockPlace(args, text, lines); err != nil {
			return "", err
		}
	}
	if at > 0 {
		lines[at-1] = terminated(lines[at-1])
	}
	if args.Str("state") != "present" {
		return strings.Join(lines, ""), nil
	}
	block := ""
	if args.Str("block") != "" {
		block = opening + terminated(args.Str("block")) + closing
	}
	if args.Bool("prepend_newline") && at > 0 && lines[at-1] != "\n" {
		block = "\n" + block
	}
	if args.Bool("append_newline") && at < len(lines) && lines[at] != "\n" {
		block += "\n"
	}
	return strings.Join(slices.Insert(lines, at, block), ""), nil
}

func newBlockPlace(args kit.Args, text string, lines []string) (int, error) {
	if args.Str("insertbefore") == "BOF" {
		return 0, nil
	}
	anchor, at := anchorOf(args), -1
	if flags, _, _ := strings.Cut(args.Str("insertafter")+args.Str("insertbefore"), ")"); strings.HasPrefix(flags, "(?") &&
		strings.Trim(flags[2:], "aimsux") == "" && strings.Contains(flags, "m") {
		// A multiline pattern is tried on the whole text.
		if match := anchor.Find(text); match != nil {
			offset, end := match.Span()
			if args.Has("insertafter") {
				offset = end
			}
			at = strings.Count(text[:offset], "\n")
		}
	} else {
		for i, line := range lines {
			if anchor.Find(line) != nil {
				at = i
			}
		}
	}
	if at < 0 {
		at = len(lines)
	} else if args.Has("insertafter") {
		at = min(at+1, len(lines))
	}
	return at, kit.PatternError(anchor)
}
