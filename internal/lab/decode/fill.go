package decode

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
)

// Filler is a type that reads its own TOML value.
type Filler interface {
	Fill(at At, raw any)
}

// Field describes one key of a table.
type Field struct {
	Key        string
	Doc        string
	Enum       []string
	Required   bool
	Translated bool
	Type       reflect.Type

	index []int
}

// Fields lists the keys of a struct type, those of embedded structs included.
func Fields(t reflect.Type) []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		tag, tagged := f.Tag.Lookup("toml")
		if !tagged {
			continue
		}
		options := strings.Split(tag, ",")
		field := Field{
			Key: options[0], Doc: f.Tag.Get("doc"), Type: f.Type, index: f.Index,
			Required: slices.Contains(options[1:], "required"), Translated: slices.Contains(options[1:], "translated"),
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			field.Enum = strings.Split(enum, ",")
		}
		fields = append(fields, field)
	}
	return fields
}

// Into fills target from a raw TOML value. What the value lacks keeps its default.
func Into[T any](at At, raw any, target *T) { fill(at, raw, reflect.ValueOf(target).Elem()) }

func fill(at At, raw any, target reflect.Value) {
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	if target.Kind() == reflect.Interface && !target.IsNil() {
		target = target.Elem().Elem()
	}
	text, isText := raw.(string)
	if written, rewritten := at.document.rewritten[at.path]; rewritten {
		text, isText = written, true
	}
	switch custom := target.Addr().Interface().(type) {
	case Filler:
		custom.Fill(at, raw)
		return
	case encoding.TextUnmarshaler:
		if !isText {
			wrongType(at, raw, "a string")
		} else if err := custom.UnmarshalText([]byte(text)); err != nil {
			at.Errorf("%s: %v", at.name(), err)
		}
		return
	}
	given := reflect.ValueOf(raw)
	table, isTable := raw.(map[string]any)
	switch kind := target.Kind(); {
	case kind == reflect.String && isText:
		target.SetString(text)
	case kind == reflect.Bool && given.Kind() == reflect.Bool:
		target.SetBool(given.Bool())
	case kind == reflect.Int && given.Kind() == reflect.Int64:
		target.SetInt(given.Int())
	case kind == reflect.Slice && given.Kind() == reflect.Slice:
		target.Set(reflect.MakeSlice(target.Type(), given.Len(), given.Len()))
		for i := range given.Len() {
			fill(at.Index(i), given.Index(i).Interface(), target.Index(i))
		}
	case kind == reflect.Map && isTable:
		target.Set(reflect.MakeMap(target.Type()))
		for _, key := range slices.Sorted(maps.Keys(table)) {
			element := reflect.New(target.Type().Elem()).Elem()
			fill(at.Key(key), table[key], element)
			target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), element)
		}
	case kind == reflect.Struct && isTable:
		fillStruct(at, table, target)
	default:
		wrongType(at, raw, map[reflect.Kind]string{
			reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number",
			reflect.Slice: "a list", reflect.Map: "a table", reflect.Struct: "a table",
		}[kind])
	}
}

func fillStruct(at At, table map[string]any, target reflect.Value) {
	if place := target.FieldByName("At"); place.IsValid() && place.Type() == reflect.TypeFor[At]() {
		place.Set(reflect.ValueOf(at))
	}
	fields := Fields(target.Type())
	var known []string
	for _, field := range fields {
		known = append(known, field.Key)
		value := target.FieldByIndex(field.index)
		raw, present := table[field.Key]
		if !present {
			if field.Required {
				at.Errorf("%q is missing here. %s", field.Key, field.Doc)
			}
			continue
		}
		fill(at.Key(field.Key), raw, value)
		if text, ok := raw.(string); ok && field.Enum != nil && !slices.Contains(field.Enum, text) {
			at.Key(field.Key).Errorf("%s cannot be %q: use one of %s.%s", field.Key, text, strings.Join(field.Enum, ", "), suggest.Hint(text, field.Enum))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if slices.Contains(known, key) {
			continue
		}
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Translated && isTranslation(key, f.Key) })
		if i < 0 {
			hint := suggest.Hint(key, known)
			if hint == "" {
				hint = " The keys here are " + strings.Join(known, ", ") + "."
			}
			at.Key(key).Errorf("unknown key %q.%s", key, hint)
			continue
		}
		// Every translation is read, so that its faults show whatever the language.
		translation := reflect.New(fields[i].Type).Elem()
		fill(at.Key(key), table[key], translation)
		if key == fields[i].Key+"_"+at.document.Lang {
			target.FieldByIndex(fields[i].index).Set(translation)
		}
	}
}

// isTranslation matches a key, an underscore and a two-letter language.
func isTranslation(key, plain string) bool {
	lang, found := strings.CutPrefix(key, plain+"_")
	return found && len(lang) == 2 && strings.Trim(lang, "abcdefghijklmnopqrstuvwxyz") == ""
}

func wrongType(at At, raw any, wanted string) {
	var found, cure string
	switch raw.(type) {
	case string:
		found = fmt.Sprintf("the string %q", raw)
		if wanted == "a list" {
			cure = fmt.Sprintf("write %s = [%q]", at.name(), raw)
		} else if wanted != "a table" {
			cure = "leave out the quotes"
		}
	case map[string]any:
		found = "a table"
		if wanted == "a list" {
			cure = "give its header double brackets, [[...]]"
		}
	case []any, []map[string]any:
		found = "a list"
	default:
		found = fmt.Sprint(raw)
		if wanted == "a string" {
			cure = fmt.Sprintf("write %s = \"%v\"", at.name(), raw)
		}
	}
	if cure != "" {
		cure = ": " + cure
	}
	at.Errorf("%s must be %s, not %s%s.", at.name(), wanted, found, cure)
}
