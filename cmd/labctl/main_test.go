package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"labctl/internal/testing/nodetest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"labctl": main}) }

// TestScripts runs the scenarios in testdata/script on the real binary. In them $REPO is the checkout,
// $GREET is a small lab, and `exits N COMMAND...` is exec for a command that must exit with N.
func TestScripts(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("GREET", filepath.Join(repo, "cmd", "labctl", "testdata", "greet"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits N COMMAND...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}
