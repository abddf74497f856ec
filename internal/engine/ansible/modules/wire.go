package modules

import (
	"bytes"
	"encoding/json"
	"fmt"

	"labctl/internal/engine/ansible/modules/kit"
)

// A message between the halves is one line of JSON, then the bytes of a file if there is one.
// Both halves are the same build, so the format needs no version.

type request struct {
	Module    string            `json:"module"`
	Args      kit.Args          `json:"args,omitempty"`
	Check     bool              `json:"check,omitempty"`
	Diff      bool              `json:"diff,omitempty"`
	DiffLimit int               `json:"diff_limit,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Dir       string            `json:"dir,omitempty"`
	Limit     int               `json:"limit,omitempty"`  // seconds that an async task may take
	Job       string            `json:"job,omitempty"`    // the id of an async task
	Detach    bool              `json:"detach,omitempty"` // poll: 0
}

type reply struct {
	Result      kit.Result       `json:"result"`
	Unsupported *kit.Unsupported `json:"unsupported,omitempty"`
	kit.Report
}

func encode(header any, data []byte) []byte {
	line, err := json.Marshal(header)
	if err != nil {
		line, _ = json.Marshal(reply{Result: kit.AsResult(err)})
	}
	return append(append(line, '\n'), data...)
}

func decode(message []byte, header any) (data []byte, err error) {
	line, data, _ := bytes.Cut(message, []byte("\n"))
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(header); err != nil {
		return nil, fmt.Errorf("unreadable message between labctl and the node: %w", err)
	}
	return data, nil
}
