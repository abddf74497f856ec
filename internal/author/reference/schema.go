package reference

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
	"labctl/labs"
)

// SchemaName is what the schema's file is called.
const SchemaName = "lab.schema.json"

// schema is the part of JSON Schema, draft 7, that lab.toml needs. Editors know that draft best.
type schema struct {
	Dialect     string            `json:"$schema,omitempty"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Type        string            `json:"type,omitempty"`
	Const       string            `json:"const,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Pattern     string            `json:"pattern,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Required    []string          `json:"required,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Patterns    map[string]schema `json:"patternProperties,omitempty"`
	Others      any               `json:"additionalProperties,omitempty"` // false, or a schema
	AnyOf       []schema          `json:"anyOf,omitempty"`
	OneOf       []schema          `json:"oneOf,omitempty"`
}

// Schema is the JSON Schema of lab.toml.
func Schema() []byte {
	root := schemaOf(reflect.TypeFor[labs.Lab]())
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "A labctl lab"
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	_ = encoder.Encode(root) // it holds only strings, lists and tables
	return out.Bytes()
}

func orParameter(s schema) schema {
	return schema{AnyOf: []schema{s, {Type: "string", Pattern: "^@@[a-z][a-z0-9_-]*@@$"}}}
}

func schemaOf(t reflect.Type) schema {
	switch shape, t := shapeOf(t); shape {
	case text:
		return schema{Type: "string"}
	case number:
		return orParameter(schema{Type: "integer"})
	case boolean:
		return schema{Type: "boolean"}
	case textOrList:
		return schema{AnyOf: []schema{{Type: "string"}, {Type: "array", Items: &schema{Type: "string"}}}}
	case textOrNumber:
		return schema{AnyOf: []schema{{Type: "string"}, {Type: "integer"}}}
	case mode:
		return schema{Type: "string", Pattern: "^[0-7]+$|@@"}
	case list:
		return schema{Type: "array", Items: new(schemaOf(t.Elem()))}
	case byName:
		return schema{Type: "object", Others: schemaOf(t.Elem())}
	case table:
		return schemaOfTable(t)
	case checkTable:
		var kinds []schema
		for _, name := range slices.Sorted(maps.Keys(check.Table)) {
			kind := schemaOfTable(typeOfCheck(name))
			kind.Properties["type"] = schema{Const: name, Description: check.Table[name].Doc}
			kinds = append(kinds, kind)
		}
		return schema{OneOf: kinds}
	default:
		return schema{}
	}
}

func schemaOfTable(t reflect.Type) schema {
	s := schema{Type: "object", Properties: map[string]schema{}, Patterns: map[string]schema{}, Others: false}
	for _, field := range decode.Fields(t) {
		value := schemaOf(field.Type)
		if field.Enum != nil && value.Type == "string" {
			value = orParameter(schema{Enum: field.Enum})
		}
		if field.Translated {
			s.Patterns["^"+field.Key+"_[a-z]{2}$"] = value
		}
		if field.Required {
			s.Required = append(s.Required, field.Key)
		}
		value.Description = field.Doc
		s.Properties[field.Key] = value
	}
	return s
}
