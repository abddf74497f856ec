package sandbox

import "testing"

func TestTheSuggestedIDsAreNobodys(t *testing.T) {
	for want, taken := range map[int][]delegation{
		100000: nil,
		231072: {{"b", 165536, 65536}, {"a", 100000, 65536}},
		165536: {{"a", 100000, 65536}, {"far", 1000000, 65536}},
		201000: {{"a", 100000, 65536}, {"small", 200000, 1000}},
	} {
		if got := firstFree(taken); got != want {
			t.Errorf("beside %v the range starts at %d; want %d", taken, got, want)
		}
	}
}
