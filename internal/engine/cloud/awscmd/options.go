package awscmd

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/plaintext"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
)

type option struct {
	name                                      string
	required, flag, list, positional, repeats bool
	keys                                      []string // of a structure
}

// parseOption reads a word of a command's table: a name, in capitals if it is positional, and then any of
// {Key,Key} for a structure, ... for a list, ? for a flag, + for one that may be repeated and ! for one that is required.
func parseOption(word string) (o option) {
	word, o.required = strings.CutSuffix(word, "!")
	word, o.repeats = strings.CutSuffix(word, "+")
	word, o.flag = strings.CutSuffix(word, "?")
	word, o.list = strings.CutSuffix(word, "...")
	name, keys, isStructure := strings.Cut(strings.TrimSuffix(word, "}"), "{")
	if isStructure {
		o.keys = strings.Split(keys, ",")
	}
	o.name = strings.ToLower(name)
	o.positional = o.name != name
	return o
}

func synopsis(options model.Words) string {
	var parts []string
	for _, word := range options.All() {
		o := parseOption(word)
		text := "--" + o.name
		switch {
		case o.positional:
			text = strings.ToUpper(o.name)
		case o.keys != nil:
			text += " " + strings.Join(o.keys, "=,") + "="
		case !o.flag:
			text += " VALUE"
		}
		if o.list {
			text += " ..."
		}
		if !o.required {
			text = "[" + text + "]"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

// takeGlobal removes the options that every command has, wherever they stand. Credentials and pagers mean nothing here.
func takeGlobal(args []string) (global attrs, rest []string, _ error) {
	const (
		valued model.Words = "region output query profile color cli-read-timeout cli-connect-timeout cli-binary-format ca-bundle"
		flags  model.Words = "version no-cli-pager no-paginate no-verify-ssl no-sign-request no-cli-auto-prompt"
	)
	global = attrs{}
	for i := 0; i < len(args); i++ {
		word, isOption := strings.CutPrefix(args[i], "--")
		name, value, joined := strings.Cut(word, "=")
		if name == "out" {
			name = "output"
		}
		switch {
		case isOption && flags.Has(name):
			global[name] = true
		case isOption && valued.Has(name) && joined:
			global[name] = value
		case isOption && valued.Has(name) && i+1 < len(args):
			i++
			global[name] = args[i]
		case isOption && valued.Has(name):
			return nil, nil, usageError("argument --%s: expected one argument", name)
		case isOption && model.Words("endpoint-url debug cli-auto-prompt cli-error-format").Has(name):
			return nil, nil, model.Lacks("the option --%s", name)
		default:
			rest = append(rest, args[i])
		}
	}
	return global, rest, nil
}

// otherOptions are those that the real command has beside the API's, or in place of them.
func otherOptions(service, name string) []string {
	if service == "s3" {
		return strings.Fields("cache-control case-conflict checksum-algorithm checksum-mode content-disposition content-encoding content-language copy-props " +
			"exact-timestamps expected-size expires follow-symlinks grants metadata metadata-directive no-follow-symlinks no-guess-mime-type no-overwrite " +
			"page-size request-payer size-only source-region sse sse-c sse-kms-key-id storage-class tags website-redirect")
	}
	real, _ := facts.Commands(service).Find(name)
	real = append(real, "cli-input-json", "cli-input-yaml", "generate-cli-skeleton", "max-items", "page-size", "starting-token")
	if name == "run-instances" {
		real = append(real, "secondary-private-ip-addresses", "secondary-private-ip-address-count")
	}
	return real
}

// resolve finds an option by its name or, as the real command does, by a beginning that no other has. It is nil for an unknown one.
func resolve(name string, options []option, others []string) (*option, error) {
	byName := map[string]*option{}
	for _, other := range others {
		byName[other] = nil
	}
	for i, o := range options {
		if !o.positional {
			byName[o.name] = &options[i]
		}
	}
	var candidates []string
	for full := range byName {
		if full == name {
			candidates = []string{full}
			break
		} else if strings.HasPrefix(full, name) {
			candidates = append(candidates, full)
		}
	}
	switch slices.Sort(candidates); {
	case len(candidates) == 0:
		return nil, nil
	case len(candidates) > 1:
		return nil, usageError("ambiguous option: --%s could match --%s", name, strings.Join(candidates, ", --"))
	case byName[candidates[0]] == nil:
		return nil, model.Lacks("the option --%s of this command", candidates[0])
	}
	return byName[candidates[0]], nil
}

// repeated is the key of the list that has each use of an option which may be repeated, in order, as {option, value}.
const repeated = "repeated"

func parseOptions(service, command string, table model.Words, args []string) (attrs, error) {
	var options []option
	for _, word := range table.All() {
		options = append(options, parseOption(word))
	}
	given, others := attrs{}, otherOptions(service, command)
	var unknown []string
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		name, isOption := strings.CutPrefix(word, "--")
		if !isOption {
			if i := slices.IndexFunc(options, func(o option) bool { return o.positional && !given.Has(o.name) }); i >= 0 {
				given[options[i].name] = word
			} else {
				unknown = append(unknown, word)
			}
			continue
		}
		name, value, joined := strings.Cut(name, "=")
		if i := slices.IndexFunc(options, func(o option) bool { return o.flag && "no-"+o.name == name }); i >= 0 {
			given[options[i].name] = false
			continue
		}
		o, err := resolve(name, options, others)
		if err != nil {
			return nil, err
		} else if o == nil {
			unknown = append(unknown, word)
			continue
		}
		var values []string
		if joined {
			values = []string{value}
		}
		for !joined && len(args) > 0 && !strings.HasPrefix(args[0], "--") && (o.list || len(values) == 0) && (!o.flag || o.keys != nil) {
			values, args = append(values, args[0]), args[1:]
		}
		if given[o.name], err = o.read(values); err != nil {
			return nil, err
		}
		if o.repeats {
			given[repeated] = append(given.Blocks(repeated), attrs{"option": o.name, "value": given[o.name]})
		}
	}
	return given, complete(given, options, unknown)
}

func complete(given attrs, options []option, unknown []string) error {
	var missing, names []string
	for _, o := range options {
		names = append(names, "--"+o.name)
		if o.required && !given.Has(o.name) && o.positional {
			missing = append(missing, o.name)
		} else if o.required && !given.Has(o.name) {
			missing = append(missing, "--"+o.name)
		}
	}
	switch {
	case missing != nil:
		return usageError("the following arguments are required: %s", strings.Join(missing, ", "))
	case unknown != nil:
		return &failure{"aws: [ERROR]: Unknown options: " + strings.Join(unknown, ", ") + suggest.Hint(unknown[0], names), badUsage}
	}
	return nil
}

// read gives an option's value: true, a string, a structure, or a list of strings or structures.
func (o *option) read(values []string) (any, error) {
	switch {
	case o.flag && len(values) == 0:
		return true, nil
	case !o.list && len(values) == 0:
		return nil, usageError("argument --%s: expected one argument", o.name)
	}
	list := []any{}
	for _, text := range values {
		value, err := o.readOne(text)
		if err != nil {
			return nil, usageError("Error parsing parameter '--%s': %v", o.name, err)
		}
		if whole, isList := value.([]any); isList && o.list {
			list = append(list, whole...)
		} else {
			list = append(list, value)
		}
	}
	for _, value := range list {
		if err := o.checkKeys(value); err != nil {
			return nil, err
		}
	}
	if o.list {
		return list, nil
	}
	return list[0], nil
}

func (o *option) readOne(text string) (value any, err error) {
	if scheme, path, found := strings.Cut(text, "://"); found && (scheme == "file" || scheme == "fileb") {
		content, err := model.ReadBody(path)
		if err != nil {
			return nil, fmt.Errorf("Unable to load paramfile %s: %w", text, err)
		}
		text = plaintext.Decode(content)
	}
	switch start := strings.TrimSpace(text); {
	case o.list && strings.HasPrefix(start, "["), o.keys != nil && strings.HasPrefix(start, "{"):
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			return nil, fmt.Errorf("Invalid JSON: %w", err)
		}
		return value, nil
	case slices.Equal(o.keys, []string{"Value"}) && !strings.HasPrefix(text, "Value="):
		return map[string]any{"Value": text}, nil
	case o.keys != nil:
		return parseShorthand(text)
	}
	return text, nil
}

func (o *option) checkKeys(value any) error {
	structure, isStructure := value.(map[string]any)
	if isStructure != (o.keys != nil) {
		return usageError("Parameter validation failed: Invalid type for parameter --%s: %v", o.name, value)
	}
	for _, key := range attrs(structure).Keys() {
		switch {
		case slices.Contains(o.keys, key) || slices.Contains(o.keys, "*"):
		// These structures have no other keys. Of the rest, a key that is no slip may be a real one.
		case model.Words("tags filters tag-specifications tagging").Has(o.name) || strings.ToLower(key) == key || suggest.Closest(key, o.keys) != "":
			return usageError("Parameter validation failed: Unknown parameter in --%s: %q, must be one of: %s", o.name, key, strings.Join(o.keys, ", "))
		default:
			return model.Lacks("the key %s of --%s", key, o.name)
		}
	}
	return nil
}

// truth reads a boolean, which shorthand leaves as text.
func truth(value any) bool { return strings.EqualFold(account.TextOf(value), "true") }

// number reads a whole number, which shorthand leaves as text. What is absent stays so.
func number(value any) (any, error) {
	if value == nil {
		return nil, nil
	}
	n, err := strconv.Atoi(account.TextOf(value))
	if err != nil {
		return nil, usageError("Parameter validation failed: %q is not a whole number", account.TextOf(value))
	}
	return n, nil
}

// structures returns a list of structures, which shorthand may give as just one.
func structures(in attrs, key string) []attrs {
	if single := in.Map(key); single != nil {
		return []attrs{single}
	}
	return in.Blocks(key)
}

// tagsOf turns a list of Key and Value into a map.
func tagsOf(list []attrs) attrs {
	tags := attrs{}
	for _, tag := range list {
		tags[tag.Text("Key")] = tag.Text("Value")
	}
	return tags
}
