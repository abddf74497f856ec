package command

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/plans"
)

// variableFlag is one -var or -var-file.
type variableFlag struct {
	file bool
	text string
}

func (s *session) variableFlags() {
	s.flags.Func("var", "set a variable, as `NAME=VALUE`", func(text string) error {
		s.variables = append(s.variables, variableFlag{false, text})
		return nil
	})
	s.flags.Func("var-file", "set variables from a `file`", func(text string) error {
		s.variables = append(s.variables, variableFlag{true, text})
		return nil
	})
}

// setting is a value given for a variable: an argument in a file, or else text.
type setting struct {
	attribute *hcl.Attribute
	text      string
}

// settings gathers the values given, the later over the earlier. Ambient includes the environment and the files that load by themselves.
func (s *session) settings(root *config.Module, ambient bool) (map[string]setting, bool) {
	settings, ok := map[string]setting{}, true
	var sources []variableFlag
	if ambient {
		for name := range root.Variables {
			if text, set := os.LookupEnv("TF_VAR_" + name); set {
				settings[name] = setting{text: text}
			}
		}
		sources = automaticFiles(".")
	}
	for _, source := range append(sources, s.variables...) {
		name, text, assigns := strings.Cut(source.text, "=")
		switch {
		case source.file:
			ok = s.readVariables(root, source.text, settings) && ok
		case !assigns:
			ok = s.keep(diag.Error(nil, "Invalid -var option", "%q has no equals sign. Write -var NAME=VALUE.", source.text))
		case strings.HasSuffix(name, " "):
			ok = s.keep(diag.Error(nil, "Invalid -var option", "Write %q with no space before the equals sign.", source.text))
		case root.Variables[name] == nil:
			ok = s.keep(diag.Error(nil, "Value for undeclared variable", "-var sets %q, but no variable block has that name.%s", name, suggest.Hint(name, config.Names(root.Variables))))
		default:
			settings[name] = setting{text: text}
		}
	}
	return settings, ok
}

func automaticFiles(dir string) (sources []variableFlag) {
	entries, _ := os.ReadDir(dir) // the configuration was just read from there
	var later []variableFlag
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), ".json"); name == "terraform.tfvars" {
			sources = append(sources, variableFlag{true, path.Join(dir, entry.Name())})
		} else if strings.HasSuffix(name, ".auto.tfvars") {
			later = append(later, variableFlag{true, path.Join(dir, entry.Name())})
		}
	}
	return append(sources, later...)
}

// readVariables adds the values in a file to settings. Without a root it takes every name.
func (s *session) readVariables(root *config.Module, path string, settings map[string]setting) bool {
	data, err := files.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s.keep(diag.Error(nil, "Failed to read variables file", "Given variables file %s does not exist.", path))
	}
	if err != nil {
		return s.keep(diag.Error(nil, "Failed to read variables file", "%v.", err))
	}
	file, diags := s.loader.Parse(path, data)
	if !s.keep(diags) {
		return false
	}
	if body, native := file.Body.(*hclsyntax.Body); native && len(body.Blocks) > 0 && body.Blocks[0].Type == "variable" {
		return s.keep(diag.Error(&body.Blocks[0].TypeRange, "Variable declaration in .tfvars file", "A variable block belongs in a .tf file. Here, write NAME = VALUE."))
	}
	attributes, diags := file.Body.JustAttributes()
	for _, attribute := range config.Sorted(attributes) {
		if root == nil || root.Variables[attribute.Name] != nil {
			settings[attribute.Name] = setting{attribute: attribute}
			continue
		}
		s.undeclared++
		switch s.undeclared {
		case 1, 2:
			s.keep(diag.Warning(nil, "Value for undeclared variable", "%s:%d sets %q, but no variable block has that name.%s",
				path, attribute.Range.Start.Line, attribute.Name, suggest.Hint(attribute.Name, config.Names(root.Variables))))
		case 3:
			s.keep(diag.Warning(nil, "Values for undeclared variables", "There are more, starting with %q in %s.", attribute.Name, path))
		}
	}
	return s.keep(diags)
}

// evaluate gives a setting's value, and notes where in a file it was given.
func (s *session) evaluate(v *config.Variable, given setting) (cty.Value, bool) {
	value := cty.StringVal(given.text)
	var diags hcl.Diagnostics
	if given.attribute != nil {
		value, diags = given.attribute.Expr.Value(nil)
		s.givenAt[v.Name] = given.attribute.Expr.Range()
	} else if !v.Literal() {
		var expr hcl.Expression
		if expr, diags = s.loader.ParseExpression("<value for var."+v.Name+">", given.text); !diags.HasErrors() {
			value, diags = expr.Value(nil)
		}
	}
	return value, s.keep(diags)
}

// givenEarly returns the value given for a variable while the configuration is being loaded.
func (s *session) givenEarly(root *config.Module, v *config.Variable) (cty.Value, bool) {
	if s.early == nil {
		undeclared := s.undeclared
		s.early, _ = s.settings(root, true) // its errors have been kept
		s.undeclared = undeclared           // the files are read again for the plan
	}
	given, set := s.early[v.Name]
	if !set {
		return cty.NilVal, false
	}
	return s.evaluate(v, given)
}

// variableValues returns the values of the root variables that are given one, and asks for those that must be.
// With lenient, one that has none is left to be unknown.
func (s *session) variableValues(root *config.Module, lenient bool) (map[string]plans.Value, bool) {
	settings, ok := s.settings(root, true)
	if !ok {
		return nil, false
	}
	values := map[string]plans.Value{}
	for _, v := range config.Sorted(root.Variables) {
		given, set := settings[v.Name]
		if !set && (!v.Required() || lenient) {
			continue
		}
		if !set && s.input && s.stream == nil {
			var description []string
			if v.Description != "" {
				description = strings.Split(strings.TrimRight(v.Description, "\n"), "\n")
			}
			ask := s.ask
			if v.Sensitive || v.Ephemeral {
				ask = s.askSecret
			}
			answer, err := ask("var."+v.Name, description...)
			given.text, set = answer, err == nil
		}
		if !set {
			ok = s.keep(diag.Error(&v.Range, "No value for required variable", "%s has no default. Give it a value with -var %[1]s=VALUE, in terraform.tfvars, or in TF_VAR_%[1]s.", v.Name))
			continue
		}
		value, valid := s.evaluate(v, given)
		values[v.Name], ok = plans.Value{Value: value}, ok && valid
	}
	return values, ok
}
