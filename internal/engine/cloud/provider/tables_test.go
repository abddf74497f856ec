package provider

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/protocol/tool"
	"labctl/internal/testing/manualtest"
)

func hasPath(of cty.Type, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		if of.IsCollectionType() {
			of = of.ElementType()
		}
		if !of.IsObjectType() || !of.HasAttribute(name) {
			return false
		}
		of = of.AttributeType(name)
	}
	return true
}

// A name that the schema lacks would panic, or do nothing, only once a learner's plan came to it.
func TestTablesNameOnlyWhatTheirSchemasHave(t *testing.T) {
	for _, mode := range []addrs.Mode{addrs.Managed, addrs.Data} {
		for _, name := range facts.SchemaNames(mode) {
			table := dataRules(name)
			if mode == addrs.Managed {
				table = model.Lookup(name)
			}
			lists := slices.Concat([]model.Words{table.ForceNew, table.Computed, table.Kept, table.Local, table.Null, table.Refused, table.Policies},
				table.Conflicts, table.ExactlyOne, table.AtLeastOne, slices.Collect(maps.Keys(table.Unsettles)), slices.Collect(maps.Values(table.Unsettles)))
			paths := slices.Concat(table.Defaults.Keys(), slices.Collect(maps.Keys(table.Rules)))
			for _, list := range lists {
				paths = append(paths, list.All()...)
			}
			for _, ref := range table.Refs {
				paths = append(paths, ref.Path)
			}
			for _, path := range paths {
				if path != model.Body && !hasPath(facts.Schema(mode, name).ObjectType(), path) {
					t.Errorf("%s has no %s", name, path)
				}
			}
		}
	}
}

func TestEveryTypeIsListedAndDocumented(t *testing.T) {
	if schemas := slices.Sorted(slices.Values(facts.SchemaNames(addrs.Managed))); !slices.Equal(schemas, tool.CloudTypes()) {
		t.Errorf("the schemas are %v: run scripts/generate-cloud-facts", schemas)
	}
	section := manualtest.Section(t, "../../../../docs/opentofu.md", "### Types")
	for _, name := range append(tool.CloudTypes(), facts.SchemaNames(addrs.Data)...) {
		if !strings.Contains(section, "`"+strings.TrimPrefix(name, "aws_")+"`") {
			t.Errorf("docs/opentofu.md does not list %s", name)
		}
	}
}
