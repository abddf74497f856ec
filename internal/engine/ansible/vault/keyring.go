package vault

import (
	"os"
	"sync"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

// Keyring holds the passwords of a run. It is safe for concurrent use, and a nil Keyring has none.
type Keyring struct {
	Secrets []Secret
	// MatchID tries only the secret whose label the vault text names.
	MatchID bool

	opened sync.Map // vault text to plain text: deriving a key takes milliseconds
}

// Decrypt gives the plain text of vault text.
func (k *Keyring) Decrypt(text []byte) ([]byte, error) {
	if k != nil {
		if plain, ok := k.opened.Load(string(text)); ok {
			return []byte(plain.(string)), nil
		}
	}
	plain, _, err := k.Open(text)
	if err == nil {
		k.opened.Store(string(text), string(plain))
	}
	return plain, err
}

// Open is Decrypt, and also gives the password that fitted under the label that the text bears.
func (k *Keyring) Open(text []byte) ([]byte, Secret, error) {
	e, err := unpack(text)
	if err != nil {
		return nil, Secret{}, err
	}
	if k == nil || len(k.Secrets) == 0 {
		return nil, Secret{}, diag.Errorf(event.Position{}, "Attempting to decrypt but no vault secrets found.").
			WithCure("Give the password with --vault-password-file FILE, --vault-id or --ask-vault-pass.")
	}
	for _, secret := range k.Secrets {
		if k.MatchID && secret.ID != e.id {
			continue
		}
		if plain, ok := e.open(secret.Password); ok {
			return plain, Secret{ID: e.id, Password: secret.Password}, nil
		}
	}
	return nil, Secret{}, diag.Errorf(event.Position{}, "Decryption failed (no vault secrets were found that could decrypt).").
		WithCure("Check that this is the password with which it was encrypted.")
}

// ReadFile reads a file, and decrypts it if it is vault text. A failure to decrypt exits with 4.
func (k *Keyring) ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil || !IsEncrypted(data) {
		return data, err
	}
	if data, err = k.Decrypt(data); err != nil {
		return nil, diag.From(diag.At(event.Position{File: path}, err)).WithExit(diag.ExitParse)
	}
	return data, nil
}
