package check

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"labctl/internal/testing/manualtest"
)

func TestEveryReasonIsDocumented(t *testing.T) {
	source, err := os.ReadFile("reason.go")
	if err != nil {
		t.Fatal(err)
	}
	section := manualtest.Section(t, "../../../docs/result-formats.md", "### Reasons")
	reasons := regexp.MustCompile(`Reason\w+ += "(.+)"`).FindAllStringSubmatch(string(source), -1)
	if len(reasons) == 0 {
		t.Fatal("reason.go has no reasons")
	}
	for _, reason := range reasons {
		if !strings.Contains(section, "`"+reason[1]+"`") {
			t.Errorf("docs/result-formats.md lacks %s", reason[1])
		}
	}
}
