package filters

import (
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/vault"
)

func encrypt(c *call) (value, error) {
	secret := vault.Secret{ID: c.String("vault_id", "filter_default"), Password: c.AsString(c.Arg("secret"))}
	text := c.AsString(c.Subject)
	if c.Bool("wrap_object", false) { // such an object is opened again as soon as a template uses it
		return text, nil
	}
	sealed, err := secret.EncryptWithSalt([]byte(text), []byte(jinja.Str(either(c.Arg("salt") != nil, c.Arg("salt"), ""))))
	return string(sealed), err
}

func decrypt(c *call) (value, error) {
	text, password := []byte(c.AsString(c.Subject)), c.AsString(c.Arg("secret"))
	if !vault.IsEncrypted(text) {
		return c.Subject, nil
	}
	keyring := vault.Keyring{Secrets: []vault.Secret{{ID: c.String("vault_id", "filter_default"), Password: password}}}
	opened, err := keyring.Decrypt(text)
	return string(opened), err
}
