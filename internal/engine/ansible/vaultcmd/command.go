// Package vaultcmd is the command ansible-vault.
package vaultcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/cmdline"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

type command struct {
	ctx    context.Context
	call   tool.Call
	config *config.Config
	asker  vault.Asker
	keys   *vault.Keyring

	output, encryptID, newID, newFile, stdinName string
	names                                        []string
	prompt, skipTTYCheck                         bool
}

var actions = map[string]struct {
	run      func(c *command, args []string) error
	encrypts bool // the password is being chosen
	streams  bool // with no argument it reads standard input
}{
	"create":         {(*command).create, true, false},
	"decrypt":        {(*command).decrypt, false, true},
	"edit":           {(*command).edit, false, false},
	"encrypt":        {(*command).encrypt, true, true},
	"encrypt_string": {(*command).encryptString, true, true},
	"rekey":          {(*command).rekey, false, false},
	"view":           {(*command).view, false, false},
}

func optionOwners() map[string][]string {
	return map[string][]string{
		"--output":                  {"decrypt", "encrypt", "encrypt_string"},
		"--encrypt-vault-id":        {"create", "edit", "encrypt", "encrypt_string", "rekey"},
		"--new-vault-password-file": {"rekey"},
		"--new-vault-id":            {"rekey"},
		"--name":                    {"encrypt_string"},
		"--stdin-name":              {"encrypt_string"},
		"--prompt":                  {"encrypt_string"},
		"--skip-tty-check":          {"create"},
	}
}

// Main runs ansible-vault.
func Main(ctx context.Context, call tool.Call) int {
	report := diag.NewReporter(call.Stderr, call.Emit)
	return cmdline.Finish(report, (&command{ctx: ctx, call: call}).run(report))
}

func (c *command) run(report *diag.Reporter) error {
	names := slices.Sorted(maps.Keys(actions))
	var options cmdline.Options
	p := cmdline.NewParser(c.call, strings.Join(names, "|")+" [OPTIONS] [FILE]...", "Encrypt and decrypt files and values for Ansible.")
	options.AddBase(p)
	options.AddVault(p)
	p.String(&c.output, "--output", "FILE", "write here, or to standard output for -, and leave the input alone")
	p.String(&c.encryptID, "--encrypt-vault-id", "LABEL", "which of several passwords encrypts")
	p.String(&c.newFile, "--new-vault-password-file", "FILE", "rekey: the new password")
	p.String(&c.newID, "--new-vault-id", "[LABEL@]SOURCE", "rekey: the new password and label")
	p.Strings(&c.names, "-n --name", "NAME", "encrypt_string: the variable's name")
	p.String(&c.stdinName, "--stdin-name", "NAME", "encrypt_string: the name for text from standard input")
	p.Bool(&c.prompt, "-p --prompt", "encrypt_string: ask for the text")
	p.Refuse("--show-input", "")
	p.Bool(&c.skipTTYCheck, "--skip-tty-check", "create: open the editor even with no terminal")
	args, err := p.Parse()
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return p.Errorf("An action is needed.")
	}
	name, args := args[0], args[1:]
	action, known := actions[name]
	switch {
	case !known:
		return p.Errorf("There is no action %q.%s", name, suggest.Hint(name, names))

	case c.output != "" && len(args) > 1 && name != "encrypt_string":
		return p.Errorf("At most one input file may be used with --output.").WithExit(diag.ExitOptions)
	case name == "create" && len(args) != 1:
		return p.Errorf("create takes one file's name.").WithExit(diag.ExitOptions)
	case len(args) == 0 && !action.streams:
		return p.Errorf("%s needs a file's name.", name)
	}
	if err := p.CheckAction(name, optionOwners()); err != nil {
		return err
	}
	if c.config, err = config.Load(report); err != nil {
		return err
	}
	c.asker = vault.Asker{Stdin: c.call.Stdin, Stderr: c.call.Stderr, DefaultID: c.config.VaultIdentity, New: action.encrypts}
	if c.keys, err = options.Keyring(c.ctx, c.config, c.asker, report, true); err != nil {
		return err
	}
	return action.run(c, args)
}

// chosen gives the one secret to encrypt with.
func (c *command) chosen(secrets []vault.Secret) (vault.Secret, error) {
	if c.config.IsSet("VAULT_ENCRYPT_SALT") {
		return vault.Secret{}, diag.Unsupportedf(event.Position{}, "The setting vault_encrypt_salt")
	}
	id := cmp.Or(c.encryptID, c.config.VaultEncryptIdentity)
	var labels []string
	for _, secret := range secrets {
		if secret.ID == id || id == "" && len(secrets) == 1 {
			if strings.Contains(secret.ID, ";") {
				return secret, diag.Errorf(event.Position{}, "A vault id cannot hold a semicolon: %s", secret.ID).WithExit(diag.ExitOptions)
			}
			return secret, nil
		}
		labels = append(labels, secret.ID)
	}
	if id != "" {
		return vault.Secret{}, fmt.Errorf("No password has the label %q. The labels given are: %s.", id, strings.Join(labels, ", "))
	}
	return vault.Secret{}, diag.Errorf(event.Position{}, "The vault-ids %s are available to encrypt.", strings.Join(labels, ",")).
		WithCure("Choose one with --encrypt-vault-id. A vault_password_file in ansible.cfg counts as one.").WithExit(diag.ExitOptions)
}

// tell speaks only to a person.
func (c *command) tell(message string) {
	if isTerminal(c.call.Stdout) {
		fmt.Fprintln(c.call.Stderr, message)
	}
}

func (c *command) encrypt(files []string) error {
	secret, err := c.chosen(c.keys.Secrets)
	if err != nil {
		return err
	}
	return c.convert(files, "Encryption successful", func(data []byte) ([]byte, error) {
		if vault.IsEncrypted(data) {
			return nil, errors.New("The input is already encrypted.")
		}
		return secret.Encrypt(data)
	})
}

func (c *command) decrypt(files []string) error {
	return c.convert(files, "Decryption successful", c.keys.Decrypt)
}

func (c *command) view(files []string) error {
	c.output = "-"
	return c.convert(files, "", func(data []byte) ([]byte, error) {
		plain, err := c.keys.Decrypt(data)
		return []byte(strings.TrimSuffix(string(plain), "\n") + "\n"), err
	})
}

func (c *command) rekey(files []string) error {
	source := cmp.Or(c.newID, "prompt")
	if c.newFile != "" {
		source = "@" + c.newFile
	}
	c.asker.New = true
	secret, err := c.asker.Secret(c.ctx, source)
	if err == nil && c.encryptID != "" {
		secret, err = c.chosen(append([]vault.Secret{secret}, c.keys.Secrets...))
	}
	if err != nil {
		return err
	}
	return c.convert(files, "Rekey successful", func(data []byte) ([]byte, error) {
		plain, err := c.keys.Decrypt(data)
		if err != nil {
			return nil, err
		}
		return secret.Encrypt(plain)
	})
}

func (c *command) encryptString(texts []string) error {
	secret, err := c.chosen(c.keys.Secrets)
	if err != nil {
		return err
	}
	var out strings.Builder
	add := func(name, text string) error {
		if text == "" {
			return diag.Errorf(event.Position{}, "The text to encrypt is empty.").WithExit(diag.ExitOptions)
		}
		sealed, err := secret.Encrypt([]byte(text))
		if name != "" {
			out.WriteString(name + ": ")
		}
		out.WriteString("!vault |\n")
		for line := range strings.Lines(string(sealed)) {
			out.WriteString("          " + line)
		}
		return err
	}
	if c.prompt || len(texts) == 0 || c.stdinName != "" || slices.Contains(texts, "-") {
		text, err := c.typed()
		if err == nil {
			err = add(c.stdinName, text)
		}
		if err != nil {
			return err
		}
	}
	for i, text := range slices.DeleteFunc(texts, func(text string) bool { return text == "-" }) {
		name := ""
		if i < len(c.names) {
			name = c.names[i]
		}
		if err := add(name, text); err != nil {
			return err
		}
	}
	c.tell("Encryption successful")
	return c.write(cmp.Or(c.output, "-"), []byte(out.String()))
}

func (c *command) typed() (string, error) {
	if c.prompt {
		c.stdinName = append(c.names, c.stdinName)[0]
		return c.asker.Hidden("String to encrypt (hidden): ")
	}
	data, err := c.read("-")
	return string(data), err
}
