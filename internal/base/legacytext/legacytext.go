// Package legacytext reads text that does not name its encoding, as spreadsheets and zip tools write it.
package legacytext

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	utf "golang.org/x/text/encoding/unicode"
)

// Guess returns the encoding of data: Unicode if it has a byte-order mark or is valid UTF-8, Shift JIS
// if it reads as Japanese, or else western.
func Guess(data []byte, western encoding.Encoding) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		return utf.UTF16(utf.LittleEndian, utf.UseBOM)
	case utf8.Valid(data) || bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return utf.UTF8BOM
	case readsAsJapanese(data):
		return japanese.ShiftJIS
	}
	return western
}

// readsAsJapanese asks for two Japanese characters in a row: an accented letter and the letter after
// it often make one by chance.
func readsAsJapanese(data []byte) bool {
	text, err := japanese.ShiftJIS.NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return false
	}
	run := 0
	for _, r := range string(text) {
		halfWidth := r >= 0xff00
		if halfWidth || r != 'ー' && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			run = 0
		} else if run++; run == 2 {
			return true
		}
	}
	return false
}
