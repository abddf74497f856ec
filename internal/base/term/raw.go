package term

import (
	"bytes"
	"io"
)

// Raw writes lines to a terminal in raw mode, where a newline does not return the cursor.
type Raw struct{ io.Writer }

func (w Raw) Write(data []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	return len(data), err
}
