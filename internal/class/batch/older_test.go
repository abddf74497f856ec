package batch

import (
	"slices"
	"strings"
	"testing"

	"labctl/grader"
)

func TestTheFirstReleasesResultsAreHeldBackToo(t *testing.T) {
	const line = `{"format":1,"lab":"web","submission":"a_LATE_1_2_x.zip","learner":"a_LATE_1_2_x","status":"failed","max_score":3,` +
		`"notes":["This folder was started as \"ada\", but is graded as \"a_LATE_1_2_x\", who has other values. Start in a new folder."]}`
	results := Results{entries: must(scan(strings.NewReader(line), "old.jsonl", false)).entries}
	got := slices.Collect(results.All())[0]
	if !got.Late || got.StartedAs != "ada" || got.Withheld != grader.OtherID {
		t.Errorf("got %+v", got.HandIn)
	}
}
