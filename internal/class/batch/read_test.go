package batch

import (
	"strings"
	"testing"
)

func TestAFaultInResultsIsToldWithItsLine(t *testing.T) {
	const good = `{"format":1,"lab":"web","submission":"a","status":"passed"}` + "\n"
	for text, want := range map[string]string{
		good + "\n\n" + `{"format":1,"score":"9"}` + "\n": "r.json:4: entry 2 is not a result (its score is a JSON string",
		good + "\n{\n  // why\n}\n":                       "r.json:3: entry 2 is not a result (invalid character '/'",
		"\ufeff" + good + "{}\n":                          "r.json:2: entry 2 is not a result (it lacks",
		"[" + good + "]":                                  "r.json:1: entry 1 is not a result (it is a list, which `jq -c '.[]'` turns into lines",
	} {
		if _, err := scan(strings.NewReader(text), "r.json", false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
