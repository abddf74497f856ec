package system

import (
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// AuthorizedKey manages the keys that may log in to an account.
var AuthorizedKey = kit.Module{
	Name: "authorized_key", Collection: "ansible.posix", Run: runAuthorizedKey,
	Options: []kit.Option{
		{Name: "user", Required: true},
		{Name: "key", Required: true},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "path", Type: kit.Path},
		{Name: "manage_dir", Type: kit.Bool, Default: "true"},
		{Name: "key_options"},
		{Name: "comment"},
		{Name: "exclusive", Type: kit.Bool},
		{Name: "follow", Type: kit.Bool},
		{Name: "validate_certs", Type: kit.Bool, Default: "true"},
	},
}

// keyLine is a line of authorized_keys. One that is no key has only a comment.
type keyLine struct{ options, kind, key, comment string }

func parseKey(line string) keyLine {
	words := strings.Fields(line)
	at := slices.IndexFunc(words, func(word string) bool {
		return python.MatchAny([]string{"ssh-rsa*", "ssh-dss*", "ssh-ed25519*", "ssh-xmss*", "ecdsa-sha2-*", "sk-*@openssh.com", "rsa-sha2-*"}, word)
	})
	if at < 0 || at == len(words)-1 || strings.HasPrefix(line, "#") {
		return keyLine{comment: line}
	}
	return keyLine{strings.Join(words[:at], " "), words[at], words[at+1], strings.Join(words[at+2:], " ")}
}

func (k keyLine) String() string {
	if k.key == "" {
		return k.comment
	}
	return strings.TrimPrefix(k.options+" "+k.kind+" "+k.key+" "+k.comment, " ")
}

// equals passes over the order of the options.
func (k keyLine) equals(other keyLine) bool {
	for _, line := range []*keyLine{&k, &other} {
		inQuotes := false
		options := strings.FieldsFunc(line.options, func(r rune) bool {
			inQuotes = inQuotes != (r == '"')
			return r == ',' && !inQuotes
		})
		slices.Sort(options)
		line.options = strings.Join(options, ",")
	}
	return k == other
}

func runAuthorizedKey(t *kit.Task) (kit.Result, error) {
	if python.MatchAny([]string{"http://*", "https://*", "file://*"}, t.Str("key")) {
		return nil, kit.Lack("A URL as the key of authorized_key")
	}
	user, ok := kit.FindUser(t.Str("user"))
	if !ok && !t.Check {
		return nil, kit.Fail("Failed to lookup user %s: \"getpwnam(): name not found: '%[1]s'\"", t.Str("user"))
	} else if !ok && !t.Has("path") {
		return nil, kit.Fail("Either user must exist or you must provide full path to key file in check mode")
	}
	path := user.Home + "/.ssh/authorized_keys"
	if t.Has("path") {
		path = t.Str("path")
	}
	if t.Bool("follow") {
		path = python.RealPath(path)
	}
	t.Manage(path)
	before, err := kit.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var old []keyLine
	for _, line := range kit.Lines(string(before)) {
		old = append(old, parseKey(line))
	}
	lines, err := editKeys(t, slices.Clone(old))
	if err != nil {
		return nil, err
	}
	result := kit.Result{
		"changed": !slices.Equal(old, lines), "keyfile": path, "user": t.Str("user"), "key": t.Str("key"), "state": t.Str("state"),
		"exclusive": t.Bool("exclusive"), "manage_dir": t.Bool("manage_dir"), "path": kit.Optional(t.Str("path")),
		"comment": kit.Optional(t.Str("comment")), "key_options": kit.Optional(t.Str("key_options")),
	}
	var after strings.Builder
	for _, line := range lines {
		after.WriteString(line.String() + "\n")
	}
	if t.Diff && result.Changed() {
		result["diff"] = kit.Result{"before_header": path, "after_header": path, "before": string(before), "after": after.String()}
	}
	if t.Check || !result.Changed() {
		return result, nil
	}
	return result, saveKeys(t, user, path, after.String())
}

func editKeys(t *kit.Task, lines []keyLine) ([]keyLine, error) {
	var named []string
	for _, text := range kit.Lines(t.Str("key")) {
		if text == "" || text[0] == '#' {
			continue
		}
		key := parseKey(text)
		if key.key == "" {
			return nil, kit.Fail("invalid key specified: %s", text)
		}
		if t.Has("key_options") {
			key.options = t.Str("key_options")
		}
		if t.Has("comment") {
			key.comment = t.Str("comment")
		}
		named = append(named, key.key)
		if present := t.Str("state") == "present"; !present || !slices.ContainsFunc(lines, key.equals) {
			lines = slices.DeleteFunc(lines, func(line keyLine) bool { return line.key == key.key })
			if present {
				lines = append(lines, key)
			}
		}
	}
	if t.Str("state") == "present" && t.Bool("exclusive") {
		lines = slices.DeleteFunc(lines, func(line keyLine) bool { return !slices.Contains(named, line.key) })
	}
	return lines, nil
}

func saveKeys(t *kit.Task, user kit.User, path, text string) error {
	own := func(path string, mode uint32) error {
		if err := os.Chown(path, user.UID, user.GID); err != nil {
			return err
		}
		return kit.Chmod(path, mode)
	}
	if err := os.MkdirAll(kit.Parent(path), 0o755); err != nil {
		return err
	}
	if t.Bool("manage_dir") {
		if err := own(kit.Parent(path), 0o700); err != nil {
			return err
		}
	}
	if err := t.Replace(path, []byte(text)); err != nil {
		return err
	}
	return own(path, 0o600)
}
