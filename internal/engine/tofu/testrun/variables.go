package testrun

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/plans"
)

func (f *File) context(names map[string]cty.Value) *hcl.EvalContext {
	return &hcl.EvalContext{Variables: names, Functions: funcs.Table(funcs.Options{Dialect: f.Host.Dialect})}
}

// variables returns what var and run stand for in a run, and the values for its module's variables.
// The run's own come first, then the file's, then those given to the command. Each may use those that come after it.
func (f *File) variables(run *config.Run, root *config.Module) (names map[string]cty.Value, given map[string]plans.Value, diags hcl.Diagnostics) {
	values := map[string]cty.Value{}
	for _, v := range f.wanted(run, root) {
		if value, set := f.Given(v); set {
			values[v.Name] = value
		} else if declared := f.Declared[v.Name]; declared != nil && !declared.Required() {
			values[v.Name] = declared.Default
		}
	}
	context := f.context(map[string]cty.Value{"run": cty.ObjectVal(f.outputs)})
	for layer, attributes := range []hcl.Attributes{f.Variables, run.Variables} {
		for _, attribute := range inOrder(attributes) {
			context.Variables["var"] = cty.ObjectVal(values)
			if missing := f.undeclared(attribute.Expr, values); missing != nil {
				// A variable of the file may need a run that is yet to come. It is at fault only where it is used.
				if layer == 1 || root.Variables[attribute.Name] != nil && run.Variables[attribute.Name] == nil {
					diags = append(diags, missing...)
				}
				continue
			}
			value, more := attribute.Expr.Value(context)
			values[attribute.Name], diags = value, append(diags, more...)
		}
	}
	for _, attribute := range config.Sorted(run.Variables) {
		if root.Variables[attribute.Name] == nil && f.Host.Dialect.Terraform && !slices.Contains(variablesIn(runExpressions(run)...), attribute.Name) {
			diags = append(diags, diag.Warning(&attribute.NameRange, "Value for undeclared variable", "The module under test declares no variable %q.", attribute.Name)...)
		}
	}
	given, failed := map[string]plans.Value{}, diags.HasErrors()
	for _, v := range config.Sorted(root.Variables) {
		if value, set := values[v.Name]; set {
			given[v.Name] = plans.Value{Value: value}
		} else if v.Required() && !failed {
			diags = append(diags, diag.Error(&v.Range, "No value for required variable", "%s has no default. Set it in a variables block of the run or of the test file.", v.Name)...)
		}
	}
	context.Variables["var"] = cty.ObjectVal(values)
	return context.Variables, given, diags
}

// variablesIn returns the names of the variables that an expression uses.
func variablesIn(expressions ...hcl.Expression) (names []string) {
	for _, ref := range addrs.References(expressions...) {
		if ref.Root == "var" {
			names = append(names, ref.Name)
		}
	}
	return names
}

func runExpressions(run *config.Run) (expressions []hcl.Expression) {
	for _, attribute := range run.Variables {
		expressions = append(expressions, attribute.Expr)
	}
	for _, assert := range run.Asserts {
		expressions = append(expressions, assert.Test, assert.Message)
	}
	return expressions
}

// wanted returns the variables for which the command may have a value: those declared, and those that the test only uses.
func (f *File) wanted(run *config.Run, root *config.Module) []*config.Variable {
	wanted, expressions := map[string]*config.Variable{}, runExpressions(run)
	for _, attribute := range f.Variables {
		expressions = append(expressions, attribute.Expr)
	}
	for _, provider := range f.Providers {
		attributes, _ := provider.Body.JustAttributes() // it complains of nested blocks, but gives the arguments
		for _, attribute := range attributes {
			expressions = append(expressions, attribute.Expr)
		}
	}
	for _, name := range variablesIn(expressions...) {
		wanted[name] = &config.Variable{Name: name, Type: cty.DynamicPseudoType}
	}
	maps.Copy(wanted, root.Variables)
	maps.Copy(wanted, f.Declared)
	return config.Sorted(wanted)
}

// inOrder returns the arguments of a variables block, each after the others that it uses.
func inOrder(attributes hcl.Attributes) (ordered []*hcl.Attribute) {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if attributes[name] == nil || seen[name] {
			return
		}
		seen[name] = true
		for _, used := range variablesIn(attributes[name].Expr) {
			visit(used)
		}
		ordered = append(ordered, attributes[name])
	}
	for _, name := range config.Names(attributes) {
		visit(name)
	}
	return ordered
}

// undeclared reports the variables and runs that an expression uses, and that have no value yet.
func (f *File) undeclared(expr hcl.Expression, values map[string]cty.Value) (diags hcl.Diagnostics) {
	for _, traversal := range expr.Variables() {
		step, named := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr)
		at := traversal.SourceRange().Ptr()
		if _, set := values[step.Name]; named && !set && traversal.RootName() == "var" {
			diags = append(diags, diag.Error(at, f.Host.Dialect.Pick("Unsupported attribute", "Reference to unavailable variable"), "Neither the test file nor the command gives %s a value.", step.Name)...)
		}
		if _, done := f.outputs[step.Name]; named && !done && traversal.RootName() == "run" {
			diags = append(diags, diag.Error(at, f.Host.Dialect.Pick("Unsupported attribute", "Reference to unknown run block"), "No run named %q comes before this one in the file.", step.Name)...)
		}
	}
	return diags
}

// places returns where in the test file each variable of a run is set.
func (f *File) places(run *config.Run) map[string]hcl.Range {
	places := map[string]hcl.Range{}
	for _, attributes := range []hcl.Attributes{f.Variables, run.Variables} {
		for name, attribute := range attributes {
			places[name] = attribute.Expr.Range()
		}
	}
	return places
}

// boundBody is a block of a test file that stands in a module, and still sees the test's names.
type boundBody struct {
	hcl.Body
	context *hcl.EvalContext
}

type boundExpression struct {
	hcl.Expression
	context *hcl.EvalContext
}

func (e boundExpression) Variables() []hcl.Traversal { return nil }

func (e boundExpression) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return e.Expression.Value(e.context)
}

func (b boundBody) Content(schema *hcl.BodySchema) (*hcl.BodyContent, hcl.Diagnostics) {
	content, diags := b.Body.Content(schema)
	for name, attribute := range content.Attributes {
		bound := *attribute
		bound.Expr = boundExpression{attribute.Expr, b.context}
		content.Attributes[name] = &bound
	}
	for i, block := range content.Blocks {
		bound := *block
		bound.Body = boundBody{block.Body, b.context}
		content.Blocks[i] = &bound
	}
	return content, diags
}
