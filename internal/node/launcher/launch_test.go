package launcher

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestALaunchSurvivesItsTravel(t *testing.T) {
	sent := Launch{Tool: "tofu", Dir: "/a b", Umask: 0o27, Files: []int{0, 1, 63}, Args: []string{"", "日本"}, Env: []string{"A=1", ""}}
	data := sent.Encode()
	if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range strings.Index(string(data), "A=1") {
		if got, err := Decode(data[:size]); err == nil {
			t.Errorf("its first %d bytes were taken for %+v", size, got)
		}
	}
}

func TestItDoesNotWaitForUnicode(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if deps := strings.Fields(string(listed)); !slices.Contains(deps, "strconv") || slices.Contains(deps, "unicode") {
		t.Errorf("it depends on %v", deps)
	}
}
