package jinja

import (
	"strings"
	"sync"
	"unsafe"
)

// Ansible tags a Python string object with where it came from. The tag follows the object through
// variables, loops and set_fact, and is lost by anything that makes a new string, even an equal one.
//
// Text here is a plain Go string, so that filters and modules need not know of tags. A tag is therefore
// kept by the identity of the string's bytes, which Go shares on assignment just as Python shares the object.

// identity tells apart two strings with the same content. Its pointer is compared, and never followed.
type identity struct {
	start  *byte
	length int
}

func identityOf(text string) identity { return identity{unsafe.StringData(text), len(text)} }

var tags struct {
	sync.Mutex
	written   map[string]string   // the one tagged copy of each text
	decrypted map[identity]*Vault // the source of each plain text
}

// Written returns text tagged as written by the user, so that it may serve as an expression.
func Written(text string) string {
	tags.Lock()
	defer tags.Unlock()
	tagged, known := tags.written[text]
	if !known {
		if tags.written == nil {
			tags.written = map[string]string{}
		}
		tagged = strings.Clone(text)
		tags.written[tagged] = tagged
	}
	return tagged
}

// IsWritten reports whether text has come unchanged from Written.
func IsWritten(text string) bool {
	tags.Lock()
	defer tags.Unlock()
	tagged, known := tags.written[text]
	return known && identityOf(tagged) == identityOf(text)
}

func tagDecrypted(text string, source *Vault) string {
	tags.Lock()
	defer tags.Unlock()
	if tags.decrypted == nil {
		tags.decrypted = map[identity]*Vault{}
	}
	tagged := strings.Clone(text)
	if tagged != "" { // all empty strings are the same
		tags.decrypted[identityOf(tagged)] = source
	}
	return tagged
}

// VaultOf returns the !vault value of which v is the unchanged plain text, or nil.
func VaultOf(v Value) *Vault {
	text, _ := v.(string)
	tags.Lock()
	defer tags.Unlock()
	return tags.decrypted[identityOf(text)]
}

// Reencrypted returns a copy of v in which each decrypted text is its !vault value again.
func Reencrypted(v Value) Value {
	if len(Secrets(v)) == 0 {
		return v // as it is, so that YAML finds its shared parts
	}
	return MapLeaves(v, func(leaf Value) Value {
		if source := VaultOf(leaf); source != nil {
			return source
		}
		return leaf
	})
}

// untagged copies the text that an operation has made, since Go returns the operand itself when nothing changes.
func untagged(v Value) Value {
	switch v := v.(type) {
	case string:
		return strings.Clone(v)
	case *List:
		if len(v.Items) == 1 { // from a split that found no separator
			if text, ok := v.Items[0].(string); ok {
				return NewList(strings.Clone(text))
			}
		}
	}
	return v
}

// Secrets lists the parts of a value that are secret: !vault values, their plain text, and the values of Secret entries.
func Secrets(v Value) (found []Value) {
	switch v := v.(type) {
	case *Vault:
		return []Value{v}
	case string:
		if VaultOf(v) != nil {
			return []Value{v}
		}
	case *Dict:
		for _, entry := range v.entries {
			found = append(found, entry.Secrets()...)
		}
	default:
		items, _ := Items(v)
		for _, item := range items {
			found = append(found, Secrets(item)...)
		}
	}
	return found
}

// Secrets is Secrets for an entry's value, all of which is secret if the entry is.
func (e Entry) Secrets() []Value {
	if e.Secret {
		return []Value{e.Value}
	}
	return Secrets(e.Value)
}

// AsSecret returns a copy of d in which every entry is Secret.
func (d *Dict) AsSecret() *Dict {
	marked := d.Clone()
	for i := range marked.entries {
		marked.entries[i].Secret = true
	}
	return marked
}

// Texts lists the text in a value at any depth, with that of each !vault value that can be decrypted.
func Texts(v Value) (texts []string) {
	MapLeaves(v, func(leaf Value) Value {
		if text, ok := leaf.(string); ok {
			texts = append(texts, text)
		} else if vault, ok := leaf.(*Vault); ok {
			text, _ := vault.Plaintext()
			texts = append(texts, text)
		}
		return nil
	})
	return texts
}
