package batch

import (
	"fmt"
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

func TestResultsFromAPipeAreKeptWhole(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 10_000)
	text := "\n\n" + `{"format":1,"lab":"web","submission":"a","status":"passed","steps":[{"output":"` + long + `"}]}` +
		"\r\n\n" + `{"format":1,` + "\n" + `"lab":"web","submission":"b","status":"failed","steps":[{"output":"b"}]} `
	results := Results{entries: must(scan(strings.NewReader(text), "-", false)).entries}
	var outputs, outlines []string
	for result := range results.OfLab("web") {
		outputs = append(outputs, result.Steps[0].Output)
	}
	for result := range results.Outlines() {
		outlines = append(outlines, fmt.Sprint(result.Submission, " ", result.Status, " ", len(result.Steps)))
	}
	expect(t, strings.Join(outputs, ","), long+",b")
	expect(t, strings.Join(outlines, ","), "a passed 0,b failed 0")
}
