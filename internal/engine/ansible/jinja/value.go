// Package jinja holds the dynamic values of the Ansible engine and evaluates the Jinja language over them.
package jinja

import (
	"fmt"
	"math/big"
	"strings"
	"sync/atomic"

	"labctl/internal/protocol/event"
)

// Value is one of:
//
//	nil, bool, int, float64   Python's None, bool, int and float
//	*big.Int                  an int too large for Go's
//	string                    text that is data: it is never templated
//	*List, Tuple, *Dict       containers; lists and dicts are shared and mutable
//	Time, Duration            dates, datetimes and timedeltas
//
// Values as loaded from a file may also hold Trusted and *Vault, and variables may hold a Scope.
// Templating replaces all three, so a templated value holds only the plain kinds above.
// Omit and *Undefined arise while templating.
type Value = any

// Trusted is text that may be templated, because the user wrote it in a playbook, a variable file,
// an inventory or on the command line. Text with no template in it is always a plain string; so are
// module results, lookup results and !unsafe text, whatever they hold.
type Trusted struct {
	Text string
	Pos  event.Position
}

// IsTemplate reports whether text holds any Jinja markup.
func IsTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") ||
		strings.HasPrefix(text, "#jinja2:")
}

// Trust returns text as Trusted if it holds a template, and as a Written string if not.
func Trust(text string, pos event.Position) Value {
	if IsTemplate(text) {
		return Trusted{text, pos}
	}
	return Written(text)
}

// TrustAll returns a deep copy of v in which every string has gone through Trust.
func TrustAll(v Value, pos event.Position) Value {
	return MapLeaves(v, func(leaf Value) Value {
		if s, ok := leaf.(string); ok {
			return Trust(s, pos)
		}
		return leaf
	})
}

// Text returns the text of a string or a Trusted, untemplated.
func Text(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Trusted:
		return v.Text, true
	}
	return "", false
}

// Vault is a !vault value. It is decrypted only when it is used, so a run that never uses it needs no password.
type Vault struct {
	Ciphertext string
	Pos        event.Position
	// Decrypt is nil when no password can be had.
	Decrypt func(ciphertext string) (string, error)

	plain atomic.Pointer[string]
}

// Plaintext decrypts the value.
func (v *Vault) Plaintext() (string, error) {
	if v.Decrypt == nil {
		return "", fmt.Errorf("attempt to use undecryptable variable: no vault password was given")
	}
	if plain := v.plain.Load(); plain != nil {
		return *plain, nil
	}
	plain, err := v.Decrypt(v.Ciphertext)
	if err != nil {
		return "", err
	}
	plain = tagDecrypted(plain, v)
	v.plain.Store(&plain)
	return plain, nil
}

// OmitType is the type of Omit.
type OmitType struct{}

// Omit is the value of the variable omit. Templating drops it from lists and dicts, and returns it only as a whole result.
var Omit = OmitType{}

// Undefined stands for a value that is missing, or whose template failed. It is an error only when used.
type Undefined struct {
	// Name is the missing variable or attribute.
	Name string
	// Err is what using the value reports; nil means "'Name' is undefined".
	Err error
}

// Scope is a set of variables. Its values are untemplated, and the templar never changes them.
//
// A Scope is also a Value. It then acts as a dict whose values are templated on use, with the Scope's
// own variables: hostvars is a Scope whose values are the Scopes of the hosts.
type Scope interface {
	Lookup(name string) (Value, bool)
	Names() []string
}

// List is Python's list.
type List struct {
	Items []Value
	// Positions tells where each item was written. It is nil, or shorter than Items, for computed items: use Pos.
	Positions []event.Position

	fields []string // names for the items, if it stands for a named tuple
}

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{Items: items} }

// ListOf returns a list of the items of any slice.
func ListOf[T any](items []T) *List {
	list := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		list.Items[i] = item
	}
	return list
}

// Append adds items at the end.
func (l *List) Append(items ...Value) { l.Items = append(l.Items, items...) }

// Pos returns where item i was written, or the zero Pos.
func (l *List) Pos(i int) event.Position {
	if i < len(l.Positions) {
		return l.Positions[i]
	}
	return event.Position{}
}

// Tuple is Python's tuple.
type Tuple []Value

// Items returns the items of a list or tuple, not copied.
func Items(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// AsList is Items, but gives any other value as the only item.
func AsList(v Value) []Value {
	if items, ok := Items(v); ok {
		return items
	}
	return []Value{v}
}

// MapLeaves copies containers, and passes everything else but keys through f.
func MapLeaves(v Value, f func(Value) Value) Value {
	switch v := v.(type) {
	case *List:
		return &List{Items: mapItems(v.Items, f), Positions: v.Positions}
	case Tuple:
		return Tuple(mapItems(v, f))
	case *Dict:
		d := v.Clone()
		for i := range d.entries {
			d.entries[i].Value = MapLeaves(d.entries[i].Value, f)
		}
		return d
	}
	return f(v)
}

func mapItems(items []Value, f func(Value) Value) []Value {
	mapped := make([]Value, len(items))
	for i, item := range items {
		mapped[i] = MapLeaves(item, f)
	}
	return mapped
}

// Truthy is Python's bool(v).
func Truthy(v Value) bool {
	switch v := v.(type) {
	case nil, *Undefined, blank:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case *List:
		return len(v.Items) > 0
	case Tuple:
		return len(v) > 0
	case Duration:
		return v != 0
	case *rangeValue:
		return len(v.items) > 0
	case *Evaluator:
		return Truthy(v.scope)
	case *Dict:
		return v.Len() > 0
	case Scope:
		return len(v.Names()) > 0
	}
	return true
}

// Boolean reads a value as Ansible reads a boolean option or keyword: yes, on, true, y, t and 1, and
// their opposites, in any case. Anything else gives ok == false.
func Boolean(v Value) (value, ok bool) {
	if s, isText := v.(string); isText {
		switch strings.ToLower(strings.TrimSpace(s)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
		return false, false
	}
	f, isNumber := Number(v)
	return f == 1, isNumber && (f == 0 || f == 1)
}

// Number returns the value of a bool, int or float.
func Number(v Value) (float64, bool) {
	if f, ok := v.(float64); ok {
		return f, true
	}
	if n, ok := v.(*big.Int); ok {
		f, _ := n.Float64()
		return f, true
	}
	n, ok := Int(v)
	return float64(n), ok
}

// Int returns the value of an int or a bool.
func Int(v Value) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// NamedScope is a Scope that Python would not call a dict.
type NamedScope interface {
	Scope
	TypeName() string
}

// TypeName is the name of the value's Python type.
func TypeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, Trusted:
		return "str"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case *Evaluator:
		return TypeName(v.scope)
	case NamedScope:
		return v.TypeName()
	case *Dict, Scope:
		return "dict"
	case Time:
		if v.DateOnly {
			return "date"
		}
		return "datetime"
	case Duration:
		return "timedelta"
	case *Vault:
		return "EncryptedString"
	case OmitType:
		return "_OmitType"
	case *Undefined:
		return "UndefinedMarker"
	case interface{ typeName() string }:
		return v.typeName()
	}
	return fmt.Sprintf("%T", v)
}
