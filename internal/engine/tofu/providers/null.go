package providers

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

func nullTypes() typeTable {
	return typeTable{
		{addrs.Managed, "null_resource"}: nullResource(),
		{addrs.Data, "null_data_source"}: nullDataSource(),
	}
}

func nullResource() *Type {
	return &Type{
		Attributes: map[string]Attribute{"id": computed(cty.String), "triggers": keepers()},
		Create: func(o Object) plugin.Problems {
			o.setText("id", strconv.FormatInt(rand.Int64(), 10))
			return nil
		},
	}
}

func nullDataSource() *Type {
	return &Type{
		Deprecated: "Use local values or a terraform_data resource.",
		Attributes: map[string]Attribute{
			"has_computed_default": optionalComputed(cty.String),
			"id":                   computed(cty.String),
			"inputs":               optional(cty.Map(cty.String)),
			"outputs":              computed(cty.Map(cty.String)),
			"random":               computed(cty.String),
		},
		Read: func(_ context.Context, _ tool.Call, o Object) plugin.Problems {
			o["outputs"] = o["inputs"]
			o.setText("id", "static")
			o.setText("random", strconv.FormatInt(rand.Int64(), 10))
			if !o.has("has_computed_default") {
				o.setText("has_computed_default", "default")
			}
			return nil
		},
	}
}
