package packages

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strings"
	"unicode"

	"labctl/internal/engine/ansible/modules/download"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// deb822Fields are the options that become fields of the file, in its order.
var deb822Fields = []kit.Option{
	{Name: "allow_downgrade_to_insecure", Type: kit.Bool},
	{Name: "allow_insecure", Type: kit.Bool},
	{Name: "allow_weak", Type: kit.Bool},
	{Name: "architectures", Type: kit.List},
	{Name: "by_hash", Type: kit.Bool},
	{Name: "check_date", Type: kit.Bool},
	{Name: "check_valid_until", Type: kit.Bool},
	{Name: "components", Type: kit.List},
	{Name: "date_max_future", Type: kit.Int},
	{Name: "enabled", Type: kit.Bool},
	{Name: "inrelease_path"},
	{Name: "languages", Type: kit.List},
	{Name: "name", Required: true},
	{Name: "pdiffs", Type: kit.Bool},
	{Name: "signed_by"},
	{Name: "suites", Type: kit.List},
	{Name: "targets", Type: kit.List},
	{Name: "trusted", Type: kit.Bool},
	{Name: "types", Type: kit.List, Default: "deb", Choices: []string{"deb", "deb-src"}},
	{Name: "uris", Type: kit.List},
}

// Deb822Repository keeps a .sources file of apt's, and the key that it names.
var Deb822Repository = kit.Module{
	Name: "deb822_repository", Packages: true, Run: runDeb822, Order: []string{"repo changed dest key_filename"},
	Shared: deb822Fields,
	Options: []kit.Option{
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "mode", Type: kit.Mode, Default: "0644"},
		{Name: "install_python_debian", Type: kit.Bool}, // we need no Python
	},
}

const keyringFolder = "/etc/apt/keyrings"

func runDeb822(t *kit.Task) (kit.Result, error) {
	slug := slugOf(t.Str("name"))
	path, keyring := sourcesFolder+"/"+slug+".sources", keyringFolder+"/"+slug
	t.Manage(path)
	if t.Str("state") == "absent" {
		changed, err := t.Remove(path, keyring+".asc", keyring+".gpg")
		return kit.Result{"changed": changed, "repo": nil, "dest": path, "key_filename": keyring + ".gpg"}, err
	}
	keyFile, fetched, err := signingKey(t, keyring)
	if err != nil {
		return nil, err
	}
	fields := t.Args
	if keyFile != "" {
		fields = fields.With("signed_by", keyFile)
	}
	text := deb822Text(fields)
	changed, err := keepFile(t, path, []byte(text), t.Args)
	return kit.Result{"changed": changed || fetched, "repo": text, "dest": path, "key_filename": kit.Optional(keyFile)}, err
}

func slugOf(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || unicode.IsSpace(r) })
	return strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.Join(words, "-"))
}

// signingKey returns the file that signed_by names, or to which it is fetched. A key or a fingerprint has none.
func signingKey(t *kit.Task, keyring string) (path string, changed bool, err error) {
	given := t.Str("signed_by")
	if python.Exists(given) {
		return given, false, nil
	} else if !strings.Contains(given, "://") || strings.Contains(given, "\n") {
		return "", false, nil
	}
	key, err := download.Fetch(t, given)
	if failure, is := errors.AsType[*kit.Failure](err); is {
		return "", false, kit.Fail("Could not fetch signed_by key: %s", failure.Message)
	} else if err != nil {
		return "", false, err
	}
	path = keyring + ".gpg"
	if bytes.Contains(key, []byte("-----BEGIN PGP PUBLIC KEY BLOCK-----")) {
		path = keyring + ".asc"
	}
	if !t.Check {
		if err := os.MkdirAll(keyringFolder, 0o755); err != nil {
			return "", false, err
		}
	}
	changed, err = keepFile(t, path, key, kit.Args{"mode": {Text: "0644"}})
	return path, changed, err
}

func deb822Text(args kit.Args) string {
	var text strings.Builder
	for _, field := range deb822Fields {
		if !args.Has(field.Name) {
			continue
		}
		value := " " + args.Str(field.Name)
		switch {
		case field.Type == kit.Bool:
			value = kit.Choose(args.Bool(field.Name), " yes", " no")
		case field.Type == kit.List:
			value = " " + strings.Join(args.List(field.Name), " ")
		case strings.Contains(value, "\n"):
			value = ""
			for _, line := range kit.Lines(strings.TrimSpace(args.Str(field.Name))) {
				value += "\n    " + cmp.Or(strings.TrimSpace(line), ".")
			}
		}
		words := strings.Split(field.Name, "_")
		for i, word := range words {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		name := cmp.Or(map[string]string{"name": "X-Repolib-Name", "uris": "URIs"}[field.Name], strings.Join(words, "-"))
		text.WriteString(name + ":" + value + "\n")
	}
	return text.String()
}

// keepFile gives a file that content and the attributes among args, and reports whether it lacked any.
func keepFile(t *kit.Task, path string, content []byte, args kit.Args) (bool, error) {
	old, err := kit.ReadFile(path)
	differs := err != nil || !bytes.Equal(old, content)
	if differs && !t.Check {
		if err := t.Replace(path, content); err != nil {
			return false, err
		}
	}
	changed, err := t.SetAttributes(path, args, kit.Change{})
	return differs || changed, err
}
