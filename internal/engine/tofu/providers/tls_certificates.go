package providers

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/sha1"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

func keyUsages() map[string]x509.KeyUsage {
	return map[string]x509.KeyUsage{
		"digital_signature": x509.KeyUsageDigitalSignature, "content_commitment": x509.KeyUsageContentCommitment,
		"key_encipherment": x509.KeyUsageKeyEncipherment, "data_encipherment": x509.KeyUsageDataEncipherment,
		"key_agreement": x509.KeyUsageKeyAgreement, "cert_signing": x509.KeyUsageCertSign, "crl_signing": x509.KeyUsageCRLSign,
		"encipher_only": x509.KeyUsageEncipherOnly, "decipher_only": x509.KeyUsageDecipherOnly,
	}
}

func extendedUsages() map[string]x509.ExtKeyUsage {
	return map[string]x509.ExtKeyUsage{
		"any_extended": x509.ExtKeyUsageAny, "server_auth": x509.ExtKeyUsageServerAuth, "client_auth": x509.ExtKeyUsageClientAuth,
		"code_signing": x509.ExtKeyUsageCodeSigning, "email_protection": x509.ExtKeyUsageEmailProtection,
		"ipsec_end_system": x509.ExtKeyUsageIPSECEndSystem, "ipsec_tunnel": x509.ExtKeyUsageIPSECTunnel, "ipsec_user": x509.ExtKeyUsageIPSECUser,
		"timestamping": x509.ExtKeyUsageTimeStamping, "ocsp_signing": x509.ExtKeyUsageOCSPSigning,
		"microsoft_server_gated_crypto": x509.ExtKeyUsageMicrosoftServerGatedCrypto, "netscape_server_gated_crypto": x509.ExtKeyUsageNetscapeServerGatedCrypto,
		"microsoft_commercial_code_signing": x509.ExtKeyUsageMicrosoftCommercialCodeSigning, "microsoft_kernel_code_signing": x509.ExtKeyUsageMicrosoftKernelCodeSigning,
	}
}

// withSubject gives a type the arguments that say whose key it is.
func withSubject(t *Type) *Type {
	names := optional(cty.List(cty.String))
	maps.Copy(t.Attributes, map[string]Attribute{"private_key_pem": required(cty.String).secret(true), "key_algorithm": computed(cty.String),
		"dns_names": names, "ip_addresses": names, "uris": names})
	subject := map[string]Attribute{"street_address": names}
	for name := range strings.FieldsSeq("common_name country email_address locality organization organizational_unit postal_code province serial_number") {
		subject[name] = optional(cty.String)
	}
	t.Blocks = map[string]*plugin.Nested{"subject": {Block: blockOf(subject), Nesting: plugin.List}}
	return t
}

func subjectName(o Object) pkix.Name {
	some := func(name string) []string {
		return slices.DeleteFunc([]string{o.text(name)}, func(text string) bool { return text == "" })
	}
	name := pkix.Name{CommonName: o.text("common_name"), SerialNumber: o.text("serial_number"), StreetAddress: o.texts("street_address"),
		Country: some("country"), Locality: some("locality"), Province: some("province"), PostalCode: some("postal_code"),
		Organization: some("organization"), OrganizationalUnit: some("organizational_unit")}
	for _, address := range some("email_address") {
		name.ExtraNames = []pkix.AttributeTypeAndValue{{Type: asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 1}, Value: address}}
	}
	return name
}

// requestOf reads the arguments that withSubject adds.
func requestOf(o Object) (*x509.CertificateRequest, crypto.Signer, plugin.Problems) {
	key, algorithm, err := parseKey(o.text("private_key_pem"))
	if err != nil {
		return nil, nil, plugin.Fail("Failed to parse private key PEM", "private_key_pem cannot be read: %v.", err)
	}
	o.setText("key_algorithm", algorithm)
	request := &x509.CertificateRequest{DNSNames: o.texts("dns_names"), PublicKey: key.Public()}
	for i, block := range o["subject"].AsValueSlice() {
		if i > 0 {
			return nil, nil, plugin.Fail("Invalid Attribute Value", "There can be only one subject block.").About("subject")
		}
		request.Subject = subjectName(block.AsValueMap())
	}
	for _, text := range o.texts("ip_addresses") {
		address := net.ParseIP(text)
		if address == nil {
			return nil, nil, plugin.Fail("Invalid IP address", "%q in ip_addresses is no address.", text)
		}
		request.IPAddresses = append(request.IPAddresses, address)
	}
	for _, text := range o.texts("uris") {
		uri, err := url.Parse(text)
		if err != nil {
			return nil, nil, plugin.Fail("Invalid URI", "%v.", err)
		}
		request.URIs = append(request.URIs, uri)
	}
	return request, key, nil
}

func certificateRequest() *Type {
	return withSubject(&Type{
		Attributes: map[string]Attribute{"id": computed(cty.String), "cert_request_pem": computed(cty.String)},
		Create: func(o Object) plugin.Problems {
			request, key, problems := requestOf(o)
			if problems != nil {
				return problems
			}
			der, err := x509.CreateCertificateRequest(rand.Reader, request, key)
			if err != nil {
				return plugin.Fail("Error creating certificate request", "%v.", err)
			}
			o.setText("id", sha1Text(der))
			o.setText("cert_request_pem", pemText("CERTIFICATE REQUEST", der))
			return nil
		},
	})
}

// certificate returns what the two types that sign a certificate share.
func certificate(create func(Object) plugin.Problems) *Type {
	due := func(o Object) bool {
		return !time.Now().Add(time.Duration(o.number("early_renewal_hours")) * time.Hour).Before(o.moment("validity_end_time"))
	}
	return &Type{
		Attributes: map[string]Attribute{
			"allowed_uses": required(cty.List(cty.String)), "validity_period_hours": required(cty.Number),
			"early_renewal_hours": defaulted(cty.Zero).inPlace(always), "is_ca_certificate": defaulted(cty.False), "set_subject_key_id": defaulted(cty.False),
			"max_path_length":   optionalComputed(cty.Number),
			"ready_for_renewal": computed(cty.Bool).initially(cty.False),
			"id":                computed(cty.String), "cert_pem": computed(cty.String), "validity_start_time": computed(cty.String), "validity_end_time": computed(cty.String),
		},
		Validate: func(o Object) plugin.Problems {
			problems := o.within(0, math.MaxInt64, "validity_period_hours", "early_renewal_hours")
			if o.has("allowed_uses") {
				uses := append(slices.Sorted(maps.Keys(keyUsages())), slices.Sorted(maps.Keys(extendedUsages()))...)
				for _, use := range o["allowed_uses"].AsValueSlice() {
					problems = append(problems, oneOf("allowed_uses", use, uses...)...)
				}
			}
			return problems
		},
		Plan: func(prior, planned Object) {
			if prior != nil && due(planned) {
				planned["ready_for_renewal"] = cty.UnknownVal(cty.Bool) // a change that forces replacement
			}
		},
		Create: create,
	}
}

// sign issues the certificate that a request and the arguments call for. Without an issuer it signs itself.
func sign(o Object, request *x509.CertificateRequest, issuer *x509.Certificate, key crypto.Signer) plugin.Problems {
	serial, err := rand.Int(rand.Reader, new(big.Int).Lsh(big.NewInt(1), 128))
	now := time.Now()
	c := &x509.Certificate{SerialNumber: serial, Subject: request.Subject, RawSubject: request.RawSubject, DNSNames: request.DNSNames, IPAddresses: request.IPAddresses, URIs: request.URIs,
		NotBefore: now, NotAfter: now.Add(time.Duration(o.number("validity_period_hours")) * time.Hour), BasicConstraintsValid: true, IsCA: o.flag("is_ca_certificate")}
	for _, use := range o.texts("allowed_uses") {
		c.KeyUsage |= keyUsages()[use]
		if extended, isExtended := extendedUsages()[use]; isExtended {
			c.ExtKeyUsage = append(c.ExtKeyUsage, extended)
		}
	}
	if c.IsCA && o.has("max_path_length") {
		c.MaxPathLen, c.MaxPathLenZero = int(o.number("max_path_length")), o.number("max_path_length") == 0
	}
	public, publicErr := x509.MarshalPKIXPublicKey(request.PublicKey)
	if id := sha1.Sum(public); c.IsCA || o.flag("set_subject_key_id") {
		c.SubjectKeyId = id[:]
	}
	if issuer == nil {
		issuer = c
		if o.flag("set_authority_key_id") {
			c.AuthorityKeyId = c.SubjectKeyId
		}
	}
	var der []byte
	if err = errors.Join(err, publicErr); err == nil {
		der, err = x509.CreateCertificate(rand.Reader, c, issuer, request.PublicKey, key)
	}
	if err != nil {
		return plugin.Fail("Failed to create certificate", "%v.", err)
	}
	o.setText("id", serial.String())
	o.setText("cert_pem", pemText("CERTIFICATE", der))
	o.setText("validity_start_time", c.NotBefore.Format(time.RFC3339Nano))
	o.setText("validity_end_time", c.NotAfter.Format(time.RFC3339Nano))
	return nil
}

func selfSigned() *Type {
	t := withSubject(certificate(func(o Object) plugin.Problems {
		request, key, problems := requestOf(o)
		if problems != nil {
			return problems
		}
		return sign(o, request, nil, key)
	}))
	t.Attributes["set_authority_key_id"] = defaulted(cty.False)
	return t
}

// parsePEM reads the first block of a text.
func parsePEM[T any](text, kind string, parse func([]byte) (*T, error)) (*T, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil || block.Type != kind {
		return nil, fmt.Errorf("it does not start with -----BEGIN %s-----", kind)
	}
	return parse(block.Bytes)
}

func locallySigned() *Type {
	t := certificate(func(o Object) plugin.Problems {
		request, err := parsePEM(o.text("cert_request_pem"), "CERTIFICATE REQUEST", x509.ParseCertificateRequest)
		if err != nil {
			return plugin.Fail("Failed to parse certificate request PEM", "cert_request_pem cannot be read: %v.", err)
		}
		key, algorithm, err := parseKey(o.text("ca_private_key_pem"))
		if err != nil {
			return plugin.Fail("Failed to parse CA private key PEM", "ca_private_key_pem cannot be read: %v.", err)
		}
		issuer, err := parsePEM(o.text("ca_cert_pem"), "CERTIFICATE", x509.ParseCertificate)
		if err != nil {
			return plugin.Fail("Failed to parse CA certificate PEM", "ca_cert_pem cannot be read: %v.", err)
		}
		o.setText("ca_key_algorithm", algorithm)
		return sign(o, request, issuer, key)
	})
	maps.Copy(t.Attributes, map[string]Attribute{"cert_request_pem": required(cty.String), "ca_cert_pem": required(cty.String),
		"ca_private_key_pem": required(cty.String).secret(true), "ca_key_algorithm": computed(cty.String)})
	return t
}

func describeCertificate(c *x509.Certificate) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{
		"cert_pem": cty.StringVal(pemText("CERTIFICATE", c.Raw)), "is_ca": cty.BoolVal(c.IsCA),
		"issuer": cty.StringVal(c.Issuer.String()), "subject": cty.StringVal(c.Subject.String()),
		"max_path_length": cty.NumberIntVal(int64(c.MaxPathLen)), "version": cty.NumberIntVal(int64(c.Version)),
		"not_before": cty.StringVal(c.NotBefore.Format(time.RFC3339)), "not_after": cty.StringVal(c.NotAfter.Format(time.RFC3339)),
		"public_key_algorithm": cty.StringVal(c.PublicKeyAlgorithm.String()), "signature_algorithm": cty.StringVal(c.SignatureAlgorithm.String()),
		"serial_number": cty.StringVal(c.SerialNumber.String()), "sha1_fingerprint": cty.StringVal(sha1Text(c.Raw)),
	})
}

func certificateSource() *Type {
	return &Type{
		Attributes: map[string]Attribute{"id": computed(cty.String), "content": optional(cty.String), "url": optional(cty.String), "verify_chain": optional(cty.Bool),
			"certificates": computed(cty.List(describeCertificate(&x509.Certificate{}).Type()))},
		Validate: func(o Object) plugin.Problems { return o.exactlyOne("content", "url") },
		Read: func(_ context.Context, _ tool.Call, o Object) plugin.Problems {
			if o.has("url") {
				return plugin.Unsupported("the argument url of tls_certificate", "It uses no network: give the certificate as content.").About("url")
			}
			c, err := parsePEM(o.text("content"), "CERTIFICATE", x509.ParseCertificate)
			if err != nil {
				return plugin.Fail("Unable to parse certificate", "content cannot be read: %v.", err).About("content")
			}
			o.setText("id", sha1Text(c.Raw))
			o["certificates"] = cty.ListVal([]cty.Value{describeCertificate(c)})
			return nil
		},
	}
}
