package providers

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"math/big"
	"strconv"

	"golang.org/x/crypto/cryptobyte"
)

// The key formats of OpenSSH are written here because x/crypto/ssh does work in init, which every command would pay for.

const opensshMagic = "openssh-key-v1\x00"

// sshFields joins fields, each after its length.
func sshFields(fields ...[]byte) []byte {
	var b cryptobyte.Builder
	for _, field := range fields {
		b.AddUint32LengthPrefixed(func(b *cryptobyte.Builder) { b.AddBytes(field) })
	}
	return b.BytesOrPanic() // only a field of 4 GiB fails
}

// sshNumber returns a positive number with room for its sign bit.
func sshNumber(n *big.Int) []byte { return n.FillBytes(make([]byte, n.BitLen()/8+1)) }

// opensshPublic returns a key's type and its public half. The type is empty for a key that SSH does not have.
func opensshPublic(key crypto.Signer) (kind string, wire []byte) {
	switch public := key.Public().(type) {
	case *rsa.PublicKey:
		return "ssh-rsa", sshFields([]byte("ssh-rsa"), sshNumber(big.NewInt(int64(public.E))), sshNumber(public.N))
	case ed25519.PublicKey:
		return "ssh-ed25519", sshFields([]byte("ssh-ed25519"), public)
	case *ecdsa.PublicKey:
		if point, err := public.Bytes(); err == nil && public.Params().BitSize != 224 {
			curve := "nistp" + strconv.Itoa(public.Params().BitSize)
			return "ecdsa-sha2-" + curve, sshFields([]byte("ecdsa-sha2-"+curve), []byte(curve), point)
		}
	}
	return "", nil
}

func opensshPrivate(key crypto.Signer) string {
	kind, public := opensshPublic(key)
	if kind == "" {
		return ""
	}
	check := []byte(rand.Text()[:4])
	private := append(check, check...)
	switch key := key.(type) {
	case *rsa.PrivateKey:
		private = append(private, sshFields([]byte(kind), sshNumber(key.N), sshNumber(big.NewInt(int64(key.E))), sshNumber(key.D),
			sshNumber(key.Precomputed.Qinv), sshNumber(key.Primes[0]), sshNumber(key.Primes[1]))...)
	case *ecdsa.PrivateKey:
		scalar, _ := key.Bytes() // its public half has just been written
		private = append(append(private, public...), sshFields(sshNumber(new(big.Int).SetBytes(scalar)))...)
	case ed25519.PrivateKey:
		private = append(append(private, public...), sshFields(key)...)
	}
	private = append(private, sshFields(nil)...) // no comment
	for pad := byte(1); len(private)%8 != 0; pad++ {
		private = append(private, pad)
	}
	file := append([]byte(opensshMagic), sshFields([]byte("none"), []byte("none"), nil)...)
	return pemText("OPENSSH PRIVATE KEY", append(append(file, 0, 0, 0, 1), sshFields(public, private)...))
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

func parseOpenSSH(data []byte) (crypto.PrivateKey, error) {
	input := cryptobyte.String(data)
	if !input.Skip(len(opensshMagic)) || string(readFields(&input, 3)[0]) != "none" {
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
