package runner_test

// These tests stand for a program outside the module, and so import nothing of internal/ but the test helpers.

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testcontainers/testcontainers-go"

	"labctl/internal/testing/nodetest"
	"labctl/runner"
)

type echo struct{}

func (echo) Command(c *runner.Conn, call runner.ShellCall) (runner.Exit, error) {
	_, err := fmt.Fprintln(c.Writer(runner.Stdout), "attended:", call.Args)
	return runner.Exit{Code: 5}, err
}

func (echo) EngineRuns() func() { return func() {} }

func TestAProgramThatImportsTheRunnerIsItsOwnAgentAndKeepsRyuk(t *testing.T) {
	const ryukOff = "TESTCONTAINERS_RYUK_DISABLED"
	before := os.Getenv(ryukOff)
	lab := nodetest.Lab(t, "[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		r, err := runner.New(t.Context(), lab, runner.Options{Runtime: runtime})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		session, err := r.Start(t.Context(), lab)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		session.Attend(echo{})
		var output strings.Builder
		command := runner.Command{Argv: []string{"bash", "-c", "echo 2 | jq .+1; LABCTL_SHELL=1 labctl hint"}}
		exit, err := session.Node("control").Exec(t.Context(), command, runner.Streams{Stdout: &output})
		if err != nil || exit.Code != 5 || output.String() != "3\nattended: [hint]\n" {
			t.Errorf("got %q, %v, %v", output.String(), exit, err)
		}
	})
	if os.Getenv(ryukOff) != before || before == "" && testcontainers.ReadConfig().Config.RyukDisabled {
		t.Error("the runner switched Ryuk off for the whole program")
	}
	if os.Getenv("HOST_PROC") == os.DevNull {
		t.Error("the runner left HOST_PROC set")
	}
}

func TestEveryInternalTypeInAnExportedSignatureHasAnAlias(t *testing.T) {
	aliased, named := map[string]bool{}, map[string]string{}
	for _, dir := range []string{"runner", "grader", "grader/report", "labs"} {
		files, _ := filepath.Glob(filepath.Join("..", dir, "*.go"))
		for _, name := range files {
			if !strings.HasSuffix(name, "_test.go") {
				collectInternalTypes(t, name, aliased, named)
			}
		}
	}
	if len(named) == 0 {
		t.Fatal("found no signatures")
	}
	for name, file := range named {
		if !aliased[name] {
			t.Errorf("%s exports a signature with %s: give that type an alias in an aliases.go", file, name)
		}
	}
}

func collectInternalTypes(t *testing.T, name string, aliased map[string]bool, named map[string]string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	internal := map[string]bool{}
	for _, imported := range file.Imports {
		if from := strings.Trim(imported.Path.Value, `"`); strings.HasPrefix(from, "labctl/internal/") {
			internal[path.Base(from)] = true
		}
	}
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt, *ast.ValueSpec:
			return false
		case *ast.FuncDecl:
			return node.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"))
		case *ast.TypeSpec:
			if node.Assign.IsValid() {
				aliased[types.ExprString(node.Type)] = true
			}
		case *ast.SelectorExpr:
			if internal[types.ExprString(node.X)] {
				named[types.ExprString(node)] = name
			}
		}
		return true
	})
}
