package config

import (
	"os"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/addrs"
)

// Mock is a mock_provider block.
type Mock struct {
	// Defaults has a mock_resource or mock_data block for each type that has one. The keys have no name.
	Defaults   map[addrs.Resource]Override
	Overrides  []Override
	DuringPlan bool
}

// Override gives the values that stand in for what a provider, or a module, would work out.
type Override struct {
	Target     addrs.Target
	Values     hcl.Expression // may be nil
	DuringPlan bool           // a plan knows them already
	Range      hcl.Range
}

func overrideBlocks() []string {
	return []string{"override_resource", "override_data", "override_module"}
}

// during names the argument with which Terraform lets a plan know mocked values. OpenTofu's plans always do.
func (d testDecoder) during() string { return d.dialect.Pick("", " override_during") }

func (d testDecoder) duringPlan(arguments hcl.Attributes, inherited bool) bool {
	if arguments["override_during"] == nil {
		return inherited || !d.dialect.Terraform
	}
	return d.keyword(arguments["override_during"], "apply", "plan") == "plan"
}

func (d testDecoder) overrides(blocks hcl.Blocks, duringPlan bool) (overrides []Override) {
	for _, block := range blocks {
		kind, isOverride := strings.CutPrefix(block.Type, "override_")
		if !isOverride {
			continue
		}
		values := "values"
		if kind == "module" {
			values = "outputs"
		}
		arguments := d.content(block.Body, schema("target! "+values+d.during())).Attributes
		if arguments["target"] == nil {
			continue
		}
		switch target, ok := d.target(arguments["target"].Expr); {
		case !ok:
		case target.IsModule() != (kind == "module") || kind != "module" && target.Resource.Mode.Keyword() != kind:
			d.fail(arguments["target"].Range, "Invalid override target", "%s is no target for %s. Use override_resource, override_data or override_module to match.", target, block.Type)
		case kind == "module" && target.String() != target.Keyless().String():
			d.refuse(arguments["target"].Range, "override_module for a single instance")
		default:
			overrides = append(overrides, Override{target, expression(arguments[values]), d.duringPlan(arguments, duringPlan), block.DefRange})
		}
	}
	return overrides
}

func (d testDecoder) mock(block *hcl.Block, file *TestFile) {
	kinds := []string{"mock_resource type", "mock_data type", "override_resource", "override_data"}
	content := d.content(block.Body, schema("alias"+d.dialect.Pick(" for_each", " source")+d.during(), kinds...))
	if each := content.Attributes["for_each"]; each != nil {
		d.refuse(each.Range, "for_each in a provider block")
	}
	p := &Provider{Name: block.Labels[0], Alias: d.text(content.Attributes["alias"]), Body: hcl.EmptyBody(), Empty: true, Range: block.DefRange}
	key := strings.TrimSuffix(p.Name+"."+p.Alias, ".")
	if file.Providers[key] != nil {
		d.fail(block.DefRange, "Duplicate provider block", "The file has a provider %s already. Give one of the two an alias.", key)
	}
	blocks := content.Blocks
	if source := content.Attributes["source"]; source != nil {
		blocks = append(d.mockFiles(source, schema("", kinds...)), blocks...) // the later wins
	}
	mock := &Mock{Defaults: map[addrs.Resource]Override{}, DuringPlan: d.duringPlan(content.Attributes, false)}
	mock.Overrides = d.overrides(blocks, mock.DuringPlan)
	for _, nested := range blocks {
		if keyword, isDefaults := strings.CutPrefix(nested.Type, "mock_"); isDefaults {
			mode, _ := addrs.ModeOf(keyword)
			arguments := d.content(nested.Body, schema("defaults"+d.during())).Attributes
			mock.Defaults[addrs.Resource{Mode: mode, Type: nested.Labels[0]}] = Override{
				Values: expression(arguments["defaults"]), DuringPlan: d.duringPlan(arguments, mock.DuringPlan), Range: nested.DefRange}
		}
	}
	file.Providers[key], file.Mocks[key] = p, mock
}

// mockFiles returns the blocks of the .tfmock.hcl files in a folder.
func (d testDecoder) mockFiles(source *hcl.Attribute, s *hcl.BodySchema) (blocks hcl.Blocks) {
	dir := d.text(source)
	entries, err := os.ReadDir(dir)
	if err != nil {
		d.fail(source.Expr.Range(), "Failed to read mock data directory", "%v.", err)
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".tfmock.hcl") && !strings.HasSuffix(entry.Name(), ".tfmock.json") {
			continue
		}
		if file, diags := d.loader.parseFile(path.Join(dir, entry.Name())); !d.add(diags) {
			blocks = append(blocks, d.content(file.Body, s).Blocks...)
		}
	}
	return blocks
}
