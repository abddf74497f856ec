package playcmd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/executor"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/testing/manualtest"
)

func TestSupportPageIsCurrent(t *testing.T) {
	manualtest.Hold(t, "../../../../docs/ansible-support.md", "", supportPage())
}

func quoted(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

func supportPage() string {
	var page strings.Builder
	page.WriteString(`# What the Ansible engine supports

Whatever Ansible has and this page lacks is refused by name. [ansible.md](ansible.md) describes the engine.
The page is generated from the engine's tables: ` + "`go test ./internal/engine/ansible/playcmd -run SupportPage -update`" + `.

## Modules

Each answers to its short name and to its full one. "File options" are ` + quoted(optionNames((&modules.Module{Attributes: true}).AllOptions(), false)) + `.

| Module | Check mode | Options | Refused options |
|---|---|---|---|
`)
	for _, m := range modules.Table {
		name := quoted(append([]string{strings.TrimPrefix(m.FullName(), "ansible.builtin.")}, m.Aliases...))
		options := quoted(optionNames(m.OwnOptions(), false))
		if m.Attributes {
			options += ", file options"
		}
		check := map[kit.CheckSupport]string{kit.CheckFull: "yes", kit.CheckPartial: "partly", kit.CheckNone: "skipped"}[m.Check]
		fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", name, check, options, quoted(optionNames(m.OwnOptions(), true)))
	}

	page.WriteString("\n## Actions on the run itself\n\n| Action | Options |\n|---|---|\n")
	for _, action := range executor.Actions() {
		options := quoted(action.Options)
		if action.Name == "meta" {
			options = quoted(executor.MetaNames())
		} else if action.Open {
			options += ", variables"
		}
		fmt.Fprintf(&page, "| `%s` | %s |\n", action.Name, options)
	}

	page.WriteString("\n## Keywords\n\n| Keyword | Written on | Note |\n|---|---|---|\n")
	for _, keyword := range playbook.Keywords {
		var places []string
		for i, name := range []string{"play", "role", "block", "task", "include", "handler"} {
			if keyword.Where&(1<<i) != 0 {
				places = append(places, name)
			}
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", keyword.Name, strings.Join(places, ", "), keyword.Note)
	}

	fmt.Fprintf(&page, "\n## Filters\n\n%s\n\n## Tests\n\n%s\n\n## Lookups\n\n%s\n",
		quoted(templar.FilterNames()), quoted(templar.TestNames()), quoted(templar.LookupNames()))
	return page.String()
}

func optionNames(options []kit.Option, lacking bool) (names []string) {
	for _, option := range options {
		if option.Lacking == lacking && option.Name != modules.RawParams {
			names = append(names, option.Name)
		}
	}
	slices.Sort(names)
	return names
}
