package sshkey

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestParseLineReadsWhatAnSSHLibraryWrites(t *testing.T) {
	withRSA, rsaErr := rsa.GenerateKey(rand.Reader, 1024)
	withEd25519, _, edErr := ed25519.GenerateKey(rand.Reader)
	withCurve, curveErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(rsaErr, edErr, curveErr); err != nil {
		t.Fatal(err)
	}
	lineOf := func(key crypto.PublicKey) string {
		public, err := ssh.NewPublicKey(key)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))
	}
	for _, key := range []crypto.PublicKey{withRSA.Public(), withEd25519} {
		line := lineOf(key)
		if got := Line(ParseLine(line + " me@laptop\r\n")); got != line+"\n" {
			t.Errorf("%s reads back as %q", line, got)
		}
		_, body, _ := strings.Cut(line, " ")
		for _, damaged := range []string{line[:len(line)-8], line + "AAAA", body, "ssh-dss " + body} {
			if ParseLine(damaged) != nil {
				t.Errorf("%q is taken for a key", damaged)
			}
		}
	}
	for _, other := range []string{"", "ssh-rsa AAAA", "~/.ssh/id_rsa.pub", lineOf(withCurve.Public())} {
		if ParseLine(other) != nil {
			t.Errorf("%q is taken for an RSA or Ed25519 key", other)
		}
	}
}
