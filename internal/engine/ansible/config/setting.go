package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/keyvalue"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/python"
)

// Setting is one row of the table of settings.
type Setting struct {
	Name    string
	kind    kind
	Default string // as it would be written in ansible.cfg
	keys    string // "section.key", or "key" under [defaults]; several are parted by spaces
	env     string // less the leading ANSIBLE_, unless it starts with $; several are parted by spaces
	use     any    // a pointer to the field that it fills, a choice, byName, onlyValues or noEffect
}

type kind int

const (
	word kind = iota
	boolean
	integer
	list     // parted by commas
	path     // relative to the file
	pathList // paths parted by commas
	pathSpec // paths parted by colons
)

type (
	// choice fills a field with one of a few words.
	choice struct {
		field *string
		words string
	}
	// byName marks a setting that fills no field, as the engine asks Lookup for it.
	byName struct{}
	// onlyValues refuses any value but the default and the words given, parted by spaces.
	onlyValues string
	// noEffect marks a setting that changes nothing that a lab can see, such as how SSH is tuned.
	noEffect struct{}
)

// Keys gives the setting's keys in ansible.cfg, each as "section.key".
func (s *Setting) Keys() []string {
	keys := strings.Fields(s.keys)
	for i, key := range keys {
		if !strings.Contains(key, ".") {
			keys[i] = "defaults." + key
		}
	}
	return keys
}

// Variables gives the setting's environment variables. The last one that is set wins.
func (s *Setting) Variables() []string {
	names := strings.Fields(s.env)
	for i, name := range names {
		var whole bool
		names[i], whole = strings.CutPrefix(name, "$")
		if !whole {
			names[i] = "ANSIBLE_" + name
		}
	}
	return names
}

// Type gives Ansible's name for the setting's type.
func (s *Setting) Type() string {
	return [...]string{"string", "boolean", "integer", "list", "path", "pathlist", "pathspec"}[s.kind]
}

// OfPlugin reports whether a plugin owns the setting, so that ansible-config leaves it out.
func (s *Setting) OfPlugin() bool { return s.Name != strings.ToUpper(s.Name) }

// Support says what the engine does with the setting.
func (s *Setting) Support() string {
	switch use := s.use.(type) {
	case noEffect:
		return "accepted; it changes nothing in a lab"
	case onlyValues:
		if use != "" {
			return "refused unless it is the default or one of: " + strings.ReplaceAll(string(use), " ", ", ")
		}
		return "refused unless it is the default"
	}
	return "honoured"
}

func (s *Setting) convert(value, base string) (any, error) {
	switch s.kind {
	case boolean:
		return slices.Contains([]string{"1", "true", "t", "yes", "y", "on"}, strings.ToLower(strings.TrimSpace(value))), nil
	case integer:
		n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(value), ".0"))
		if err != nil {
			return nil, fmt.Errorf("must be a whole number, not %q", value)
		}
		return n, nil
	case path:
		return ExpandPath(value, base), nil
	case list, pathList, pathSpec:
		return s.split(value, base), nil
	}
	if c, ok := s.use.(choice); ok && !slices.Contains(strings.Fields(c.words), value) {
		return nil, fmt.Errorf("must be one of %s, not %q", strings.ReplaceAll(c.words, " ", ", "), value)
	}
	return value, nil
}

func (s *Setting) split(value, base string) []string {
	if value == "" && s.kind == list {
		return []string{}
	}
	separator := ","
	if s.kind == pathSpec {
		separator = string(os.PathListSeparator)
	}
	items := strings.Split(value, separator)
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
		if s.kind == list {
			items[i] = keyvalue.Unquote(items[i])
		} else {
			items[i] = ExpandPath(items[i], base)
		}
	}
	return items
}

func (s *Setting) store(value any) {
	switch field := s.use.(type) {
	case *bool:
		*field, _ = value.(bool)
	case *int:
		*field, _ = value.(int)
	case *string:
		*field, _ = value.(string)
	case choice:
		*field.field, _ = value.(string)
	case *[]string:
		*field, _ = value.([]string)
	}
}

// refuses gives the part of a value that the engine cannot honour, or "".
func (only onlyValues) refuses(v Value) string {
	words := func(value any) []string {
		if items, ok := value.([]string); ok {
			return items
		}
		return []string{fmt.Sprint(value)}
	}
	byDefault, _ := v.convert(keyvalue.Unquote(v.Default), "")
	if slices.Equal(words(v.Value), words(byDefault)) {
		return ""
	}
	for _, word := range words(v.Value) {
		if word != "" && !slices.Contains(strings.Fields(string(only)), plugin.Short(word)) {
			return word
		}
	}
	return ""
}

// ExpandPath expands ~ and $NAME and makes the path absolute, from base or else the working folder.
func ExpandPath(path, base string) string {
	path = python.Expand(path, os.LookupEnv)
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
