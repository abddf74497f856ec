package funcs

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"labctl/internal/engine/tofu/marks"
)

func sensitive(value cty.Value) cty.Value { return value.Mark(marks.Sensitive) }

func nonSensitive(value cty.Value) cty.Value {
	bare, others := value.Unmark()
	delete(others, marks.Sensitive)
	return bare.WithMarks(others)
}

func ephemeralAsNull(value cty.Value) cty.Value {
	bare, marked := value.UnmarkDeepWithPaths()
	bare, _ = cty.Transform(bare, func(path cty.Path, part cty.Value) (cty.Value, error) { // it never fails
		if slices.ContainsFunc(marked, func(m cty.PathValueMarks) bool { return m.Marks.Has(marks.Ephemeral) && m.Path.Equals(path) }) {
			return cty.NullVal(part.Type()), nil
		}
		return part, nil
	})
	_, sensitive := marks.Split(value)
	return marks.Apply(bare, sensitive)
}

func isSensitive(value cty.Value) cty.Value {
	if !value.HasMark(marks.Sensitive) && !value.IsKnown() {
		return cty.UnknownVal(cty.Bool)
	}
	return cty.BoolVal(value.HasMark(marks.Sensitive))
}

// typeCapsule carries the result of the console's type function.
var typeCapsule = cty.Capsule("type", reflect.TypeFor[cty.Type]())

func typeOf(value cty.Value) cty.Value { return cty.CapsuleVal(typeCapsule, new(value.Type())) }

// AsType returns the type that a call of type() gave, if the value is one.
func AsType(value cty.Value) (cty.Type, bool) {
	value, _ = value.Unmark()
	if value.Type() != typeCapsule || !value.IsKnown() || value.IsNull() {
		return cty.NilType, false
	}
	return *value.EncapsulatedValue().(*cty.Type), true
}

func conversionFunc(want cty.Type) function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) {
		converted, err := convert.Convert(args[0], want)
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(0, "cannot convert this %s to %s", args[0].Type().FriendlyName(), want.FriendlyNameForConstraint())
		}
		return converted, nil
	}, nil, anything("v"))
}
