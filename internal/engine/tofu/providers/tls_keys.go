package providers

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

// maxRSABits bounds the time that making a key takes.
const maxRSABits = 8192

func tlsProvider() *simple {
	p := newSimple("4.3.0", func() typeTable {
		return typeTable{
			{addrs.Managed, "tls_cert_request"}:        certificateRequest(),
			{addrs.Managed, "tls_locally_signed_cert"}: locallySigned(),
			{addrs.Managed, "tls_private_key"}:         privateKey(true),
			{addrs.Managed, "tls_self_signed_cert"}:    selfSigned(),
			{addrs.Data, "tls_certificate"}:            certificateSource(),
			{addrs.Data, "tls_public_key"}:             publicKey(),
			{addrs.Ephemeral, "tls_private_key"}:       privateKey(false),
			{addrs.Ephemeral, "tls_public_key"}:        publicKey(),
		}
	})
	proxy := blockOf(map[string]Attribute{"url": optional(cty.String), "username": optional(cty.String), "password": optional(cty.String).secret(true), "from_env": optional(cty.Bool)})
	p.config.Blocks = map[string]*plugin.Nested{"proxy": {Block: proxy, Nesting: plugin.List}}
	return p
}

func publicKeyAttributes() map[string]Attribute {
	return map[string]Attribute{"id": computed(cty.String), "public_key_pem": computed(cty.String), "public_key_openssh": computed(cty.String),
		"public_key_fingerprint_md5": computed(cty.String), "public_key_fingerprint_sha256": computed(cty.String)}
}

// oneOf checks a string, if it is known.
func oneOf(name string, value cty.Value, allowed ...string) plugin.Problems {
	if !value.IsKnown() || value.IsNull() || slices.Contains(allowed, value.AsString()) {
		return nil
	}
	return plugin.Fail("Invalid Attribute Value Match", "%s cannot be %q. Choose from %s.", name, value.AsString(), strings.Join(allowed, ", ")).About(name)
}

func privateKey(stored bool) *Type {
	attributes := publicKeyAttributes()
	attributes["algorithm"], attributes["rsa_bits"], attributes["ecdsa_curve"] = required(cty.String), defaulted(cty.NumberIntVal(2048)), defaulted(cty.StringVal("P224"))
	for _, form := range []string{"pem", "pem_pkcs8", "openssh"} {
		attributes["private_key_"+form] = computed(cty.String).secret(true)
	}
	t := &Type{Attributes: attributes, Validate: func(o Object) plugin.Problems {
		return append(oneOf("algorithm", o["algorithm"], "RSA", "ECDSA", "ED25519"), oneOf("ecdsa_curve", o["ecdsa_curve"], "P224", "P256", "P384", "P521")...)
	}}
	if stored {
		t.Version, t.Create = 1, createKey
		return t
	}
	delete(attributes, "id")
	t.Read = func(_ context.Context, _ tool.Call, o Object) plugin.Problems {
		for _, name := range []string{"rsa_bits", "ecdsa_curve"} {
			if !o.has(name) {
				o[name] = attributes[name].Default
			}
		}
		defer delete(o, "id")
		return createKey(o)
	}
	return t
}

func createKey(o Object) plugin.Problems {
	var key crypto.Signer
	var err error
	switch bits := o.number("rsa_bits"); {
	case o.text("algorithm") == "ED25519":
		_, key, err = ed25519.GenerateKey(rand.Reader)
	case o.text("algorithm") == "ECDSA":
		curves := map[string]elliptic.Curve{"P224": elliptic.P224(), "P256": elliptic.P256(), "P384": elliptic.P384(), "P521": elliptic.P521()}
		key, err = ecdsa.GenerateKey(curves[o.text("ecdsa_curve")], rand.Reader)
	case bits > maxRSABits:
		return plugin.Unsupported(fmt.Sprintf("RSA keys of more than %d bits", maxRSABits), "4096 is usual.").About("rsa_bits")
	default:
		key, err = rsa.GenerateKey(rand.Reader, int(bits))
	}
	if err == nil {
		err = errors.Join(setPrivateKey(o, key), setPublicKey(o, key))
	}
	if err != nil {
		return plugin.Fail("Unable to generate Key from configuration", "%v.", err)
	}
	return nil
}

func pemText(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func setPrivateKey(o Object, key crypto.Signer) error {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	o.setText("private_key_pem_pkcs8", pemText("PRIVATE KEY", der))
	o.setText("private_key_openssh", "")
	if block, err := ssh.MarshalPrivateKey(key, ""); err == nil { // SSH does not have P224
		o.setText("private_key_openssh", pemText(block.Type, block.Bytes))
	}
	switch key := key.(type) {
	case *rsa.PrivateKey:
		o.setText("private_key_pem", pemText("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)))
	case *ecdsa.PrivateKey:
		der, err = x509.MarshalECPrivateKey(key)
		o.setText("private_key_pem", pemText("EC PRIVATE KEY", der))
	default:
		o["private_key_pem"] = o["private_key_pem_pkcs8"]
	}
	return err
}

func sha1Text(data []byte) string { return fmt.Sprintf("%x", sha1.Sum(data)) }

// setPublicKey leaves the OpenSSH forms empty for P224, which SSH does not have.
func setPublicKey(o Object, key crypto.Signer) error {
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	o.setText("id", sha1Text(der))
	o.setText("public_key_pem", pemText("PUBLIC KEY", der))
	var line, byMD5, bySHA256 string
	if public, err := ssh.NewPublicKey(key.Public()); err == nil {
		line, byMD5, bySHA256 = string(ssh.MarshalAuthorizedKey(public)), ssh.FingerprintLegacyMD5(public), ssh.FingerprintSHA256(public)
	}
	o.setText("public_key_openssh", line)
	o.setText("public_key_fingerprint_md5", byMD5)
	o.setText("public_key_fingerprint_sha256", bySHA256)
	return err
}

// parseKey reads a private key in any of the forms that a tls_private_key has, and names its algorithm.
func parseKey(text string) (crypto.Signer, string, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, "", errors.New("it is not in PEM form. Give the key's text, as file() does, and not its path")
	}
	var key crypto.PrivateKey
	var err error
	switch block.Type {
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(block.Bytes)
	case "PRIVATE KEY":
		key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	case "OPENSSH PRIVATE KEY":
		key, err = ssh.ParseRawPrivateKey([]byte(text))
	}
	if err != nil {
		return nil, "", err
	}
	switch key := key.(type) {
	case *rsa.PrivateKey:
		return key, "RSA", nil
	case *ecdsa.PrivateKey:
		return key, "ECDSA", nil
	case ed25519.PrivateKey:
		return key, "ED25519", nil
	case *ed25519.PrivateKey: // as package ssh gives it
		return *key, "ED25519", nil
	}
	return nil, "", fmt.Errorf("this %s is no private key that can sign", block.Type)
}

func publicKey() *Type {
	attributes := publicKeyAttributes()
	attributes["algorithm"] = computed(cty.String)
	attributes["private_key_pem"], attributes["private_key_openssh"] = optional(cty.String).secret(true), optional(cty.String).secret(true)
	return &Type{
		Attributes: attributes,
		Validate:   func(o Object) plugin.Problems { return o.exactlyOne("private_key_openssh", "private_key_pem") },
		Read: func(_ context.Context, _ tool.Call, o Object) plugin.Problems {
			key, algorithm, err := parseKey(o.text("private_key_pem") + o.text("private_key_openssh"))
			if err == nil {
				o.setText("algorithm", algorithm)
				err = setPublicKey(o, key)
			}
			if err != nil {
				return plugin.Fail("Unable to parse private key", "The key cannot be read: %v.", err)
			}
			return nil
		},
	}
}
