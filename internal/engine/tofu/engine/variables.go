package engine

import (
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/marks"
)

func (s scope) input(v *config.Variable) bool {
	value, at := v.Default, v.Range
	if expr := givenFor(s.module.config, v.Name); expr != nil {
		var ok bool
		if value, ok = s.module.caller.eval(expr); !ok {
			return false
		}
		at = expr.Range()
		if !v.Ephemeral && marks.IsEphemeral(value) {
			return s.fail(at, s.Dialect.Pick("Variable does not allow ephemeral value", "Ephemeral value not allowed"), "This value is ephemeral, so the module's variable %q needs ephemeral = true.", v.Name)
		}
	} else if given, ok := s.variables[v.Name]; ok && s.module.config.Parent == nil {
		value = given.Value
		if s.GivenAt[v.Name].Filename != "" {
			at = s.GivenAt[v.Name]
		}
	} else if s.module.config.Parent == nil && s.phase == validating || v.Required() {
		value = cty.DynamicVal
	}
	value, diags := v.Accept(value, &at)
	if !s.add(diags) {
		return false
	}
	s.module.values["var."+v.Name] = markedAs(v, value)
	return true
}

func (s scope) validateVariable(v *config.Variable) bool {
	name := "var." + v.Name
	ok := s.conditions(subject{kind: "var", name: name, summary: "Invalid value for variable", variable: v}, v.Validations)
	if s.phase == validating {
		// Whether a module is valid does not depend on what one caller gives it.
		s.module.values[name] = markedAs(v, cty.UnknownVal(v.Type.WithoutOptionalAttributesDeep()))
	}
	return ok
}

// markedAs gives a value the marks that its variable declares.
func markedAs(v *config.Variable, value cty.Value) cty.Value {
	if v.Sensitive {
		value = value.Mark(marks.Sensitive)
	}
	if v.Ephemeral {
		value = value.Mark(marks.Ephemeral)
	}
	return value
}
