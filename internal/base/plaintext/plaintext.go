// Package plaintext turns bytes into text, however an editor, a spreadsheet or a zip tool saved them.
package plaintext

import (
	"bytes"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode is DecodeAs for files that should be UTF-8. Bytes that are not UTF-8 stay as they are.
func Decode(data []byte) string { return DecodeAs(data, encoding.Nop) }

// DecodeAs returns UTF-8 with no byte-order mark, and with LF for each CRLF. A byte-order mark names
// the encoding, as in the UTF-16 that Windows PowerShell writes. Data without one is read as unmarked.
func DecodeAs(data []byte, unmarked encoding.Encoding) string {
	// These decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(utf.BOMOverride(unmarked.NewDecoder()), data)
	if len(data)%2 == 1 && !utf8.Valid(data) {
		text = bytes.TrimSuffix(text, []byte("\ufffd")) // half a character, as when a tool adds a newline to UTF-16
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// NewReader is Decode for a stream, except that line endings stay as they are.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, utf.BOMOverride(transform.Nop)) }

// Guess returns the encoding of data that has no byte-order mark: UTF-8 if it is valid, Shift JIS if it
// reads as Japanese, or else western.
func Guess(data []byte, western encoding.Encoding) encoding.Encoding {
	switch {
	case utf8.Valid(data):
		return encoding.Nop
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
	previous := false
	for _, r := range string(text) {
		halfWidth := r >= 0xff00
		isJapanese := !halfWidth && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana))
		if isJapanese && previous {
			return true
		}
		previous = isJapanese
	}
	return false
}
