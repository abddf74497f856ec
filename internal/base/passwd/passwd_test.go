package passwd

import (
	"reflect"
	"testing"
)

func TestDamagedLinesAreSkippedAndTheFirstEntryWins(t *testing.T) {
	users := ParseUsers([]byte("#old:x:5:5::/:/bin/sh\nshort:x:5\nbad:x:five:5::/:/bin/sh\nann:x:5:7:Ann:/home/ann:/bin/sh\ntwin:x:5:5::/:/bin/sh"))
	ann, _ := users.ByID(5)
	if want := (User{"ann", "x", 5, 7, "Ann", "/home/ann", "/bin/sh"}); ann != want || len(users) != 2 || users.NameOf(6) != "6" {
		t.Errorf("got %v", users)
	}
	groups := ParseGroups([]byte("own:x:7:\nother:x:8:anna\nsudo:x:27:bob,ann\n"))
	if got, want := groups.Of(ann), (Groups{{"own", 7, []string{}}, {"sudo", 27, []string{"bob", "ann"}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("ann is in %v", got)
	}
}
