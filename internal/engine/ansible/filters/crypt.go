package filters

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
)

// SaltAlphabet holds the characters of crypt(3)'s salts and digests, in the order of their values.
const SaltAlphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

type cryptScheme struct {
	id               string
	newHash          func() hash.Hash
	saltSize, rounds int
	// order lists the digest's bytes as they are written, three to four characters.
	order []byte
}

func schemeNamed(name string) (cryptScheme, error) {
	switch strings.TrimSuffix(name, "_crypt") {
	case "md5":
		return cryptScheme{"1", md5.New, 8, 1000, []byte{0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11}}, nil
	case "sha256":
		return cryptScheme{"5", sha256.New, 16, 535000, append(rotatingOrder(10, 2), 31, 30)}, nil
	case "sha512":
		return cryptScheme{"6", sha512.New, 16, 656000, append(rotatingOrder(21, 1), 63)}, nil
	case "bcrypt", "blowfish", "yescrypt":
		return cryptScheme{}, jinja.Refuse("The password hash type %s", name)
	}
	return cryptScheme{}, fmt.Errorf("the hash type %s is unknown; use sha512", name)
}

// rotatingOrder takes a byte from each third of a digest, turning each triple further than the last.
func rotatingOrder(third, turn int) (order []byte) {
	for i := range third {
		for j := range 3 {
			order = append(order, byte(i+(i*turn+j)%3*third))
		}
	}
	return order
}

func passwordHash(c *call) (value, error) {
	salt := ""
	if c.Arg("salt") != nil {
		salt = jinja.Str(c.Arg("salt"))
	}
	return Crypt(c, c.AsString(c.Subject), c.String("hashtype", "sha512"), salt)
}

// Crypt hashes a password for /etc/shadow. An empty salt is a random one. The call may have the arguments rounds and salt_size.
func Crypt(c *jinja.Call, password, schemeName, salt string) (string, error) {
	scheme, err := schemeNamed(schemeName)
	if err != nil {
		return "", err
	}
	salt = cmp.Or(salt, NewRandom(nil).Text(SaltAlphabet, max(min(c.Int("salt_size", scheme.saltSize), scheme.saltSize), 1)))
	if strings.Trim(salt, SaltAlphabet) != "" || len(salt) > scheme.saltSize {
		return "", fmt.Errorf("the salt must be at most %d letters, digits, dots and slashes", scheme.saltSize)
	}
	if len(password) > 512 {
		return "", errors.New("the password is too long")
	}
	if scheme.id == "1" {
		return "$1$" + salt + "$" + scheme.md5Digest([]byte(password), []byte(salt)), nil
	}
	setting := "$" + scheme.id + "$"
	scheme.rounds = max(c.Int("rounds", scheme.rounds), 1000)
	if scheme.rounds != 5000 {
		setting += fmt.Sprintf("rounds=%d$", scheme.rounds)
	}
	if err := c.Spend(scheme.rounds / 2); err != nil {
		return "", err
	}
	return setting + salt + "$" + scheme.shaDigest([]byte(password), []byte(salt)), nil
}

func cycle(data []byte, size int) []byte { return bytes.Repeat(data, size/len(data)+1)[:size] }

// byLengthBits gives one or zero for each bit of the password's length, from the lowest.
func byLengthBits(password, one, zero []byte) (all []byte) {
	for n := len(password); n > 0; n >>= 1 {
		all = append(all, [][]byte{zero, one}[n&1]...)
	}
	return all
}

func (s cryptScheme) md5Digest(password, salt []byte) string {
	alternate := hashOf(s.newHash, password, salt, password)
	start := hashOf(s.newHash, password, []byte("$1$"), salt, cycle(alternate, len(password)),
		byLengthBits(password, []byte{0}, password[:min(len(password), 1)]))
	return s.stretch(start, password, salt)
}

func (s cryptScheme) shaDigest(password, salt []byte) string {
	alternate := hashOf(s.newHash, password, salt, password)
	start := hashOf(s.newHash, password, salt, cycle(alternate, len(password)), byLengthBits(password, alternate, password))
	return s.stretch(start,
		cycle(hashOf(s.newHash, bytes.Repeat(password, len(password))), len(password)),
		cycle(hashOf(s.newHash, bytes.Repeat(salt, 16+int(start[0]))), len(salt)))
}

// stretch runs the rounds and writes the result as text.
func (s cryptScheme) stretch(digest, password, salt []byte) string {
	h := s.newHash()
	for round := range s.rounds {
		first, last := digest, password
		if round%2 == 1 {
			first, last = last, first
		}
		h.Reset()
		h.Write(first)
		if round%3 != 0 {
			h.Write(salt)
		}
		if round%7 != 0 {
			h.Write(password)
		}
		h.Write(last)
		digest = h.Sum(digest[:0])
	}
	var text []byte
	for group := range slices.Chunk(s.order, 3) {
		n := 0
		for _, i := range group {
			n = n<<8 | int(digest[i])
		}
		for range len(group) + 1 {
			text, n = append(text, SaltAlphabet[n&63]), n>>6
		}
	}
	return string(text)
}
