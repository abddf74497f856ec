package plaintext

import (
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct{ data, plain, guessed string }{
		{"", "", ""},
		{"a", "a", "a"},
		{"\ufeffé\r\nb\r", "é\nb\r", "é\nb\r"},
		{"\xff\xfea\x00\r\x00\n\x00\x3d\xd8\x00\xde", "a\n😀", "a\n😀"},
		{"\xfe\xff\x00a\x30\x42", "aあ", "aあ"},
		{"\xff\xfe", "", ""},
		{"\xff\xfea\x00\n", "a", "a"},
		{"Ren\xe9e", "Ren\xe9e", "Renée"},
		{"\x8eR\x93c\r\n", "\x8eR\x93c\n", "山田\n"},
	} {
		data := []byte(c.data)
		if got := Decode(data); got != c.plain {
			t.Errorf("Decode(%q) = %q, want %q", c.data, got, c.plain)
		}
		if got := DecodeAs(data, Guess(data, charmap.Windows1252)); got != c.guessed {
			t.Errorf("with a guess, %q gave %q, want %q", c.data, got, c.guessed)
		}
	}
}
