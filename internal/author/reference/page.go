package reference

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
	"labctl/labs"
)

const preface = `# Every key and check of lab.toml

[lab-format.md](lab-format.md) says how they work together. A key marked † can be translated, as in
` + "`title_ja`" + `. This page and [` + SchemaName + `](` + SchemaName + `) are generated from the code, by
` + "`go test ./internal/author/reference -update`" + `.
`

// Page is the reference in Markdown.
func Page() []byte {
	var page strings.Builder
	page.WriteString(preface + "\n## The top level\n")
	writeKeys(&page, "", decode.Fields(reflect.TypeFor[labs.Lab]()), "\n## `%s`\n")

	common := decode.Fields(reflect.TypeFor[check.Common]())
	page.WriteString("\n## `[[steps.checks]]`\n\nEvery check has these keys, and those of its type.\n")
	writeKeys(&page, "steps.checks.", common, "")
	for _, name := range slices.Sorted(maps.Keys(check.Table)) {
		fmt.Fprintf(&page, "\n### %s\n\n%s\n", name, escape(check.Table[name].Doc))
		own := slices.DeleteFunc(decode.Fields(typeOfCheck(name)), func(f decode.Field) bool {
			return slices.ContainsFunc(common, func(c decode.Field) bool { return c.Key == f.Key && c.Doc == f.Doc })
		})
		writeKeys(&page, "steps.checks.", own, "\nIn `%s`:\n")
	}
	return []byte(page.String())
}

// writeKeys writes a table of keys, and then one for each table among them, under a heading of the given format.
func writeKeys(page *strings.Builder, path string, fields []decode.Field, heading string) {
	page.WriteString("\n| Key | Value | Meaning |\n|---|---|---|\n")
	for _, field := range fields {
		key, value := "`"+field.Key+"`", describe(field.Type)
		if field.Translated {
			key += " †"
		}
		if field.Enum != nil {
			value = "`" + strings.Join(field.Enum, "`, `") + "`"
		}
		if field.Required {
			value += "; required"
		}
		fmt.Fprintf(page, "| %s | %s | %s |\n", key, value, escape(field.Doc))
	}
	for _, field := range fields {
		name, brackets := path+field.Key, "[%s]"
		shape, t := shapeOf(field.Type)
		switch shape {
		case list:
			brackets = "[[%s]]"
			shape, t = shapeOf(t.Elem())
		case byName:
			name += ".NAME"
			shape, t = shapeOf(t.Elem())
		}
		if shape == table {
			fmt.Fprintf(page, heading, fmt.Sprintf(brackets, name))
			writeKeys(page, name+".", decode.Fields(t), heading)
		}
	}
}

func describe(t reflect.Type) string {
	shape, t := shapeOf(t)
	if shape == list || shape == byName {
		return map[bool]string{true: "list: ", false: "by name: "}[shape == list] + describe(t.Elem())
	}
	return [...]string{
		anything: "any value", text: "string", number: "whole number", boolean: "true or false", mode: "string",
		textOrList: "string, or a list of them", textOrNumber: "string or whole number", table: "table", checkTable: "table",
	}[shape]
}

func escape(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(text)
}
