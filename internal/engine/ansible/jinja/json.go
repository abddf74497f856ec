package jinja

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
)

// JSONOptions are those of Python's json.dumps. The zero value is its default: one line, ", " and ": ", ASCII only.
type JSONOptions struct {
	// Indent, if not empty, puts each item on its own line.
	Indent string
	// Lines does that even with no indent.
	Lines    bool
	SortKeys bool
	// Unicode is ensure_ascii=False.
	Unicode bool
	// Comma and Colon replace the separators.
	Comma, Colon string
}

// ToJSON encodes as Python does. Trusted text is written untemplated, a *Vault as {"__ansible_vault": ...},
// a Time in ISO form, and what JSON has no form for as its Str.
func ToJSON(v Value, options JSONOptions) string {
	options.Lines = options.Lines || options.Indent != ""
	if options.Colon == "" {
		options.Colon = ": "
	}
	if options.Comma == "" {
		options.Comma = ", "
		if options.Lines {
			options.Comma = ","
		}
	}
	w := jsonWriter{JSONOptions: options}
	w.value(v, 0)
	return w.String()
}

type jsonWriter struct {
	strings.Builder
	JSONOptions
}

func (w *jsonWriter) value(v Value, depth int) {
	switch v := v.(type) {
	case nil, bool, int, float64, *big.Int:
		w.WriteString(jsonScalar(v))
	case *List, Tuple:
		items, _ := Items(v)
		w.container("[]", len(items), depth, func(i int) { w.value(items[i], depth+1) })
	case *Dict:
		if w.SortKeys {
			v = v.Sorted()
		}
		entries := v.Entries()
		w.container("{}", len(entries), depth, func(i int) {
			w.text(jsonScalar(entries[i].Key))
			w.WriteString(w.Colon)
			w.value(entries[i].Value, depth+1)
		})
	case *Vault:
		w.value(DictOf("__ansible_vault", v.Ciphertext), depth)
	default:
		w.text(jsonScalar(v))
	}
}

func jsonScalar(v Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		}
		return strings.Replace(formatFloat(v), "inf", "Infinity", 1)
	case Time:
		return v.ISO("T")
	}
	return Str(v)
}

func (w *jsonWriter) container(brackets string, n, depth int, item func(int)) {
	w.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			w.WriteString(w.Comma)
		}
		w.newline(depth + 1)
		item(i)
	}
	if n > 0 {
		w.newline(depth)
	}
	w.WriteByte(brackets[1])
}

func (w *jsonWriter) newline(depth int) {
	if w.Lines {
		w.WriteByte('\n')
		for range depth {
			w.WriteString(w.Indent)
		}
	}
}

func (w *jsonWriter) text(s string) {
	w.WriteByte('"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case i >= 0:
			w.WriteByte('\\')
			w.WriteByte(`"\nrtbf`[i])
		case r >= ' ' && (r < 0x7f || w.Unicode):
			w.WriteRune(r)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(w, `\u%04x\u%04x`, high, low)
		default:
			fmt.Fprintf(w, `\u%04x`, r)
		}
	}
	w.WriteByte('"')
}

// FromJSON decodes one JSON document, keeping the order of keys. Its strings are data: see TrustAll.
func FromJSON(data []byte) (Value, error) {
	// This pass finds every syntax error, and bounds the depth.
	var raw json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			before := data[:max(syntax.Offset-1, 0)]
			return nil, fmt.Errorf("%w: line %d column %d", err, bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
		}
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return decodeJSON(decoder)
}

func decodeJSON(decoder *json.Decoder) (Value, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case json.Number:
		if n, ok := ParseInt(string(token), 10); ok {
			return n, nil
		}
		f, _ := token.Float64() // out of range is infinity, as in Python
		return f, nil
	case json.Delim:
		var items []Value
		for decoder.More() {
			item, err := decodeJSON(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err := decoder.Token()
		if token == '{' {
			return DictOf(items...), err
		}
		return NewList(items...), err
	}
	return token, err
}

// MarshalJSON lets encoding/json write a dict in order.
func (d *Dict) MarshalJSON() ([]byte, error) { return []byte(ToJSON(d, JSONOptions{})), nil }

// MarshalJSON lets encoding/json write a list.
func (l *List) MarshalJSON() ([]byte, error) { return []byte(ToJSON(l, JSONOptions{})), nil }

// UnmarshalJSON lets encoding/json read a dict in order.
func (d *Dict) UnmarshalJSON(data []byte) error {
	v, err := FromJSON(data)
	if decoded, ok := v.(*Dict); ok {
		*d = *decoded
	} else if err == nil && v != nil {
		err = fmt.Errorf("want a JSON object, got %s", TypeName(v))
	}
	return err
}
