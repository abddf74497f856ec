package system

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// OpenSSHKeypair keeps a private key and its public half, with ssh-keygen.
var OpenSSHKeypair = kit.Module{
	Name: "openssh_keypair", Collection: "community.crypto", Attributes: true, Run: runKeypair,
	Order: []string{"size type filename fingerprint public_key comment changed"},
	Options: []kit.Option{
		{Name: "path", Type: kit.Path, Required: true},
		{Name: "state", Default: "present", Choices: []string{"present", "absent"}},
		{Name: "type", Default: "rsa", Choices: []string{"rsa", "dsa", "rsa1", "ecdsa", "ed25519"}},
		{Name: "size", Type: kit.Int},
		{Name: "comment"},
		{Name: "passphrase"},
		{Name: "force", Type: kit.Bool},
		{Name: "regenerate", Default: "partial_idempotence", Choices: []string{"never", "fail", "partial_idempotence", "full_idempotence", "always"}},
		{Name: "backend", Default: "auto", Choices: []string{"auto", "cryptography", "opensshbin"}},
		{Name: "private_key_format", Default: "auto", Lacking: true},
	},
}

type keypair struct {
	*kit.Task
	path, passphrase string
	size             int
}

// keyFiles is what a pair's two files hold. A part that cannot be read is empty.
type keyFiles struct {
	kind, fingerprint string
	size              int
	derived           string // the public key of the private one, as "TYPE DATA"
	public, comment   string // from the .pub file
}

func runKeypair(t *kit.Task) (kit.Result, error) {
	k := keypair{Task: t, path: t.Str("path")}
	if t.Str("backend") != "opensshbin" { // that backend of Ansible's ignores a passphrase
		k.passphrase = t.Str("passphrase")
	}
	size, err := keySize(t)
	k.size = size
	if err != nil {
		return nil, err
	} else if folder := filepath.Dir(k.path); !python.IsDir(folder) {
		return nil, kit.Result{"name": folder}.Fail("The directory %s does not exist or the file is not a directory", folder)
	} else if python.IsDir(k.path) {
		return nil, kit.Fail("%s is a directory. Please specify a path to a file.", k.path)
	} else if _, err := t.Require("ssh-keygen"); err != nil {
		return nil, err
	}
	t.Manage(k.path)
	t.Manage(k.path + ".pub")
	before := k.read()
	converge := k.keep
	if t.Str("state") == "absent" {
		converge = k.remove
	}
	changed, err := converge(before)
	after := before
	if changed && !t.Check {
		after = k.read()
	}
	result := kit.Result{
		"changed": changed, "size": k.size, "type": t.Str("type"), "filename": k.path,
		"fingerprint": after.fingerprint, "public_key": after.public, "comment": after.comment,
	}
	if t.Diff {
		result["diff"] = kit.Result{"before": before.shown(), "after": after.shown()}
	}
	return result, err
}

func keySize(t *kit.Task) (int, error) {
	kind := t.Str("type")
	size := cmp.Or(t.Int("size"), map[string]int{"dsa": 1024, "ecdsa": 256}[kind], 4096)
	switch {
	case kind == "ed25519":
		return 256, nil
	case kind == "ecdsa" && !slices.Contains([]int{256, 384, 521}, size):
		return 0, kit.Fail("An ECDSA key has a size of 256, 384 or 521 bits, not %d.", size)
	case kind == "dsa" && size != 1024:
		return 0, kit.Fail("A DSA key has a size of 1024 bits, not %d.", size)
	case kind != "ecdsa" && size < 1024:
		return 0, kit.Fail("An RSA key needs a size of at least 1024 bits, not %d.", size)
	}
	return size, nil
}

func (f keyFiles) shown() kit.Result {
	shown := kit.Result{}
	if f.derived != "" {
		shown.With(kit.Result{"size": f.size, "type": f.kind, "fingerprint": f.fingerprint, "format": ""})
	}
	if _, data, found := strings.Cut(f.public, " "); found {
		shown.With(kit.Result{"comment": f.comment, "public_key": data})
	}
	return shown
}

func splitPublicKey(line string) (key, comment string) {
	parts := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "", "")
	return strings.TrimSpace(parts[0] + " " + parts[1]), parts[2]
}

func (k keypair) read() (f keyFiles) {
	public, _ := kit.ReadFile(k.path + ".pub")
	f.public, f.comment = splitPublicKey(string(public))
	derive := func(passphrase string) string {
		out, _ := k.Run("ssh-keygen", "-y", "-P", passphrase, "-f", k.path)
		key, _ := splitPublicKey(out.Stdout)
		return key
	}
	// ssh-keygen takes any passphrase for a key that has none, and Ansible does not.
	if !python.Exists(k.path) || k.passphrase != "" && derive("") != "" {
		return f
	}
	f.derived = derive(k.passphrase)
	out, _ := k.RunTool(kit.Process{Argv: []string{"ssh-keygen", "-l", "-f", "-"}, Stdin: f.derived + "\n"})
	if fields := strings.Fields(out.Stdout); out.Code == 0 && len(fields) > 2 {
		f.size, _ = strconv.Atoi(fields[0])
		f.fingerprint, f.kind = fields[1], strings.ToLower(strings.Trim(fields[len(fields)-1], "()"))
	}
	return f
}

func (k keypair) remove(keyFiles) (bool, error) { return k.Remove(k.path, k.path+".pub") }

func (k keypair) keep(have keyFiles) (bool, error) {
	generate, err := k.needsNewKey(have)
	mend := have.public != have.derived || k.Has("comment") && have.comment != k.Str("comment")
	switch {
	case err != nil || k.Check && (generate || mend):
		return true, err
	case generate:
		err = k.generate()
	case mend:
		err = k.mend(have.derived)
	}
	changed := generate || mend
	for _, path := range []string{k.path, k.path + ".pub"} {
		if err != nil {
			break
		}
		var differed bool
		differed, err = k.SetAttributes(path, k.Args, kit.Change{})
		changed = changed || differed
	}
	return changed, err
}

func (k keypair) needsNewKey(have keyFiles) (bool, error) {
	policy := k.Str("regenerate")
	differs := have.kind != k.Str("type") || have.size != k.size
	switch {
	case !python.Exists(k.path) || k.Bool("force") || policy == "always":
		return true, nil
	case have.derived == "" && policy != "full_idempotence":
		return false, kit.Fail("Unable to read the key. It is broken, open to other users, or has another passphrase. To replace it, set force: true.")
	case differs && policy == "fail":
		return false, kit.Fail("Key has wrong type and/or size. To replace it, set force: true.")
	}
	return differs && policy != "never", nil
}

// generate makes the pair elsewhere first, so that a failure leaves the old one.
func (k keypair) generate() error {
	folder, err := os.MkdirTemp("", "ansible-tmp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	fresh := folder + "/key"
	err = k.Must("ssh-keygen", "-q", "-N", k.passphrase, "-b", strconv.Itoa(k.size), "-t", k.Str("type"), "-C", k.Str("comment"), "-f", fresh)
	if err != nil {
		return err
	}
	private, err := os.ReadFile(fresh)
	if err != nil {
		return err
	}
	public, err := os.ReadFile(fresh + ".pub")
	if err == nil {
		err = k.write(k.path, private, 0o600)
	}
	if err != nil {
		return err
	}
	return k.write(k.path+".pub", public, 0o644)
}

// mend writes the public key again, and gives both halves the task's comment.
func (k keypair) mend(public string) error {
	if err := k.write(k.path+".pub", []byte(public+"\n"), 0o644); err != nil || k.Str("comment") == "" {
		return err
	}
	return k.Must("ssh-keygen", "-q", "-c", "-P", k.passphrase, "-C", k.Str("comment"), "-f", k.path)
}

// write gives a new file that mode from the start. One that was there keeps its own.
func (k keypair) write(path string, content []byte, mode fs.FileMode) error {
	if python.Exists(path) {
		return k.Replace(path, content)
	}
	return os.WriteFile(path, content, mode)
}
