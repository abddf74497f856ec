package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/marks"
)

// Value returns a value as console and output print it.
func Value(value cty.Value) string {
	if t, ok := funcs.AsType(value); ok {
		return typeText(t, "")
	}
	return valueText(value, "")
}

func valueText(value cty.Value, indent string) string {
	t := value.Type()
	conversion := ""
	switch {
	case t.IsListType():
		conversion = "tolist"
	case t.IsSetType():
		conversion = "toset"
	case t.IsMapType():
		conversion = "tomap"
	}
	switch {
	case !value.IsKnown():
		return "(known after apply)"
	case value.HasMark(marks.Ephemeral):
		return "(ephemeral value)"
	case value.IsMarked():
		return "(sensitive value)"
	case value.IsNull() && t == cty.DynamicPseudoType:
		return "null"
	case value.IsNull() && t.IsPrimitiveType():
		return "to" + t.FriendlyName() + "(null)"
	case value.IsNull() && conversion != "":
		return conversion + "(null) /* of " + t.ElementType().FriendlyName() + " */"
	case value.IsNull():
		return "null /* " + t.FriendlyName() + " */"
	case t == cty.String:
		return stringText(value.AsString(), indent)
	case t == cty.Number:
		return value.AsBigFloat().Text('f', -1)
	case t == cty.Bool:
		return strconv.FormatBool(value.True())
	case t.IsCapsuleType():
		return "(a type)"
	case conversion != "":
		return conversion + "(" + collectionText(value, indent) + ")"
	}
	return collectionText(value, indent)
}

func collectionText(value cty.Value, indent string) string {
	keyed, brackets := value.Type().IsMapType() || value.Type().IsObjectType(), "[]"
	if keyed {
		brackets = "{}"
	}
	if value.LengthInt() == 0 {
		return brackets
	}
	var out strings.Builder
	inner := indent + "  "
	for key, element := range value.Elements() {
		if keyed {
			out.WriteString(inner + stringText(key.AsString(), inner) + " = " + valueText(element, inner) + "\n")
		} else {
			out.WriteString(inner + valueText(element, inner) + ",\n")
		}
	}
	return brackets[:1] + "\n" + out.String() + indent + brackets[1:]
}

func stringText(text, indent string) string {
	lines := strings.Split(text, "\n")
	if len(lines) == 1 {
		return strconv.Quote(text)
	}
	operator, delimiter := "<<", "EOT"
	if indent != "" {
		operator = "<<-"
	}
	for slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) == delimiter }) {
		delimiter += "_"
	}
	return operator + delimiter + "\n" + indent + strings.Join(append(lines, delimiter), "\n"+indent)
}

func typeText(t cty.Type, indent string) string {
	inner, body := indent+"    ", ""
	switch {
	case t.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			body += "\n" + inner + name + ": " + typeText(t.AttributeType(name), inner) + ","
		}
		if body != "" {
			body += "\n" + indent
		}
		return "object({" + body + "})"
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			body += "\n" + inner + typeText(element, inner) + ","
		}
		if body != "" {
			body += "\n" + indent
		}
		return "tuple([" + body + "])"
	case t.IsCollectionType():
		kind, _, _ := strings.Cut(t.FriendlyName(), " ")
		if element := t.ElementType(); element.IsObjectType() || element.IsTupleType() {
			return kind + "(\n" + inner + typeText(element, inner) + ",\n" + indent + ")"
		}
		return kind + "(" + typeText(t.ElementType(), indent) + ")"
	}
	return t.FriendlyName()
}
