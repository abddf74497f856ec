// Package sshkey reads and writes keys in the formats of OpenSSH. x/crypto/ssh would do that too, but it does work
// in init, which every command would pay for.
package sshkey

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"golang.org/x/crypto/cryptobyte"
)

const magic = "openssh-key-v1\x00"

// fields joins parts, each after its length.
func fields(parts ...[]byte) []byte {
	var b cryptobyte.Builder
	for _, field := range parts {
		b.AddUint32LengthPrefixed(func(b *cryptobyte.Builder) { b.AddBytes(field) })
	}
	return b.BytesOrPanic() // only a field of 4 GiB fails
}

// mpint returns a positive number with room for its sign bit.
func mpint(n *big.Int) []byte { return n.FillBytes(make([]byte, n.BitLen()/8+1)) }

// Public returns a key's type and its form on the wire. The type is empty for a key that SSH does not have.
func Public(key crypto.PublicKey) (kind string, wire []byte) {
	switch public := key.(type) {
	case *rsa.PublicKey:
		return "ssh-rsa", fields([]byte("ssh-rsa"), mpint(big.NewInt(int64(public.E))), mpint(public.N))
	case ed25519.PublicKey:
		return "ssh-ed25519", fields([]byte("ssh-ed25519"), public)
	case *ecdsa.PublicKey:
		if point, err := public.Bytes(); err == nil && public.Params().BitSize != 224 {
			curve := "nistp" + strconv.Itoa(public.Params().BitSize)
			return "ecdsa-sha2-" + curve, fields([]byte("ecdsa-sha2-"+curve), []byte(curve), point)
		}
	}
	return "", nil
}

// Line returns a key as authorized_keys has it, or "" if SSH does not have its type.
func Line(key crypto.PublicKey) string {
	kind, wire := Public(key)
	if kind == "" {
		return ""
	}
	return kind + " " + base64.StdEncoding.EncodeToString(wire) + "\n"
}

// ParseLine reads an RSA or Ed25519 key as a .pub file has it. It returns nil for anything else.
func ParseLine(line string) crypto.PublicKey {
	words := strings.Fields(line)
	if len(words) < 2 {
		return nil
	}
	wire, err := base64.StdEncoding.DecodeString(words[1])
	input := cryptobyte.String(wire)
	f := readFields(&input, 3)
	var key crypto.PublicKey
	switch {
	case string(f[0]) == "ssh-rsa" && len(f[1]) > 0 && len(f[2]) > 0:
		key = &rsa.PublicKey{E: int(new(big.Int).SetBytes(f[1]).Int64()), N: new(big.Int).SetBytes(f[2])}
	case len(f[1]) == ed25519.PublicKeySize:
		key = ed25519.PublicKey(f[1])
	}
	// A key that is whole, and of the type that the line names, is written the same again.
	if kind, again := Public(key); err != nil || kind != words[0] || !bytes.Equal(again, wire) {
		return nil
	}
	return key
}

// Private returns the text of a private key's file, or "" if SSH does not have its type.
func Private(key crypto.Signer) string {
	kind, public := Public(key.Public())
	if kind == "" {
		return ""
	}
	check := []byte(rand.Text()[:4])
	private := append(check, check...)
	switch key := key.(type) {
	case *rsa.PrivateKey:
		private = append(private, fields([]byte(kind), mpint(key.N), mpint(big.NewInt(int64(key.E))), mpint(key.D),
			mpint(key.Precomputed.Qinv), mpint(key.Primes[0]), mpint(key.Primes[1]))...)
	case *ecdsa.PrivateKey:
		scalar, _ := key.Bytes() // its public half has just been written
		private = append(append(private, public...), fields(mpint(new(big.Int).SetBytes(scalar)))...)
	case ed25519.PrivateKey:
		private = append(append(private, public...), fields(key)...)
	}
	private = append(private, fields(nil)...) // no comment
	for pad := byte(1); len(private)%8 != 0; pad++ {
		private = append(private, pad)
	}
	file := append([]byte(magic), fields([]byte("none"), []byte("none"), nil)...)
	file = append(append(file, 0, 0, 0, 1), fields(public, private)...) // one key
	return string(pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: file}))
}

// readFields takes n fields from the input. Those past its end are empty.
func readFields(input *cryptobyte.String, n int) [][]byte {
	fields := make([][]byte, n)
	for i := range fields {
		var length uint32
		_ = input.ReadUint32(&length) && input.ReadBytes(&fields[i], int(length))
	}
	return fields
}

// ParsePrivate reads the bytes of the PEM block that Private writes.
func ParsePrivate(data []byte) (crypto.PrivateKey, error) {
	input := cryptobyte.String(data)
	if !input.Skip(len(magic)) || string(readFields(&input, 3)[0]) != "none" {
		return nil, errors.New("it has a passphrase, or is damaged")
	}
	input.Skip(4) // the number of keys
	private := cryptobyte.String(readFields(&input, 2)[1])
	private.Skip(8) // two check numbers
	f := readFields(&private, 7)
	number := func(i int) *big.Int { return new(big.Int).SetBytes(f[i]) }
	curve := map[string]elliptic.Curve{"nistp256": elliptic.P256(), "nistp384": elliptic.P384(), "nistp521": elliptic.P521()}[string(f[1])]
	switch {
	case string(f[0]) == "ssh-rsa":
		key := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: number(1), E: int(number(2).Int64())}, D: number(3), Primes: []*big.Int{number(5), number(6)}}
		key.Precompute()
		return key, key.Validate()
	case string(f[0]) == "ssh-ed25519" && len(f[2]) == ed25519.PrivateKeySize:
		return ed25519.PrivateKey(f[2]), nil
	case curve != nil && number(3).BitLen() <= curve.Params().BitSize:
		return ecdsa.ParseRawPrivateKey(curve, number(3).FillBytes(make([]byte, (curve.Params().BitSize+7)/8)))
	}
	return nil, errors.New("it is damaged, or of an unknown type")
}
