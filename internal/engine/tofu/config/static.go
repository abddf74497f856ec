package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/marks"
)

// Static evaluates an expression that is needed before any plan, such as a module's source.
// It may use variables, local values, paths and functions. For Terraform the variables must be const.
func (l *Loader) Static(m *Module, expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	if value, diags := expr.Value(nil); !diags.HasErrors() && len(expr.Variables()) == 0 {
		return value, nil
	}
	s := static{Loader: l, at: expr.Range(), values: map[string]cty.Value{}, functions: funcs.Table(funcs.Options{Dialect: l.Dialect})}
	return s.eval(m, expr)
}

// static is one call of Static.
type static struct {
	*Loader
	at        hcl.Range
	functions map[string]function.Function
	values    map[string]cty.Value // by address; unset while one is being worked out
}

func (s static) eval(m *Module, expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	roots := map[string]map[string]cty.Value{}
	for _, traversal := range expr.Variables() {
		ref, diags := addrs.ParseReference(traversal)
		if diags.HasErrors() {
			return cty.DynamicVal, diags
		}
		address := m.Addr.Prefix() + ref.Subject()
		value, begun := s.values[address]
		if begun && value == cty.NilVal {
			return cty.DynamicVal, diag.Error(&ref.Range, "Circular reference", "%s is defined in terms of itself.", ref.Subject())
		}
		if !begun {
			s.values[address] = cty.NilVal
			if value, diags = s.resolve(m, ref); diags.HasErrors() {
				return cty.DynamicVal, diags
			}
			s.values[address] = value
		}
		if roots[ref.Root] == nil {
			roots[ref.Root] = map[string]cty.Value{}
		}
		roots[ref.Root][ref.Name] = value
	}
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: s.functions}
	for root, values := range roots {
		scope.Variables[root] = cty.ObjectVal(values)
	}
	return expr.Value(scope)
}

func (s static) resolve(m *Module, ref addrs.Reference) (cty.Value, hcl.Diagnostics) {
	switch subject := ref.Subject(); {
	case subject == "path.module":
		return cty.StringVal(m.Dir), nil
	case subject == "path.root":
		return cty.StringVal("."), nil
	case subject == "terraform.workspace" || subject == s.Dialect.Command+".workspace":
		return cty.StringVal(s.Workspace), nil
	case ref.Root == "local" && m.Locals[ref.Name] != nil:
		return s.eval(m, m.Locals[ref.Name].Expr)
	case ref.Root == "var" && m.Variables[ref.Name] != nil:
		return s.variable(m, m.Variables[ref.Name])
	case ref.Root == "local":
		return cty.DynamicVal, diag.Error(&ref.Range, "Undefined local", "There is no %s.", subject)
	case ref.Root == "var":
		return cty.DynamicVal, diag.Error(&ref.Range, "Undefined variable", "There is no %s.", subject)
	}
	return cty.DynamicVal, diag.Error(&ref.Range, s.Dialect.Pick("Dynamic value in static context", "Invalid module source"),
		"%s is not known before a plan, and this value is needed earlier. Use variables and local values.", ref.Subject())
}

func (s static) variable(m *Module, v *Variable) (cty.Value, hcl.Diagnostics) {
	if s.Dialect.Terraform && !v.Const {
		return cty.DynamicVal, diag.Error(&s.at, "Unknown module source", "This is needed before a plan, so var.%s must have const = true.", v.Name)
	}
	value := v.Default
	if m.Call != nil && m.Call.Arguments[v.Name] != nil {
		var diags hcl.Diagnostics
		if value, diags = s.eval(m.Parent, m.Call.Arguments[v.Name].Expr); diags.HasErrors() {
			return value, diags
		}
	} else if m.Call == nil && s.Given != nil {
		if given, ok := s.Given(m, v); ok {
			value = given
		}
	}
	if value == cty.NilVal {
		diags := diag.Error(&s.at, s.Dialect.Pick("Unable to compute static value", "Unknown module source"), "This is needed before a plan, but var.%s has no value. Give it one, to init too.", v.Name)
		if !s.Dialect.Terraform && m.Call == nil {
			diags = append(diags, diag.Error(&v.Range, "Failed to request input from user for variable var."+v.Name, "Set it with -var, in terraform.tfvars or in TF_VAR_%s.", v.Name)...)
		}
		return cty.DynamicVal, diags
	}
	value, diags := v.Accept(value, &v.Range)
	if v.Sensitive || v.Ephemeral {
		value = value.Mark(marks.Sensitive)
	}
	return value, diags
}

// staticText is Static for a string. An absent expression gives "".
func (l *Loader) staticText(m *Module, expr hcl.Expression, name string) (string, hcl.Diagnostics) {
	if expr == nil {
		return "", nil
	}
	value, diags := l.Static(m, expr)
	if diags.HasErrors() {
		return "", diags
	}
	value, err := convert.Convert(value, cty.String)
	if err != nil || value.IsMarked() || !value.IsKnown() {
		return "", diag.Error(expr.Range().Ptr(), "Unsuitable value type", "%s must be a string, and not sensitive.", name)
	}
	if value.IsNull() {
		return "", nil
	}
	return value.AsString(), nil
}
