package command

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/files"
)

// formatter is one run of fmt.
type formatter struct {
	*session
	list, write, diff, check, recursive bool
	changed                             bool
}

func (s *session) format() int {
	f := &formatter{session: s}
	s.flags.BoolVar(&f.list, "list", true, "name the files that differ")
	s.flags.BoolVar(&f.write, "write", true, "rewrite them")
	s.flags.BoolVar(&f.diff, "diff", false, "show the differences")
	s.flags.BoolVar(&f.check, "check", false, "change nothing, and exit with 3 if a file differs")
	s.flags.BoolVar(&f.recursive, "recursive", false, "go into sub-folders")
	if !s.parse(0, -1) {
		return s.status
	}
	if len(s.args) == 0 {
		s.args = []string{"."}
	}
	for _, path := range s.args {
		switch info, err := os.Stat(path); {
		case path == "-":
			f.standardInput()
		case err != nil:
			s.keep(diag.Error(nil, "No file or directory at "+path, "%v.", err))
		case info.IsDir():
			f.folder(path)
		case f.formattable(path):
			f.file(filepath.Clean(path))
		default:
			s.keep(diag.Error(nil, "Only .tf, .tfvars, and .tftest.hcl files can be processed with "+s.style.Command+" fmt", "%s is none of these.", path))
		}
	}
	switch {
	case s.pending.HasErrors():
		return 2
	case f.check && f.changed:
		return 3
	}
	return 0
}

func (f *formatter) formattable(name string) bool {
	endings := []string{".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl"}
	if f.style.Terraform {
		endings = append(endings, ".tfmock.hcl")
	}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func (f *formatter) folder(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.keep(diag.Error(nil, "Cannot read directory "+dir, "%v.", err))
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() && f.recursive:
			f.folder(path)
		case !entry.IsDir() && f.formattable(path):
			f.file(path)
		}
	}
}

func (f *formatter) standardInput() {
	source, err := io.ReadAll(f.stdin)
	if err != nil {
		f.keep(diag.Error(nil, "Failed to read <stdin>", "%v.", err))
	}
	f.list = false
	if reformat, ok := f.reformat("<stdin>", source); ok && !f.check && !f.diff {
		f.printf("%s", reformat)
	}
}

func (f *formatter) file(path string) {
	source, err := files.Read(path)
	if err != nil {
		f.keep(diag.Error(nil, "Failed to read file "+path, "%v.", err))
		return
	}
	switch reformat, ok := f.reformat(path, source); {
	case !ok || f.check:
	case !f.write && !f.list && !f.diff:
		f.printf("%s", reformat)
	case f.write && !bytes.Equal(source, reformat):
		if err := files.Write(path, reformat); err != nil {
			f.keep(diag.Error(nil, "Failed to write "+path, "%v.", err))
		}
	}
}

// reformat returns a file in the standard layout, and reports on it if that differs.
func (f *formatter) reformat(name string, source []byte) ([]byte, bool) {
	_, diags := f.loader.Parse(name, source)
	if !f.keep(slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Lacking) })) {
		return nil, false
	}
	file, diags := hclwrite.ParseConfig(source, name, hcl.InitialPos)
	if !f.keep(diags) {
		return nil, false
	}
	modernise(file.Body(), false)
	reformat := file.Bytes()
	if !bytes.Equal(source, reformat) {
		f.changed = true
		if f.list {
			f.printf("%s\n", name)
		}
		if f.diff {
			f.printf("%s", udiff.Unified("old/"+name, "new/"+name, string(source), string(reformat)))
		}
	}
	return reformat, true
}

// modernise quotes labels, and rewrites old spellings of types and of lone interpolations.
func modernise(body *hclwrite.Body, variable bool) {
	for name, attribute := range body.Attributes() {
		tokens := attribute.Expr().BuildTokens(nil)
		if variable && name == "type" {
			body.SetAttributeRaw(name, modernType(tokens))
		} else {
			body.SetAttributeRaw(name, unwrap(tokens))
		}
	}
	for _, block := range body.Blocks() {
		block.SetLabels(block.Labels())
		modernise(block.Body(), block.Type() == "variable")
	}
}

func modernType(tokens hclwrite.Tokens) hclwrite.Tokens {
	switch text := strings.TrimSpace(string(tokens.Bytes())); text {
	case `"string"`:
		return hclwrite.TokensForIdentifier("string")
	case `"list"`, `"map"`:
		return hclwrite.TokensForFunctionCall(strings.Trim(text, `"`), hclwrite.TokensForIdentifier("string"))
	case "list", "map", "set":
		return hclwrite.TokensForFunctionCall(text, hclwrite.TokensForIdentifier("any"))
	}
	return tokens
}

// unwrap turns "${x}" into x.
func unwrap(tokens hclwrite.Tokens) hclwrite.Tokens {
	expr, diags := hclsyntax.ParseExpression(tokens.Bytes(), "", hcl.InitialPos)
	if _, lone := expr.(*hclsyntax.TemplateWrapExpr); !lone || diags.HasErrors() || len(tokens) < 5 || tokens[0].Type != hclsyntax.TokenOQuote {
		return tokens
	}
	isNewline := func(token *hclwrite.Token) bool { return token.Type == hclsyntax.TokenNewline }
	inner := tokens[2 : len(tokens)-2]
	for isNewline(inner[0]) {
		inner = inner[1:]
	}
	for isNewline(inner[len(inner)-1]) {
		inner = inner[:len(inner)-1]
	}
	if slices.ContainsFunc(inner, isNewline) && (inner[0].Type != hclsyntax.TokenOParen || inner[len(inner)-1].Type != hclsyntax.TokenCParen) {
		return hclwrite.TokensForFunctionCall("", inner)[1:]
	}
	return inner
}
