//go:build unix

package command

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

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
	for _, mode := range []addrs.Mode{addrs.Managed, addrs.Data, addrs.Ephemeral} {
		for _, source := range providers.Names() {
			provider := providers.Find(source)
			if provider.Available(tool.Call{}).Failed() {
				continue // the practice cloud has a page of its own
			}
			for _, name := range provider.Names(mode) {
				schema, _ := provider.Schema(mode, name)
				arguments := slices.DeleteFunc(schema.Names(), func(name string) bool { return !schema.Attributes[name].Settable() && schema.Blocks[name] == nil })
				imports := "no"
				if client, _ := provider.Configure(context.Background(), tool.Call{}, cty.EmptyObjectVal); mode == addrs.Managed {
					if _, problems := client.Import(context.Background(), name, ""); problems == nil || problems[0].Summary != "Resource Import Not Implemented" {
						imports = "yes"
					}
				}
				fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", strings.TrimSuffix(addrs.Resource{Mode: mode, Type: name}.String(), "."),
					strings.TrimSpace(source+" "+provider.Version()), quoted(arguments), imports)
			}
		}
	}
	names := slices.DeleteFunc(config.Names(funcs.Table(funcs.Options{Dialect: dialect.Of("tofu")})), func(name string) bool { return strings.HasPrefix(name, "core::") })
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
