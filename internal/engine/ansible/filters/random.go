package filters

import (
	"crypto/rand"
	"crypto/sha512"
	"errors"
	"math/big"
	"math/bits"

	"labctl/internal/engine/ansible/jinja"
)

// Random draws numbers as Python's random module does, so that a seed gives what it gives in Ansible.
type Random struct {
	state [twisterSize]uint32 // of a Mersenne Twister
	next  int
}

const twisterSize = 624

// NewRandom seeds a generator with an integer or with text. A nil seed is an unpredictable one.
func NewRandom(seed jinja.Value) *Random {
	key := new(big.Int)
	if seed == nil {
		seed = rand.Text() + rand.Text()
	}
	if _, ok := key.SetString(jinja.Repr(seed), 10); !ok {
		text := []byte(jinja.Str(seed))
		key.SetBytes(append(text, hashOf(sha512.New, text)...))
	}
	data := key.Bytes()
	words := make([]uint32, max((len(data)+3)/4, 1))
	for i := range data {
		words[i/4] |= uint32(data[len(data)-1-i]) << (i % 4 * 8)
	}
	r := &Random{next: twisterSize}
	r.seed(words)
	return r
}

func (r *Random) seed(key []uint32) {
	s := &r.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < twisterSize; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	advance := func() {
		i++
		if i == twisterSize {
			s[0], i = s[twisterSize-1], 1
		}
	}
	for k := range max(twisterSize, len(key)) {
		j := k % len(key)
		s[i] = (s[i] ^ spread(i)*1664525) + key[j] + uint32(j)
		advance()
	}
	for range twisterSize - 1 {
		s[i] = (s[i] ^ spread(i)*1566083941) - uint32(i)
		advance()
	}
	s[0] = 1 << 31
}

func (r *Random) word() uint64 {
	if s := &r.state; r.next == twisterSize {
		for i := range s {
			y := s[i]&(1<<31) | s[(i+1)%twisterSize]&(1<<31-1)
			s[i] = s[(i+397)%twisterSize] ^ y>>1 ^ (y&1)*0x9908b0df
		}
		r.next = 0
	}
	y := r.state[r.next]
	r.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return uint64(y ^ y>>18)
}

// Below returns a number from 0 up to n, which must be above 0.
func (r *Random) Below(n int) int {
	for size := bits.Len(uint(n)); ; {
		drawn := r.word() >> max(32-size, 0)
		if size > 32 {
			drawn |= r.word() >> (64 - size) << 32
		}
		if drawn < uint64(n) {
			return int(drawn)
		}
	}
}

// Text returns length characters drawn from an alphabet, which must not be empty.
func (r *Random) Text(alphabet string, length int) string {
	choices, text := []rune(alphabet), make([]rune, length)
	for i := range text {
		text[i] = choices[r.Below(len(choices))]
	}
	return string(text)
}

func random(c *call) (value, error) {
	r := NewRandom(c.Plained(c.Arg("seed")))
	if stop, ok := jinja.Int(c.Subject); ok {
		start, step := c.Int("start", 0), max(c.Int("step", 1), 1)
		if stop-start <= 0 {
			return nil, errors.New("the range is empty")
		}
		return start + step*r.Below((stop-start-1)/step+1), nil
	}
	if jinja.IsMapping(c.Subject) {
		return nil, errors.New("it cannot choose from a dictionary; add | list to choose a key")
	}
	items := c.Each(c.Subject)
	if c.Bool("start", false) || c.Bool("step", false) {
		return nil, errors.New("start and step can only be used with integer values")
	}
	if len(items) == 0 {
		return nil, errors.New("Cannot choose from an empty sequence")
	}
	return items[r.Below(len(items))], nil
}

func shuffle(c *call) (value, error) {
	items, r := c.Each(c.Subject), NewRandom(c.Plained(c.Arg("seed")))
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return list(items), nil
}
