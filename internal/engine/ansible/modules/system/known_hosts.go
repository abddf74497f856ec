package system

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// KnownHosts manages the host keys that ssh trusts.
var KnownHosts = kit.Module{
	Name: "known_hosts", Run: runKnownHosts,
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"host"}, Required: true},
		{Name: "key"},
		{Name: "path", Type: kit.Path, Default: "~/.ssh/known_hosts"},
		{Name: "hash_host", Type: kit.Bool},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
	},
}

// hostKey is a line of known_hosts. A marker is @cert-authority or @revoked.
type hostKey struct{ marker, hosts, kind, key string }

func parseHostKey(line string) (hostKey, bool) {
	words := strings.Fields(line)
	if !strings.HasPrefix(strings.TrimSpace(line), "@") {
		words = append([]string{""}, words...)
	}
	if len(words) < 4 || strings.HasPrefix(words[1], "#") {
		return hostKey{}, false
	}
	return hostKey{words[0], words[1], words[2], words[3]}, true
}

func hashHost(host string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(host))
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (k hostKey) isFor(host string) bool {
	if parts := strings.Split(k.hosts, "|"); len(parts) == 4 {
		salt, _ := base64.StdEncoding.DecodeString(parts[2])
		return hashHost(host, salt) == k.hosts
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		// Brackets hold a host with a port, and are no wildcard.
		if python.Match(strings.ReplaceAll(pattern, "[", "[[]"), host) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

func runKnownHosts(t *kit.Task) (kit.Result, error) {
	host, path, line := strings.ToLower(t.Str("name")), t.Str("path"), strings.TrimSuffix(t.Str("key"), "\n")
	present := t.Str("state") == "present"
	given, isKey := parseHostKey(line)
	switch {
	case line == "" && present:
		return nil, kit.Fail("No key specified when adding a host")
	case line != "" && strings.Contains(host, ","):
		return nil, kit.Fail("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	case line != "" && (!isKey || !given.isFor(host)):
		return nil, kit.Fail("Host parameter does not match hashed host field in supplied key")
	}
	if t.Bool("hash_host") && isKey {
		line = strings.Replace(line, given.hosts, hashHost(host, []byte(rand.Text()[:sha1.Size])), 1)
	}
	t.Manage(path)
	before, err := kit.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}

	lines, known := slices.Collect(strings.Lines(string(before))), false
	kept := slices.DeleteFunc(slices.Clone(lines), func(text string) bool {
		old, ok := parseHostKey(text)
		if !ok || !old.isFor(host) || isKey && (old.kind != given.kind || old.marker != given.marker) {
			return false
		}
		same := old.key == given.key && (old.hosts == given.hosts || strings.HasPrefix(old.hosts, "|") && (t.Bool("hash_host") || strings.HasPrefix(given.hosts, "|")))
		known = known || same
		return present || !isKey || same
	})
	after := strings.Join(kept, "")
	if present && known {
		after = string(before)
	} else if present {
		if after != "" && !strings.HasSuffix(after, "\n") {
			after += "\n"
		}
		after += line + "\n"
	}
	result := kit.Result{
		"changed": after != string(before), "name": t.Str("name"), "key": kit.Optional(t.Str("key")), "path": path,
		"hash_host": t.Bool("hash_host"), "state": t.Str("state"),
		"diff": kit.Result{"before_header": path, "after_header": path, "before": string(before), "after": after},
	}
	if os.IsNotExist(err) {
		result["diff"].(kit.Result)["before_header"] = os.DevNull
	}
	if t.Check || !result.Changed() {
		return result, nil
	}
	return result, t.Replace(path, []byte(after))
}
