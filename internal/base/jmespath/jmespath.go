// Package jmespath runs JMESPath queries as Python's library does, with the keys of objects in order.
//
// The Go library holds objects in maps, so `*` and keys() would answer differently from run to run.
// This package remembers each map's order, and routes those operations through functions that use it.
package jmespath

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/jmespath-community/go-jmespath/pkg/functions"
	"github.com/jmespath-community/go-jmespath/pkg/interpreter"
	"github.com/jmespath-community/go-jmespath/pkg/parsing"
)

// Search answers a query over a JSON document, in JSON.
func Search(query string, document []byte) (answer []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some malformed queries
			err = fmt.Errorf("the query %q is not valid", query)
		}
	}()
	tree, err := parsing.NewParser().Parse(quoteBareLiterals(query))
	if err != nil {
		return nil, err
	}
	s := search{order: map[unsafe.Pointer][]string{}, spelling: map[float64]json.Number{}}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	data, err := s.decode(decoder)
	if err != nil {
		return nil, err
	}
	caller := interpreter.NewFunctionCaller(append(functions.GetDefaultFunctions(), s.functions()...)...)
	found, err := interpreter.NewInterpreter(data, caller, nil).Execute(inOrder(tree), data)
	if err != nil {
		return nil, err
	}
	return s.encode(nil, found), nil
}

// quoted matches a raw string, a quoted name or a literal.
var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'(\\.|[^'])*'|"(\\.|[^"])*"|` + "`(\\\\.|[^`])*`")
})

// quoteBareLiterals reads `web` as `"web"`. The language has dropped that form, but tutorials are full of it.
func quoteBareLiterals(query string) string {
	return quoted().ReplaceAllStringFunc(query, func(token string) string {
		inner := token[1 : len(token)-1]
		if token[0] != '`' || json.Valid([]byte(strings.ReplaceAll(inner, "\\`", "`"))) {
			return token
		}
		return "`\"" + strings.TrimLeft(inner, " ") + "\"`"
	})
}

type object = map[string]any

// search holds what the library's values cannot: the order of keys, and how numbers were written.
type search struct {
	order    map[unsafe.Pointer][]string
	spelling map[float64]json.Number
}

func identity(o object) unsafe.Pointer { return reflect.ValueOf(o).UnsafePointer() }

func (s search) set(o object, key string, value any) {
	if _, had := o[key]; !had {
		s.order[identity(o)] = append(s.order[identity(o)], key)
	}
	o[key] = value
}

func (s search) keys(o object) []string {
	if keys, known := s.order[identity(o)]; known {
		return keys
	}
	return slices.Sorted(maps.Keys(o))
}

// The names of our own functions, which no query can spell.
const (
	starFunction = "*"
	hashFunction = "{}"
)

// inOrder rewrites `x.*` and `{a: b}` as calls of our own functions.
func inOrder(node parsing.ASTNode) parsing.ASTNode {
	for i, child := range node.Children {
		node.Children[i] = inOrder(child)
	}
	call := func(name string, args ...parsing.ASTNode) parsing.ASTNode {
		return parsing.ASTNode{NodeType: parsing.ASTFunctionExpression, Value: name, Children: args}
	}
	switch node.NodeType {
	case parsing.ASTValueProjection:
		node.NodeType, node.Children[0] = parsing.ASTProjection, call(starFunction, node.Children[0])
	case parsing.ASTMultiSelectHash:
		args := []parsing.ASTNode{{NodeType: parsing.ASTCurrentNode}}
		for _, pair := range node.Children {
			args = append(args, parsing.ASTNode{NodeType: parsing.ASTLiteral, Value: pair.Value}, pair)
		}
		return call(hashFunction, args...)
	}
	return node
}

func (s search) functions() []functions.FunctionEntry {
	takes := func(kind functions.JpType, variadic bool) []functions.ArgSpec {
		return []functions.ArgSpec{{Types: []functions.JpType{kind}, Variadic: variadic}}
	}
	each := func(pick func(o object, key string) any) functions.JpFunction {
		return func(args []any) (any, error) {
			o, isObject := args[0].(object)
			if !isObject {
				return nil, nil
			}
			items := []any{}
			for _, key := range s.keys(o) {
				items = append(items, pick(o, key))
			}
			return items, nil
		}
	}
	values := each(func(o object, key string) any { return o[key] })
	return []functions.FunctionEntry{
		{Name: "keys", Arguments: takes(functions.JpObject, false), Handler: each(func(_ object, key string) any { return key })},
		{Name: "values", Arguments: takes(functions.JpObject, false), Handler: values},
		{Name: starFunction, Arguments: takes(functions.JpAny, false), Handler: values},
		{Name: hashFunction, Arguments: takes(functions.JpAny, true), Handler: s.hash},
		{Name: "merge", Arguments: takes(functions.JpObject, true), Handler: s.merge},
	}
}

// hash takes the current value, and then keys and values in turn.
func (s search) hash(args []any) (any, error) {
	if args[0] == nil {
		return nil, nil
	}
	made := object{}
	for pair := range slices.Chunk(args[1:], 2) {
		s.set(made, pair[0].(string), pair[1])
	}
	return made, nil
}

func (s search) merge(args []any) (any, error) {
	merged := object{}
	for _, arg := range args {
		o, isObject := arg.(object)
		if !isObject {
			return nil, fmt.Errorf("merge takes objects, not %s", s.encode(nil, arg))
		}
		for _, key := range s.keys(o) {
			s.set(merged, key, o[key])
		}
	}
	return merged, nil
}

func (s search) decode(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if number, isNumber := token.(json.Number); isNumber {
		value, err := number.Float64()
		s.spelling[value] = number
		return value, err
	}
	if _, opens := token.(json.Delim); !opens {
		return token, err
	}
	items := []any{}
	for decoder.More() {
		item, err := s.decode(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || token == json.Delim('[') {
		return items, err
	}
	made := object{}
	for pair := range slices.Chunk(items, 2) {
		s.set(made, pair[0].(string), pair[1])
	}
	return made, nil
}

func (s search) encode(out []byte, value any) []byte {
	switch value := value.(type) {
	case object:
		out = append(out, '{')
		for _, key := range s.keys(value) {
			out = append(s.encode(append(s.encode(out, key), ':'), value[key]), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case []any:
		out = append(out, '[')
		for _, item := range value {
			out = append(s.encode(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case float64:
		if number, known := s.spelling[value]; known {
			return append(out, number...)
		}
	}
	text, err := json.Marshal(value)
	if err != nil { // the average of nothing
		return append(out, "null"...)
	}
	return append(out, text...)
}
