package config

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plans"
)

// TestFile is a .tftest.hcl file.
type TestFile struct {
	Path      string
	Key       string // its name among modules, such as test.tests.main
	Variables hcl.Attributes
	Declared  map[string]*Variable // its variable blocks
	Providers map[string]*Provider // by local name, with ".alias" if there is one
	Mocks     map[string]*Mock     // for those of Providers that are mocked
	Overrides []Override
	Runs      []*Run
}

// Run is a run block.
type Run struct {
	Name      string
	PlanOnly  bool
	Options   plans.Options
	Variables hcl.Attributes
	Providers map[string]Passed // nil means all of the file's, by their own names
	Asserts   []Condition
	Expected  []Expected
	Overrides []Override
	// StateKey is the same for the runs that share a state. It is empty for the root module's.
	StateKey string
	Range    hcl.Range

	call *Call // its module block, if it has one
	key  string
}

// Expected is an item of expect_failures.
type Expected struct {
	Address string
	Range   hcl.Range
}

func (l *Loader) testStem(name string) (string, bool) {
	for _, ending := range []string{".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"} {
		if stem, found := strings.CutSuffix(name, ending); found && !strings.HasPrefix(path.Base(name), ".") {
			return stem, !l.Dialect.Terraform || strings.HasPrefix(ending, ".tftest")
		}
	}
	return "", false
}

// LoadTests reads the test files in the working folder and in dir, by name.
func (l *Loader) LoadTests(dir string) (tests []*TestFile, diags hcl.Diagnostics) {
	var names []string
	for _, folder := range slices.Compact([]string{".", path.Clean(dir)}) {
		entries, _ := os.ReadDir(folder) // no folder means no tests
		for _, entry := range entries {
			if _, isTest := l.testStem(entry.Name()); isTest && !entry.IsDir() {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
	}
	slices.Sort(names)
	for _, name := range names {
		stem, _ := l.testStem(name)
		if twin := stem + ".tofutest" + path.Ext(name); twin != name && slices.Contains(names, twin) {
			continue
		}
		file, found := l.parseFile(name)
		diags = append(diags, found...)
		if found.HasErrors() {
			continue
		}
		d := testDecoder{newDecoder(&Module{}, l.Dialect), l}
		tests = append(tests, d.file(name, "test."+strings.ReplaceAll(stem, "/", "."), file.Body))
		diags = append(diags, d.diags...)
	}
	return tests, diags
}

// HasModule reports whether the run has a module of its own in place of the root module.
func (r *Run) HasModule() bool { return r.call != nil }

// LoadRun reads anew the module that a run tests. If that is its own, its Call is the run's module block.
func (l *Loader) LoadRun(run *Run) (*Module, hcl.Diagnostics) {
	if run.call == nil {
		return l.Load()
	}
	l.modules = 0
	m := &Module{Call: run.call, testKey: run.key}
	if diags := l.place(m, &Module{Dir: "."}); diags != nil {
		return m, diags
	}
	return m, l.LoadCalls(m, l.decode(m))
}

// testDecoder reads one test file. Its module gathers the file's variable and provider blocks.
type testDecoder struct {
	*decoder
	loader *Loader
}

func (d testDecoder) file(name, key string, body hcl.Body) *TestFile {
	blocks := append([]string{"run name", "variables", "provider name", "mock_provider name"}, overrideBlocks()...)
	if d.dialect.Terraform {
		blocks = append(blocks, "test", "variable name")
	}
	content := d.content(body, schema("", blocks...))
	file := &TestFile{Path: name, Key: key, Variables: d.variables(content.Blocks), Declared: d.module.Variables, Providers: d.module.Providers,
		Mocks: map[string]*Mock{}, Overrides: d.overrides(content.Blocks, false)}
	for _, block := range content.Blocks {
		switch block.Type {
		case "test":
			d.flag(d.content(block.Body, schema("parallel")).Attributes["parallel"])
		case "variable":
			d.variable(block)
		case "provider":
			d.provider(block)
		case "mock_provider":
			d.mock(block, file)
		case "run":
			run := d.run(block)
			run.key = key + "." + run.Name
			if d.dialect.Terraform && slices.ContainsFunc(file.Runs, func(r *Run) bool { return r.Name == run.Name }) {
				d.fail(block.DefRange, `Duplicate "run" block names`, "Each run of a file needs a name of its own.")
			}
			file.Runs = append(file.Runs, run)
		}
	}
	return file
}

// single returns the block of a kind of which there may be one, or nil.
func (d testDecoder) single(blocks hcl.Blocks, kind string) *hcl.Block {
	found := blocks.OfType(kind)
	if len(found) == 0 {
		return nil
	}
	if len(found) > 1 {
		d.fail(found[1].DefRange, `Multiple "`+kind+`" blocks`, "There is one already at line %d. Join the two.", found[0].DefRange.Start.Line)
	}
	return found[0]
}

func (d testDecoder) variables(blocks hcl.Blocks) hcl.Attributes {
	block := d.single(blocks, "variables")
	if block == nil {
		return nil
	}
	attributes, diags := block.Body.JustAttributes()
	d.add(diags)
	return attributes
}

// keyword returns which of two bare words an argument is; without the argument, the first.
func (d testDecoder) keyword(attribute *hcl.Attribute, first, second string) string {
	if attribute == nil {
		return first
	}
	word := hcl.ExprAsKeyword(attribute.Expr)
	if word != first && word != second {
		d.fail(attribute.Expr.Range(), `Invalid "`+attribute.Name+`" keyword`, "Write %s or %s, without quotes.", first, second)
	}
	return word
}

func (d testDecoder) run(block *hcl.Block) *Run {
	content := d.content(block.Body, schema("command providers expect_failures"+d.dialect.Pick("", " state_key parallel"),
		append(overrideBlocks(), "plan_options", "variables", "assert", "module")...))
	run := &Run{Name: block.Labels[0], Range: block.DefRange, Options: plans.Options{Mode: plans.Normal},
		PlanOnly: d.keyword(content.Attributes["command"], "apply", "plan") == "plan", Variables: d.variables(content.Blocks),
		Asserts: d.conditions(content.Blocks, "assert"), Overrides: d.overrides(content.Blocks, false)}
	if !hclsyntax.ValidIdentifier(run.Name) {
		d.fail(block.LabelRanges[0], "Invalid run block name", "A name starts with a letter or underscore, and has only letters, digits, underscores and dashes.")
	}
	if options := d.single(content.Blocks, "plan_options"); options != nil {
		run.Options = d.planOptions(options)
	}
	if module := d.single(content.Blocks, "module"); module != nil {
		arguments := d.content(module.Body, schema("source! version")).Attributes
		run.call = &Call{Name: run.Name, source: expression(arguments["source"]), version: expression(arguments["version"]), Range: module.DefRange}
		run.StateKey = strings.TrimSuffix(path.Clean(d.text(arguments["source"])), ".")
	}
	if key := content.Attributes["state_key"]; key != nil {
		run.StateKey = d.text(key)
	}
	run.Providers = d.passedProviders(content.Attributes["providers"])
	for _, item := range d.list(content.Attributes["expect_failures"]) {
		run.Expected = append(run.Expected, d.expected(item))
	}
	return run
}

func (d testDecoder) expected(item hcl.Expression) Expected {
	traversal, diags := hcl.AbsTraversalForExpr(item)
	if d.add(diags) {
		return Expected{}
	}
	root := traversal.RootName()
	if name, named := traversal[len(traversal)-1].(hcl.TraverseAttr); named && len(traversal) == 2 && slices.Contains([]string{"var", "output", "check"}, root) {
		return Expected{root + "." + name.Name, item.Range()}
	}
	target, diags := addrs.TargetOf(traversal)
	if diags.HasErrors() || len(target.Module) > 0 || root == "local" {
		d.fail(item.Range(), "Invalid `expect_failures` reference", "Only what has conditions can be expected to fail: a variable, an output, a check, a resource or a data source of the module under test.")
	}
	return Expected{target.String(), item.Range()}
}

func (d testDecoder) planOptions(block *hcl.Block) plans.Options {
	arguments := d.content(block.Body, schema("mode refresh replace target")).Attributes
	options := plans.Options{Mode: plans.Mode(d.keyword(arguments["mode"], "normal", "refresh-only")), SkipRefresh: arguments["refresh"] != nil && !d.flag(arguments["refresh"])}
	if options.SkipRefresh && options.Mode == plans.RefreshOnly {
		d.fail(block.DefRange, "Incompatible plan options", "mode = refresh-only with refresh = false leaves nothing to do.")
	}
	for _, item := range d.list(arguments["target"]) {
		target, _ := d.target(item)
		options.Targets = append(options.Targets, target)
	}
	for _, item := range d.list(arguments["replace"]) {
		target, _ := d.target(item)
		options.Replace = append(options.Replace, addrs.Instance(target))
	}
	return options
}
