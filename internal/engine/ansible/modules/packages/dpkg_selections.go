package packages

import (
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// DpkgSelections puts a Debian package on hold, or marks it otherwise for dpkg.
var DpkgSelections = kit.Module{
	Name: "dpkg_selections", Packages: true, Run: runDpkgSelections,
	Options: []kit.Option{
		{Name: "name", Required: true},
		{Name: "selection", Required: true, Choices: []string{"install", "hold", "deinstall", "purge"}},
	},
}

func runDpkgSelections(t *kit.Task) (kit.Result, error) {
	if _, err := t.Require("dpkg"); err != nil {
		return nil, err
	}
	name, wanted := t.Str("name"), t.Str("selection")
	out, err := t.Run("dpkg", "--get-selections", "--", name)
	if err != nil {
		return nil, err
	}
	words := strings.Fields(out.Stdout)
	if len(words) < 2 {
		return nil, kit.Fail("Failed to find package '%s' to perform selection '%s'.", name, wanted)
	}
	result := kit.Result{"changed": words[1] != wanted, "before": words[1], "after": wanted}
	if !result.Changed() || t.Check {
		return result, nil
	}
	out, err = t.RunTool(kit.Process{Argv: []string{"dpkg", "--set-selections"}, Stdin: name + " " + wanted + "\n"})
	if err == nil && out.Code != 0 {
		err = out.Result().Fail("%s", strings.TrimSpace(out.Stderr))
	}
	return result, err
}
