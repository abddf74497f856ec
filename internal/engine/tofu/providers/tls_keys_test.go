package providers

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"
)

func TestAnSSHLibraryReadsTheKeys(t *testing.T) {
	for _, kind := range [][2]string{{"RSA", ""}, {"ED25519", ""}, {"ECDSA", "P256"}, {"ECDSA", "P384"}, {"ECDSA", "P521"}} {
		t.Run(kind[0]+kind[1], func(t *testing.T) {
			t.Parallel()
			o := Object{"algorithm": cty.StringVal(kind[0]), "ecdsa_curve": cty.StringVal(kind[1]), "rsa_bits": cty.NumberIntVal(1024)}
			if problems := createKey(o); problems != nil {
				t.Fatal(problems)
			}
			for _, form := range []string{"private_key_openssh", "private_key_pem", "private_key_pem_pkcs8"} {
				signer, err := ssh.ParsePrivateKey([]byte(o.text(form)))
				if err != nil {
					t.Fatalf("%s: %v", form, err)
				}
				key, _, err := parseKey(o.text(form))
				again := Object{}
				if err != nil || setPublicKey(again, key) != nil || again.text("id") != o.text("id") {
					t.Errorf("%s reads back as another key: %v", form, err)
				}
				for name, want := range map[string]string{
					"public_key_openssh":            string(ssh.MarshalAuthorizedKey(signer.PublicKey())),
					"public_key_fingerprint_md5":    ssh.FingerprintLegacyMD5(signer.PublicKey()),
					"public_key_fingerprint_sha256": ssh.FingerprintSHA256(signer.PublicKey()),
				} {
					if o.text(name) != want {
						t.Errorf("%s is %q, want %q", name, o.text(name), want)
					}
				}
			}
		})
	}
}
