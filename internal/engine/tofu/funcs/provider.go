package funcs

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// TerraformProvider starts the names of the functions of the built-in provider.
const TerraformProvider = "provider::terraform::"

func terraformProviderFuncs() map[string]function.Function {
	return map[string]function.Function{
		TerraformProvider + "decode_tfvars": define(cty.DynamicPseudoType, decodeVariables, cty.String),
		TerraformProvider + "encode_expr":   encoderFunc(encodeExpression),
		TerraformProvider + "encode_tfvars": encoderFunc(encodeVariables),
	}
}

// encoderFunc makes a function from any value, null too, to a string.
func encoderFunc(encode func(cty.Value) ([]byte, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(cty.String), nil
			}
			text, err := encode(args[0])
			return cty.StringVal(string(text)), err
		},
	})
}

func encodeExpression(value cty.Value) ([]byte, error) {
	return bytes.TrimSpace(hclwrite.Format(hclwrite.TokensForValue(value).Bytes())), nil
}

func encodeVariables(value cty.Value) ([]byte, error) {
	if t := value.Type(); value.IsNull() || !t.IsObjectType() && !t.IsMapType() {
		return nil, errors.New("it needs an object, whose attributes become the variables")
	}
	file := hclwrite.NewEmptyFile()
	for name, variable := range value.Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return nil, fmt.Errorf("%q cannot be the name of a variable", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), variable)
	}
	return file.Bytes(), nil
}

func decodeVariables(args []cty.Value) (cty.Value, error) {
	file, diags := hclsyntax.ParseConfig([]byte(args[0].AsString()), "<decode_tfvars argument>", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	attributes, diags := file.Body.JustAttributes()
	variables := map[string]cty.Value{}
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		variables[name], diags = value, append(diags, more...)
	}
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return cty.ObjectVal(variables), nil
}
