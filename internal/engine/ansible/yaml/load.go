// Package yaml reads and writes YAML as Ansible does: YAML 1.1, into values that remember where they were written.
package yaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/protocol/event"
)

// Options say how to load. The zero value trusts the text and has no vault password.
type Options struct {
	// Data keeps every string a plain string. Without it, text that holds a template becomes jinja.Trusted.
	Data bool
	// Decrypt opens vaulted text: a whole file at once, a !vault value when it is used.
	Decrypt func(ciphertext string) (string, error)
	// Warn hears of duplicate keys. It may be nil.
	Warn func(at event.Position, message string)
	// RefuseDuplicates makes a duplicate key an error.
	RefuseDuplicates bool
}

const (
	maxDepth       = 200
	maxAliasedSize = 1_000_000 // values that aliases may add to one file
)

// LoadFile reads a file and loads it. An error from reading is returned as it is.
func LoadFile(path string, options Options) (jinja.Value, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Load(data, path, options)
}

// Load reads the one YAML or JSON document in data, which may be vaulted. A file of only comments gives nil.
// Errors are *diag.Error.
func Load(data []byte, file string, options Options) (jinja.Value, error) {
	isVaulted := vault.IsEncrypted(data)
	if isVaulted {
		if options.Decrypt == nil {
			return nil, diag.Errorf(event.Position{File: file}, "Attempting to decrypt but no vault secrets found.").
				WithCure("Give the password with --vault-password-file or --ask-vault-pass.")
		}
		plain, err := options.Decrypt(string(data))
		if err != nil {
			return nil, diag.At(event.Position{File: file}, err)
		}
		data = []byte(plain)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	l := &loader{Options: options, file: file, source: data, isVaulted: isVaulted}
	if value, ok := l.json(); ok {
		return value, nil
	}
	documents, err := l.parse()
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, l.errorAt(documents[1], "Expected a single document in the stream but found another document.").
			Advise(message.New("cure.one-document"))
	}
	return l.value(documents[0], 0)
}

// LoadAll reads every document in data.
func LoadAll(data []byte, file string, options Options) ([]jinja.Value, error) {
	l := &loader{Options: options, file: file, source: data}
	documents, err := l.parse()
	if err != nil {
		return nil, err
	}
	return l.values(documents, 0)
}

type loader struct {
	Options
	file              string
	source            []byte
	isJSON, isVaulted bool
	aliasDepth        int
	aliasedSize       int
}

// json loads a JSON file, whose numbers and escapes differ from YAML's. The YAML parser adds positions if it can.
func (l *loader) json() (jinja.Value, bool) {
	if start := bytes.TrimSpace(l.source); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return nil, false
	}
	value, err := jinja.FromJSON(l.source)
	if err != nil {
		return nil, false
	}
	l.isJSON = true
	if documents, err := l.parse(); err == nil && len(documents) == 1 {
		if positioned, err := l.value(documents[0], 0); err == nil {
			return positioned, true
		}
	}
	if !l.Data {
		value = jinja.TrustAll(value, event.Position{File: l.file})
	}
	if d, ok := value.(*jinja.Dict); ok && l.isVaulted {
		value = d.AsSecret()
	}
	return value, true
}

func (l *loader) parse() ([]*goyaml.Node, error) {
	source := l.source
	// Ansible takes this directive, and still reads YAML 1.1. Our parser would stop at it.
	if at := bytes.Index(source, []byte("%YAML 1.2")); at == 0 || at > 0 && source[at-1] == '\n' {
		source = slices.Concat(source[:at], []byte("%YAML 1.1"), source[at+len("%YAML 1.2"):])
	}
	decoder := goyaml.NewDecoder(bytes.NewReader(source))
	var documents []*goyaml.Node
	for {
		document := &goyaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, l.syntaxError(err)
		}
		documents = append(documents, document)
	}
}

func (l *loader) pos(n *goyaml.Node) event.Position {
	return event.Position{File: l.file, Line: n.Line, Column: n.Column}
}

func (l *loader) value(n *goyaml.Node, depth int) (jinja.Value, error) {
	if depth > maxDepth {
		return nil, l.errorAt(n, "Values are nested more than %d deep, or an alias refers to itself.", maxDepth)
	}
	if l.aliasDepth > 0 {
		l.aliasedSize += 1 + len(n.Value)/64
		if l.aliasedSize > maxAliasedSize {
			return nil, l.errorAt(n, "Aliases expand to more than %d values.", maxAliasedSize)
		}
	}
	tag := ""
	if n.Style&goyaml.TaggedStyle != 0 {
		tag = n.Tag
	}
	if tag == "!unsafe" {
		defer func(data bool) { l.Data = data }(l.Data)
		l.Data, tag = true, ""
	}
	switch {
	case n.Kind == goyaml.DocumentNode && len(n.Content) > 0:
		return l.value(n.Content[0], depth)
	case n.Kind == goyaml.AliasNode:
		l.aliasDepth++
		defer func() { l.aliasDepth-- }()
		return l.value(n.Alias, depth+1)
	case n.Kind == goyaml.ScalarNode:
		return l.scalar(n, tag)
	case n.Kind == goyaml.SequenceNode && (tag == "" || tag == "!!seq"):
		return l.sequence(n, depth)
	case n.Kind == goyaml.MappingNode && (tag == "" || tag == "!!map"):
		return l.mapping(n, depth)
	case n.Kind == goyaml.SequenceNode && (tag == "!!omap" || tag == "!!pairs"):
		return l.pairs(n, depth)
	case n.Kind == goyaml.MappingNode && tag == "!!set":
		v, err := l.mapping(n, depth)
		members, _ := v.(*jinja.Dict)
		keys := jinja.NewList()
		for key := range members.All() {
			keys.Append(key)
		}
		return keys, err
	case tag != "":
		return nil, l.unknownTag(n)
	}
	return nil, nil
}

// pairs reads a list of mappings with one key each, as a list of (key, value).
func (l *loader) pairs(n *goyaml.Node, depth int) (jinja.Value, error) {
	list := jinja.NewList()
	for _, item := range n.Content {
		if item.Kind != goyaml.MappingNode || len(item.Content) != 2 {
			return nil, l.errorAt(item, "Each item of %s must be one key: value.", n.Tag)
		}
		pair, err := l.values(item.Content, depth+2)
		if err != nil {
			return nil, err
		}
		list.Append(jinja.Tuple(pair))
	}
	return list, nil
}

func (l *loader) values(nodes []*goyaml.Node, depth int) ([]jinja.Value, error) {
	values := make([]jinja.Value, len(nodes))
	for i, n := range nodes {
		var err error
		if values[i], err = l.value(n, depth); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (l *loader) sequence(n *goyaml.Node, depth int) (jinja.Value, error) {
	items, err := l.values(n.Content, depth+1)
	if err != nil {
		return nil, err
	}
	list := &jinja.List{Items: items, Positions: make([]event.Position, len(items))}
	for i, item := range n.Content {
		list.Positions[i] = l.pos(item)
	}
	return list, nil
}

func (l *loader) mapping(n *goyaml.Node, depth int) (jinja.Value, error) {
	pairs, err := l.values(n.Content, depth+1)
	if err != nil {
		return nil, err
	}
	own, merged := &jinja.Dict{Pos: l.pos(n)}, &jinja.Dict{Pos: l.pos(n)}
	for i := 0; i+1 < len(pairs); i += 2 {
		keyNode, key := n.Content[i], pairs[i]
		switch k := key.(type) {
		case *jinja.Dict, *jinja.List:
			return nil, l.errorAt(keyNode, "A list or a mapping cannot be a key.").Advise(cure(l.line(keyNode.Line), ""))
		case jinja.Trusted:
			key = k.Text
		}
		if key == "<<" && keyNode.Style == 0 {
			if !merge(merged, pairs[i+1]) {
				return nil, l.errorAt(n.Content[i+1], "The merge key << needs a mapping, or a list of mappings.")
			}
			continue
		}
		if own.Has(key) && l.RefuseDuplicates && !l.isJSON {
			return nil, l.errorAt(keyNode, "Found duplicate mapping key %s.", jinja.Repr(key))
		}
		if own.Has(key) && l.Warn != nil && l.aliasDepth == 0 && !l.isJSON {
			l.Warn(l.pos(keyNode), fmt.Sprintf("Found duplicate mapping key %s. Using last defined value only.", jinja.Repr(key)))
		}
		own.SetEntry(jinja.Entry{Key: key, Value: pairs[i+1], KeyPos: l.pos(keyNode), ValuePos: l.pos(n.Content[i+1]), Secret: l.isVaulted, Unsafe: n.Content[i+1].Tag == "!unsafe"})
	}
	if merged.Len() == 0 {
		return own, nil
	}
	merged.Update(own)
	return merged, nil
}

// merge applies the value of a merge key. In a list, the earlier mapping wins.
func merge(into *jinja.Dict, value jinja.Value) bool {
	sources := jinja.AsList(value)
	for i := len(sources) - 1; i >= 0; i-- {
		source, ok := sources[i].(*jinja.Dict)
		if !ok {
			return false
		}
		into.Update(source)
	}
	return true
}

func (l *loader) scalar(n *goyaml.Node, tag string) (jinja.Value, error) {
	var value jinja.Value = n.Value
	switch tag {
	case "":
		if n.Style&^goyaml.TaggedStyle != 0 {
			break
		}
		if l.isJSON {
			return jinja.FromJSON([]byte(n.Value))
		}
		value = Scalar(n.Value)
	case "!vault", "!vault-encrypted":
		return &jinja.Vault{Ciphertext: n.Value, Pos: l.pos(n), Decrypt: l.Decrypt}, nil
	case "!!str", "!", "!!python/unicode":
	case "!!null":
		return nil, nil
	case "!!int", "!!float", "!!bool", "!!timestamp":
		value = Scalar(n.Value)
		if f, ok := jinja.Number(value); ok && tag == "!!float" {
			value = f
		}
		if _, isTime := value.(jinja.Time); jinja.TypeName(value) != tag[2:] && !(isTime && tag == "!!timestamp") {
			return nil, l.errorAt(n, "%q is not a valid %s.", n.Value, strings.TrimPrefix(tag, "!!"))
		}
	default:
		return nil, l.unknownTag(n)
	}
	if text, ok := value.(string); ok && !l.Data {
		return jinja.Trust(text, l.pos(n)), nil
	}
	return value, nil
}
