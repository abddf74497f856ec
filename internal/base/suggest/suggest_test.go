package suggest

import "testing"

func TestClosest(t *testing.T) {
	names := []string{"mode", "owner", "content", "contains", "lineinfile"}
	for given, want := range map[string]string{
		"mdoe": "mode", "Owner": "owner", "contnet": "content", "contain": "contains",
		"line_in_file": "lineinfile", "path": "", "": "", "mode": "",
	} {
		if got := Closest(given, names); got != want {
			t.Errorf("Closest(%q) = %q, want %q", given, got, want)
		}
	}
}
