package funcs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"labctl/internal/engine/tofu/dialect"
	"labctl/internal/engine/tofu/files"
)

func absolutePath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	return filepath.ToSlash(absolute), err
}

func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}

func readFile(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	data, err := files.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = function.NewArgErrorf(0, "no file exists at %q; functions read files before any resource is made, so use the attributes of a resource that makes it", path)
	}
	return string(data), err
}

func readText(path string) (string, error) {
	text, err := readFile(path)
	if err == nil && !utf8.ValidString(text) {
		err = fmt.Errorf("%s is not UTF-8 text; filebase64 reads any file", path)
	}
	return text, err
}

func readBase64(path string) (string, error) {
	content, err := readFile(path)
	return base64.StdEncoding.EncodeToString([]byte(content)), err
}

// fileFunc is a file's digest. The real tools blame the call, not the argument, for a missing file.
func fileFunc(transform func(string) string) function.Function {
	return textFunc(func(path string) (string, error) {
		content, err := readFile(path)
		if argument, ok := errors.AsType[function.ArgError](err); ok {
			err = errors.New(argument.Error())
		}
		return transform(content), err
	})
}

func fileExistsFunc() function.Function {
	return define(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		path, err := expandHome(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return cty.False, nil
		}
		if err == nil && !info.Mode().IsRegular() {
			err = function.NewArgErrorf(0, "%q is not a regular file", path)
		}
		return cty.True, err
	}, cty.String)
}

func fileSetFunc() function.Function {
	return pairFunc(cty.Set(cty.String), func(folder, pattern string) (cty.Value, error) {
		matches, err := doublestar.FilepathGlob(filepath.Join(folder, pattern))
		if err != nil {
			return cty.NilVal, fmt.Errorf("the pattern %q: %w", pattern, err)
		}
		var names []cty.Value
		for _, match := range matches {
			name, relErr := filepath.Rel(folder, match)
			if info, err := os.Stat(match); err == nil && relErr == nil && info.Mode().IsRegular() {
				names = append(names, cty.StringVal(filepath.ToSlash(name)))
			}
		}
		if names == nil {
			return cty.SetValEmpty(cty.String), nil
		}
		return cty.SetVal(names), nil
	})
}

const maxTemplateDepth = 64

// templates renders templates, which may call any function, and so one another.
type templates struct {
	dialect dialect.Dialect
	table   map[string]function.Function
	depth   int
	// runaway is set at the depth limit. It fails every call until the outermost returns, or a template that calls itself twice would run for ever.
	runaway error
}

// function is templatefile or templatestring.
func (t *templates) function(fromFile bool) function.Function {
	return raw(func(args []cty.Value) (_ cty.Value, err error) {
		name, text := "<template>", args[0].AsString()
		if fromFile {
			name = text
			if text, err = readText(name); err != nil {
				return cty.NilVal, err
			}
		}
		return t.render(name, text, args[1])
	}, nil, function.Parameter{Name: "path", Type: cty.String}, function.Parameter{Name: "vars", Type: cty.DynamicPseudoType})
}

func (t *templates) render(name, text string, variables cty.Value) (cty.Value, error) {
	if t.depth == 0 {
		t.runaway = nil
	}
	if t.depth >= maxTemplateDepth || t.depth > 0 && t.dialect.Terraform {
		t.runaway = fmt.Errorf("templates call templates too deeply, at %s", name)
	}
	if t.runaway != nil {
		return cty.NilVal, t.runaway
	}
	if kind := variables.Type(); !kind.IsMapType() && !kind.IsObjectType() {
		return cty.NilVal, function.NewArgErrorf(1, "the template's variables must be a map or an object")
	}
	template, diags := hclsyntax.ParseTemplate([]byte(text), name, hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	scope := &hcl.EvalContext{Variables: variables.AsValueMap(), Functions: t.table}
	for _, traversal := range template.Variables() {
		if _, ok := scope.Variables[traversal.RootName()]; !ok {
			return cty.NilVal, function.NewArgErrorf(1, "the template uses %q at %s, but sees only the variables that are passed to it", traversal.RootName(), traversal[0].SourceRange())
		}
	}
	t.depth++
	value, diags := template.Value(scope)
	t.depth--
	if t.runaway != nil {
		return cty.NilVal, t.runaway
	}
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return value, nil
}
