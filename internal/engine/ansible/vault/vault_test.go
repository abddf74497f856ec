package vault

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func TestRoundTripAtEveryPadding(t *testing.T) {
	keys := &Keyring{Secrets: []Secret{{"other", "wrong"}, {"dev", "right"}}}
	for _, size := range []int{0, 1, 15, 16, 17, 1000} {
		plain := bytes.Repeat([]byte{0xff}, size)
		sealed, err := keys.Secrets[1].Encrypt(plain)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := keys.Decrypt(bytes.ReplaceAll(sealed, []byte("\n"), []byte("\r\n"))); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%d bytes: got %d, %v", size, len(got), err)
		}
	}
}

func TestWhatMustNotOpen(t *testing.T) {
	sealed, _ := Secret{"dev", "right"}.Encrypt([]byte("text"))
	tampered := bytes.Clone(sealed)
	if digit := tampered[len(tampered)-3:]; string(digit) == "30\n" {
		copy(digit, "31")
	} else {
		copy(digit, "30")
	}
	right := &Keyring{Secrets: []Secret{{"prod", "right"}}}
	for want, c := range map[string]struct {
		keys *Keyring
		text []byte
	}{
		"no vault secrets found": {nil, sealed},
		"Decryption failed":      {right, tampered},
		"could decrypt":          {&Keyring{Secrets: right.Secrets, MatchID: true}, sealed},
		"damaged":                {right, sealed[:len(sealed)-2]},
		"not vault-encrypted":    {right, []byte("a: 1")},
	} {
		if _, err := c.keys.Decrypt(c.text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestANewPasswordIsTypedTwice(t *testing.T) {
	for typed, want := range map[string]string{"a\na\n": "a", "a\nb\n": "", "": ""} {
		secret, err := Asker{Stdin: strings.NewReader(typed), Stderr: io.Discard, New: true}.Secret(t.Context(), "dev@prompt")
		if secret.Password != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %+v, %v", typed, secret, err)
		}
	}
}
