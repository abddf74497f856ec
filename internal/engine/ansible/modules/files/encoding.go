package files

import (
	"cmp"

	"golang.org/x/text/encoding"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// codec returns the encoding that Python knows by that name.
func codec(name string) (encoding.Encoding, error) {
	if known := python.Codec(cmp.Or(name, "utf-8")); known != nil {
		return known, nil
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
