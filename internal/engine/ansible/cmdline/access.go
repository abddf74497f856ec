package cmdline

import (
	"context"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/protocol/tool"
)

// addAccess adds the options for getting in to a server.
func (o *Options) addAccess(p *Parser) {
	o.override(p, "--private-key --key-file", "FILE", "log in with this key", func(c *config.Config, v string) { c.Access.PrivateKeyFile = config.ExpandPath(v, "") })
	o.override(p, "--ssh-common-args", "ARGS", "", func(c *config.Config, v string) { c.Access.SSHCommonArgs = v })
	o.override(p, "--ssh-extra-args", "ARGS", "", func(c *config.Config, v string) { c.Access.SSHExtraArgs = v })
	o.override(p, "-k --ask-pass", "", "ask for the login password", func(c *config.Config, _ string) { c.Access.AskPassword = true })
	o.override(p, "-K --ask-become-pass", "", "ask for sudo's password", func(c *config.Config, _ string) { c.Access.AskBecomePassword = true })
	o.override(p, "--connection-password-file --conn-pass-file", "FILE", "", func(c *config.Config, v string) { c.Access.PasswordFile = v })
	o.override(p, "--become-password-file --become-pass-file", "FILE", "", func(c *config.Config, v string) { c.Access.BecomePasswordFile = v })
	// Files travel without scp and sftp, so these have nothing to act on.
	p.String(new(string), "--scp-extra-args", "VALUE", "")
	p.String(new(string), "--sftp-extra-args", "VALUE", "")
	o.connects = true
}

// gatherPasswords asks for the passwords that the options name, or reads them. Only a server can want one.
func (o *Options) gatherPasswords(ctx context.Context, call tool.Call, access *config.Access) (err error) {
	if lab, knows := call.Lab.(tool.ServerLab); !o.connects || !knows || !lab.HasServers() {
		return nil
	}
	asker := vault.Asker{Stdin: call.Stdin, Stderr: call.Stderr}
	get := func(ask bool, question, file string) (string, error) {
		if ask {
			return asker.Hidden(question)
		} else if file == "" {
			return "", nil
		}
		secret, err := asker.Secret(ctx, "@"+file)
		return secret.Password, err
	}
	access.Password, err = get(access.AskPassword, "SSH password: ", access.PasswordFile)
	if err != nil {
		return err
	}
	question := "BECOME password: "
	if access.AskPassword {
		question = "BECOME password[defaults to SSH password]: "
	}
	access.BecomePassword, err = get(access.AskBecomePassword, question, access.BecomePasswordFile)
	if access.AskBecomePassword && access.BecomePassword == "" {
		access.BecomePassword = access.Password
	}
	return err
}
