package check

import (
	"strings"
	"testing"
	"time"

	"labctl/internal/base/message"
)

func TestAQueryThatRunsOutOfTimeGivesNoGrade(t *testing.T) {
	t.Parallel()
	var endless Query
	if err := endless.UnmarshalText([]byte("until(false; .)")); err != nil {
		t.Fatal(err)
	}
	_, verdict, err := endless.run(t.Context(), message.Verbatim("a.json"), nil, time.Millisecond)
	if verdict.failed() || err == nil || !strings.Contains(err.Error(), "a.json did not finish in time") {
		t.Errorf("got %+v and %v", verdict, err)
	}
}
