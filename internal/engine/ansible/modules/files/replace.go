package files

import (
	"fmt"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/pyre"
)

// Replace rewrites every match of a pattern in a file.
var Replace = kit.Module{
	Name: "replace", Attributes: true, Run: runReplace,
	Invocation: "replace='' backup=false encoding unsafe_writes=false",
	Order:      []string{"rc msg changed"},
	Options: []kit.Option{
		{Name: "path", Type: kit.Path, Aliases: []string{"dest", "destfile", "name"}, Required: true},
		{Name: "regexp", Required: true},
		{Name: "replace"},
		{Name: "after"},
		{Name: "before"},
		{Name: "backup", Type: kit.Bool},
		{Name: "validate"},
		{Name: "encoding", Default: "utf-8"},
	},
}

func runReplace(t *kit.Task) (kit.Result, error) {
	e, err := openEdit(t)
	if err != nil {
		return nil, err
	} else if !e.exists {
		return nil, kit.Result{"rc": 257}.Fail("Path %s does not exist !", e.path)
	}
	e.unifyLineEnds()
	start, end := 0, len(e.before)
	if after, before := t.Str("after"), t.Str("before"); after+before != "" {
		bounds := after + "(?P<subsection>.*)" + before
		if after != "" && before != "" {
			bounds = after + "(?P<subsection>.*?)" + before
		}
		section := kit.NewPattern(bounds, pyre.DotAll)
		match := section.Find(e.before)
		if match == nil {
			return kit.Result{"rc": 0, "msg": "Pattern for before/after params did not match the given file: " + bounds}, kit.PatternError(section)
		}
		start, end = match.GroupSpan(match.Index("subsection"))
	}
	pattern := t.Compile("regexp", pyre.Multiline)
	if err := kit.PatternError(pattern); err != nil {
		return nil, err
	}
	replaced, count, err := pattern.Sub(e.before[start:end], t.Str("replace"), 0)
	if err != nil {
		return nil, kit.Fail("Unable to process replace due to error: %v", err)
	}
	after := e.before[:start] + replaced + e.before[end:]
	result := kit.Result{"rc": 0, "msg": "", "changed": after != e.before}
	if result.Changed() {
		result["msg"] = fmt.Sprintf("%d replacements made", count)
		if backup, err := e.save(after); err != nil {
			return nil, err
		} else if backup != "" {
			result["backup_file"] = backup
		}
	}
	result, err = e.finish(result)
	if err == nil && t.Diff && after != e.before {
		result["diff"] = kit.Result{"before_header": e.path, "after_header": e.path, "before": e.before, "after": after}
	}
	return result, err
}
