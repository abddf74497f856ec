package modules

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
)

// secretOptions are the options whose values no module repeats, whether or not the task has no_log.
var secretOptions = []string{"passphrase", "password", "proxy_password", "ssh_key_passphrase", "url_password"}

// secretArguments lists the values of the secret options among a module's arguments.
func secretArguments(m *Module, given *jinja.Dict) (secrets []string) {
	for name, value := range given.All() {
		option, known := optionNamed(m.Options, jinja.Str(name))
		if !known {
			option, _ = optionNamed(m.Shared, jinja.Str(name))
		}
		if slices.Contains(secretOptions, option.Name) && jinja.Truthy(value) {
			secrets = append(secrets, jinja.Str(value))
		}
	}
	return secrets
}

// withoutSecrets replaces secrets in the text of a result, as Ansible's modules do.
func withoutSecrets(v jinja.Value, secrets []string) jinja.Value {
	return jinja.MapLeaves(v, func(leaf jinja.Value) jinja.Value {
		text, isText := leaf.(string)
		if !isText {
			return leaf
		} else if slices.Contains(secrets, text) {
			return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
		}
		for _, secret := range secrets {
			text = strings.ReplaceAll(text, secret, "********")
		}
		return text
	})
}
