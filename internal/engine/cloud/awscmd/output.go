package awscmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"labctl/internal/base/jmespath"
	"labctl/internal/engine/cloud/model"
)

// record is a structure of a response, with its keys in order.
type record []field

type field struct {
	key   string
	value any
}

// fields makes a record from words such as VpcId=id. After the attribute's name, ? makes it a boolean that is
// always there, and @ a time. Any other is left out if it is empty.
func fields(from attrs, spec model.Words) record { return record{}.and(from, spec) }

func (r record) and(from attrs, spec model.Words) record {
	for _, word := range spec.All() {
		key, name, _ := strings.Cut(word, "=")
		switch plain := strings.TrimRight(name, "?@"); {
		case strings.HasSuffix(name, "?"):
			r = r.with(key, from.Bool(plain))
		case from.Text(plain) == "":
		case strings.HasSuffix(name, "@"):
			r = r.with(key, strings.Replace(from.Text(plain), "Z", "+00:00", 1))
		default:
			r = r.with(key, from[name])
		}
	}
	return r
}

func (r record) with(key string, value any) record { return append(slices.Clip(r), field{key, value}) }

// each makes a list, which is never null.
func each[T any](items []T, shape func(T) record) []record {
	records := make([]record, len(items))
	for i, item := range items {
		records[i] = shape(item)
	}
	return records
}

// shaped is each for items that only need their attributes named.
func shaped(items []attrs, spec model.Words) []record {
	return each(items, func(item attrs) record { return fields(item, spec) })
}

func tagList(object attrs) []record {
	tags := object.Map("tags")
	return each(tags.Keys(), func(key string) record { return record{{"Key", key}, {"Value", tags.Text(key)}} })
}

// tagged adds Tags, if there are any.
func (r record) tagged(object attrs) record {
	if len(object.Map("tags")) == 0 {
		return r
	}
	return r.with("Tags", tagList(object))
}

func (r record) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	text.WriteByte('{')
	for i, f := range r {
		if i > 0 {
			text.WriteByte(',')
		}
		fmt.Fprintf(&text, "%s:", quoted(f.key))
		if err := encoder.Encode(f.value); err != nil {
			return nil, err
		}
	}
	text.WriteByte('}')
	return text.Bytes(), nil
}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // a string always has a form in JSON
	return encoded
}

// printer checks --output and --query before anything is done, and returns what prints a response.
func printer(format, query string) (func(io.Writer, record) error, error) {
	switch {
	case model.Words("table yaml yaml-stream off").Has(format):
		return nil, model.Lacks("--output %s", format)
	case format != "json" && format != "text":
		return nil, usageError("argument --output: Found invalid choice '%s'. Use json or text.", format)
	}
	if query != "" {
		// Only the branch on the left is run, so this fails only if the query cannot be parsed.
		if _, err := jmespath.Search("`true` || ("+query+")", []byte("{}")); err != nil {
			return nil, usageError("Bad value for --query %s: %v", query, err)
		}
	}
	return func(to io.Writer, response record) error {
		document, err := response.MarshalJSON()
		if err == nil && query != "" {
			document, err = jmespath.Search(query, document)
		}
		if err != nil || string(document) == "{}" {
			return err
		}
		var text bytes.Buffer
		if format == "json" {
			err = json.Indent(&text, document, "", "    ")
			text.WriteByte('\n')
		} else {
			var value any
			decoder := json.NewDecoder(bytes.NewReader(document))
			decoder.UseNumber()
			err = decoder.Decode(&value)
			writeText(&text, "", value, nil)
		}
		if err == nil {
			_, err = text.WriteTo(to)
		}
		return err
	}, nil
}

// writeText is --output text: a line of plain values for each structure, sorted by key and led by the name of
// what holds it, and then the lines of what it holds. The structures of one list share their columns.
func writeText(to *bytes.Buffer, name string, value any, columns []string) {
	line := func(values ...any) {
		var cells []string
		if name != "" {
			cells = []string{strings.ToUpper(name)}
		}
		for _, value := range values {
			cells = append(cells, cell(value))
		}
		if len(values) > 0 {
			to.WriteString(strings.Join(cells, "\t") + "\n")
		}
	}
	switch value := value.(type) {
	case map[string]any:
		if columns == nil {
			columns = columnsOf([]any{value})
		}
		var row []any
		for _, key := range columns {
			if part, found := value[key]; found {
				row = append(row, part)
			} else {
				row = append(row, "")
			}
		}
		line(row...)
		for _, key := range attrs(value).Keys() {
			if !slices.Contains(columns, key) {
				writeText(to, key, value[key], nil)
			}
		}
	case []any:
		plain, nested := slices.DeleteFunc(slices.Clone(value), isNested), []any{}
		if columns = columnsOf(value); name == "" {
			line(plain...)
		}
		for _, element := range value {
			if isNested(element) {
				nested = append(nested, element)
			} else if name != "" {
				line(element)
			}
		}
		for _, element := range nested {
			writeText(to, name, element, columns)
		}
	default:
		line(value)
	}
}

func isNested(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// columnsOf lists the keys under which any of some structures has a plain value.
func columnsOf(list []any) []string {
	columns := attrs{}
	for _, element := range list {
		structure, _ := element.(map[string]any)
		for key, value := range structure {
			if !isNested(value) {
				columns[key] = true
			}
		}
	}
	return columns.Keys()
}

// cell spells a value as Python does.
func cell(value any) string {
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		return map[bool]string{true: "True", false: "False"}[value]
	}
	return fmt.Sprint(value)
}
