package python

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// Codec is codecs.lookup for the common encodings. It returns nil for any other name.
// UTF-8 and ASCII leave bytes as they are, as Ansible's surrogateescape does.
func Codec(name string) encoding.Encoding {
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)) {
	case "utf8", "u8", "ascii", "usascii":
		return encoding.Nop
	case "utf8sig":
		return unicode.UTF8BOM
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "latin1", "latin", "l1", "iso88591":
		return charmap.ISO8859_1
	case "latin9", "iso885915":
		return charmap.ISO8859_15
	case "cp1251", "windows1251":
		return charmap.Windows1251
	case "cp1252", "windows1252":
		return charmap.Windows1252
	case "shiftjis", "sjis", "cp932", "ms932":
		return japanese.ShiftJIS
	case "eucjp":
		return japanese.EUCJP
	}
	return nil
}
