package command

import (
	"os"

	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
)

func (s *session) validate() int {
	asJSON := s.flags.Bool("json", false, "print JSON")
	noTests := s.flags.Bool("no-tests", false, "do not read the test files")
	testDir := s.testDirectoryFlag()
	s.variableFlags()
	if !s.parse(0, 1) {
		return s.status
	}
	if len(s.args) == 1 {
		if err := os.Chdir(s.args[0]); err != nil {
			return s.failWith("Failed to read module directory", err)
		}
	}
	root, ok := s.load()
	if ok && !*noTests {
		_, _, ok = s.loadTests(*testDir)
	}
	ok = ok && s.installed(root, states.New())
	if ok {
		_, ok = s.validEngine(root)
	}
	switch warned := len(s.pending) > 0; {
	case *asJSON:
		s.printJSON(jsonout.Validation(s.take(), s.loader.Files, s.style), true)
	case ok && warned:
		s.flush()
		s.printf("\n%s The configuration is valid, but there were some validation warnings\nas shown above.\n\n", s.style.Paint(render.Success, "Success!"))
	case ok:
		s.printf("%s The configuration is valid.\n", s.style.Paint(render.Success, "Success!"))
	}
	if !ok {
		return 1
	}
	return 0
}
