// Package vault encrypts and decrypts in the format of ansible-vault, and gathers the passwords.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	magic      = "$ANSIBLE_VAULT"
	iterations = 10000
	keySize    = 32
	lineWidth  = 80
	// DefaultID labels a password that was given no label.
	DefaultID = "default"
)

// IsEncrypted reports whether data is vault text.
func IsEncrypted(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Secret is a password and its label.
type Secret struct {
	ID       string
	Password string
}

// Encrypt gives the vault text of plain, with the secret's label in its header unless that is the default.
func (s Secret) Encrypt(plain []byte) ([]byte, error) { return s.EncryptWithSalt(plain, nil) }

// EncryptWithSalt gives the same vault text each time, unless the salt is empty.
func (s Secret) EncryptWithSalt(plain, salt []byte) ([]byte, error) {
	if len(salt) == 0 {
		salt = make([]byte, keySize)
		rand.Read(salt)
	}
	stream, macKey, err := derive(s.Password, salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	sealed := slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(sealed, sealed)
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(macKey, sealed), sealed))

	out := []byte(magic + ";1.1;AES256\n")
	if s.ID != "" && s.ID != DefaultID {
		out = []byte(magic + ";1.2;AES256;" + s.ID + "\n")
	}
	for line := range slices.Chunk(body, lineWidth) {
		out = append(append(out, line...), '\n')
	}
	return out, nil
}

// envelope is vault text, taken apart.
type envelope struct {
	id                string
	salt, mac, sealed []byte
}

var errDamaged = errors.New("The vault text is damaged: below its first line there must be only the hexadecimal lines that ansible-vault wrote.")

func unpack(text []byte) (envelope, error) {
	header, body, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	fields := strings.Split(strings.TrimSpace(header), ";")
	if fields[0] != magic || len(fields) < 3 {
		return envelope{}, errors.New("This is not vault-encrypted data.")
	}
	if name := strings.TrimSpace(fields[2]); name != "AES256" {
		return envelope{}, fmt.Errorf("The vault text names the cipher %q, but only AES256 exists.", name)
	}
	e := envelope{id: DefaultID}
	if len(fields) > 3 {
		e.id = strings.TrimSpace(fields[3])
	}
	inner, err := hex.DecodeString(strings.NewReplacer("\n", "", "\r", "").Replace(body))
	parts := strings.Split(string(inner), "\n")
	if err != nil || len(parts) != 3 {
		return envelope{}, errDamaged
	}
	for i, field := range []*[]byte{&e.salt, &e.mac, &e.sealed} {
		if *field, err = hex.DecodeString(parts[i]); err != nil {
			return envelope{}, errDamaged
		}
	}
	return e, nil
}

// open reports false if the password is not the right one.
func (e envelope) open(password string) ([]byte, bool) {
	stream, macKey, err := derive(password, e.salt)
	if err != nil || len(e.sealed) == 0 || !hmac.Equal(e.mac, sign(macKey, e.sealed)) {
		return nil, false
	}
	plain := make([]byte, len(e.sealed))
	stream.XORKeyStream(plain, e.sealed)
	padding := int(plain[len(plain)-1])
	if padding > len(plain) {
		return nil, false
	}
	return plain[:len(plain)-padding], true
}

func derive(password string, salt []byte) (stream cipher.Stream, macKey []byte, err error) {
	keys, err := pbkdf2.Key(sha256.New, password, salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, keys[2*keySize:]), keys[keySize : 2*keySize], nil
}

func sign(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}
