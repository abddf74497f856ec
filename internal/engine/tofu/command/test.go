package command

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/engine/tofu/testrun"
	"labctl/internal/engine/tofu/workdir"
)

func (s *session) testDirectoryFlag() *string {
	return s.flags.String("test-directory", "tests", "look for test files in this `folder` too")
}

// loadTests reads the test files, and the modules that their runs name.
func (s *session) loadTests(dir string) (tests []*config.TestFile, trees []*config.Module, ok bool) {
	tests, diags := s.loader.LoadTests(filepath.ToSlash(dir))
	if !s.keep(diags) {
		return nil, nil, false
	}
	ok = true
	for _, file := range tests {
		for _, run := range file.Runs {
			if run.HasModule() {
				tree, diags := s.loader.LoadRun(run)
				trees, ok = append(trees, tree), s.keep(diags) && ok
			}
		}
	}
	return tests, trees, ok
}

// testsInstalled checks that init has seen the modules of the tests, and their providers.
func (s *session) testsInstalled(trees []*config.Module) bool {
	for _, tree := range trees {
		records := workdir.InstalledModules()
		for _, m := range tree.All() {
			if _, found := records[m.Key()]; !found {
				return s.keep(s.notInstalled(m))
			}
		}
		if !s.installed(tree, states.New()) {
			return false
		}
	}
	return true
}

func (s *session) test() int {
	dir := s.testDirectoryFlag()
	var filters []string
	s.flags.Func("filter", "run only this test `file`", func(name string) error {
		filters = append(filters, path.Clean(filepath.ToSlash(name)))
		return nil
	})
	asJSON := s.flags.Bool("json", false, "print JSON, a message a line")
	verbose := s.flags.Bool("verbose", false, "print each run's plan or state")
	s.parallelismFlag()
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	s.style.Verbose = *verbose && s.style.Terraform
	if *asJSON {
		s.startStream()
	}
	root, ok := s.load()
	if !ok {
		return 1
	}
	tests, trees, ok := s.loadTests(*dir)
	if !ok || !s.installed(root, states.New()) || !s.testsInstalled(trees) {
		return 1
	}
	if filters != nil {
		tests = slices.DeleteFunc(tests, func(file *config.TestFile) bool { return !slices.Contains(filters, file.Path) })
		if len(tests) == 0 && !s.style.Terraform {
			s.keep(diag.Warning(nil, "No tests were found", "-filter takes the path of a test file from this folder, such as tests/main.tftest.hcl."))
		}
	}
	view := &testView{session: s, verbose: *verbose}
	view.begin(tests)
	for _, file := range tests {
		if !s.testFile(file, view) {
			return 1
		}
	}
	return view.end()
}

// testFile runs one file. It is false if the variables given to the command cannot be read.
func (s *session) testFile(test *config.TestFile, view *testView) bool {
	given, ok := s.testVariables(path.Dir(test.Path))
	if !ok {
		return false
	}
	host := s.host()
	host.Report = s.logProgress
	file := &testrun.File{TestFile: test, Host: host, Loader: s.loader, Given: func(v *config.Variable) (cty.Value, bool) {
		found, set := given[v.Name]
		if !set {
			return cty.NilVal, false
		}
		return s.evaluate(v, found)
	}}
	view.beginFile(test)
	for _, run := range test.Runs {
		view.run(file.Do(s.ctx, run))
	}
	view.endFile(file.TearDown(s.ctx))
	return true
}

// testVariables gathers every value given, declared or not, since each run may have another module.
// The variable files beside a test file come after those of the root module.
func (s *session) testVariables(dir string) (map[string]setting, bool) {
	given, ok := map[string]setting{}, true
	for _, entry := range os.Environ() {
		if assignment, isVariable := strings.CutPrefix(entry, "TF_VAR_"); isVariable {
			name, text, _ := strings.Cut(assignment, "=")
			given[name] = setting{text: text}
		}
	}
	for _, source := range slices.Concat(automaticFiles("."), automaticFiles(dir), s.variables) {
		switch name, text, assigns := strings.Cut(source.text, "="); {
		case source.file:
			ok = s.readVariables(nil, source.text, given) && ok
		case assigns:
			given[name] = setting{text: text}
		default:
			ok = s.keep(diag.Error(nil, "Invalid -var option", "%q has no equals sign. Write -var NAME=VALUE.", source.text))
		}
	}
	return given, ok
}
