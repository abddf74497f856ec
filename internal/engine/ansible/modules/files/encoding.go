package files

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"labctl/internal/engine/ansible/modules/kit"
)

// codec returns the encoding that Python knows by that name.
func codec(name string) (encoding.Encoding, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "", "utf8", "ascii", "usascii":
		return encoding.Nop, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case "latin1", "iso88591":
		return charmap.ISO8859_1, nil
	case "latin9", "iso885915":
		return charmap.ISO8859_15, nil
	case "cp1251", "windows1251":
		return charmap.Windows1251, nil
	case "cp1252", "windows1252":
		return charmap.Windows1252, nil
	case "shiftjis", "sjis", "cp932":
		return japanese.ShiftJIS, nil
	case "eucjp":
		return japanese.EUCJP, nil
	}
	return nil, kit.Lack("The text encoding %q", name)
}

func encodeText(text, name string) ([]byte, error) {
	c, err := codec(name)
	if err != nil {
		return nil, err
	}
	content, err := c.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, kit.Fail("The text has a character that %s cannot encode.", name)
	}
	return content, nil
}

func readText(path, name string) (string, error) {
	c, err := codec(name)
	if err != nil {
		return "", err
	}
	content, err := kit.ReadFile(path)
	if err == nil {
		content, err = c.NewDecoder().Bytes(content)
	}
	return string(content), err
}
