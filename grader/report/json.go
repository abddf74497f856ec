package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf16"

	"labctl/grader"
)

func writeJSON(j *job) error {
	for result := range j.results {
		if result.Steps == nil {
			result.Steps = []grader.StepResult{}
		}
		if err := j.json(result); err != nil {
			return err
		}
	}
	return nil
}

// json writes a value on one line. It escapes more than JSON asks, since the line may end up on a
// terminal or in a CI log: invisible characters, and the mark of a workflow command.
func (j *job) json(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range strings.ReplaceAll(line.String(), commandMark, `#\u0023[`) {
		if r < 0x7f || !unicode.In(r, unicode.Cc, unicode.Cf) {
			_, _ = j.WriteRune(r) // Flush returns the error
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			j.printf(`\u%04x`, unit)
		}
	}
	return nil
}
