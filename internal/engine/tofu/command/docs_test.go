//go:build unix

package command

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tofuargs"
	"labctl/internal/protocol/tool"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/opentofu.md")

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

func reference() string {
	var page strings.Builder
	var refused []string
	page.WriteString("## Commands\n\n`tofu COMMAND -help` lists the flags.\n\n| Command | Does | Flags refused |\n|---|---|---|\n")
	for _, c := range commands() {
		lacks := ""
		if c.lacks != "" {
			lacks = quoted(strings.Fields("-" + strings.ReplaceAll(c.lacks, " ", " -")))
		}
		if c.run == nil {
			refused = append(refused, c.name)
		} else {
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", strings.TrimSpace(c.name+" "+c.operands), c.summary, lacks)
		}
	}
	fmt.Fprintf(&page, "\nRefused: %s.\n\n## Resource types\n\n| Type | Provider | Arguments | Import |\n|---|---|---|---|\n", quoted(refused))
	for _, data := range []bool{false, true} {
		for _, name := range providers.Names(data) {
			resource := addrs.Resource{Data: data, Type: name}
			kind, _ := providers.Find(resource)
			version, _ := providers.Version(resource.Provider())
			arguments := slices.DeleteFunc(kind.Names(), func(name string) bool { return !kind.Attributes[name].Required && !kind.Attributes[name].Optional })
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", strings.TrimSuffix(resource.String(), "."), strings.TrimSpace(resource.Provider()+" "+version),
				quoted(arguments), map[bool]string{true: "yes", false: "no"}[kind.Import != nil])
		}
	}
	names := slices.DeleteFunc(config.Names(funcs.Table(funcs.Options{Dialect: dialect.Of("tofu")})), func(name string) bool { return strings.Contains(name, "::") })
	fmt.Fprintf(&page, "\n## Functions\n\n%s.\n", quoted(names))
	return page.String()
}

func TestManualListsTheTables(t *testing.T) {
	const path, marker = "../../../../docs/opentofu.md", "<!-- The rest is generated: go test ./internal/engine/tofu/command -run Manual -update -->\n\n"
	written, generated, _ := strings.Cut(string(read(t, path)), marker)
	if *update {
		write(t, path, written+marker+reference())
	} else if generated != reference() {
		t.Errorf("%s is out of date: run this test with -update", path)
	}
}

// Those who watch a command line must split it as the engine does.
func TestFlagsWithValuesAreKnownToTheReader(t *testing.T) {
	for _, c := range commands() {
		s := newSession(t.Context(), tool.Call{Name: "tofu", Stdout: io.Discard, Stderr: io.Discard, Emit: func(event.Event) {}})
		s.start(c, []string{"-help"})
		s.flags.VisitAll(func(f *flag.Flag) {
			toggle, ok := f.Value.(interface{ IsBoolFlag() bool })
			if valued := !ok || !toggle.IsBoolFlag(); valued != tofuargs.TakesValue(strings.Fields(c.name)[0], f.Name) {
				t.Errorf("%s -%s: takes a value here: %v", c.name, f.Name, valued)
			}
		})
	}
}
