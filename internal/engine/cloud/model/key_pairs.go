package model

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

func keyPair() Type {
	return Type{
		Noun: "EC2 Key Pair", ID: "{key_name}", Called: "key_name", Missing: "InvalidKeyPair.NotFound", Taken: "InvalidKeyPair.Duplicate",
		Chosen:    Attrs{"key_pair_id": "key-{hex17}", "create_time": "{now}"},
		Results:   Attrs{"arn": ec2ARN + "key-pair/{key_name}"},
		ForceNew:  "key_name key_name_prefix public_key",
		Local:     "public_key",
		Rules:     map[string]Rule{"key_name": length(0, 255)},
		Conflicts: []Words{"key_name key_name_prefix"},
		Filters:   map[string]string{"key-name": "key_name", "key-pair-id": "key_pair_id", "fingerprint": "fingerprint"},
		Write: func(_ *Store, c *Change) error {
			if c.Old != nil {
				return nil
			}
			key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(c.Given.Text("public_key")))
			switch {
			case err == nil && key.Type() == ssh.KeyAlgoED25519:
				sum := sha256.Sum256(key.Marshal())
				c.Attrs["key_type"], c.Attrs["fingerprint"] = "ed25519", base64.StdEncoding.EncodeToString(sum[:])
			case err == nil && key.Type() == ssh.KeyAlgoRSA:
				der, _ := x509.MarshalPKIXPublicKey(key.(ssh.CryptoPublicKey).CryptoPublicKey())
				c.Attrs["key_type"], c.Attrs["fingerprint"] = "rsa", strings.ReplaceAll(fmt.Sprintf("% x", md5.Sum(der)), " ", ":")
			default:
				return Faultf("InvalidKey.Format", "Key is not in valid OpenSSH public key format, or is neither RSA nor ED25519")
			}
			return nil
		},
	}
}
