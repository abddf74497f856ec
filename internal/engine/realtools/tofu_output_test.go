package realtools

import (
	"fmt"
	"testing"
)

func TestReadReport(t *testing.T) {
	for output, want := range map[string]string{
		"a.b[\"x: y\"]: Creating...\n\x1b[1ma.b[\"x: y\"]: Creation complete after 0s [id=1]\x1b[0m\na.c (deposed object 0f): Destruction complete after 1m2s\n": `[{create a.b["x: y"] a.b 1 false false} {delete a.c a.c  true false}] []`,
		`{"@message":"a.b: Modifications complete after 0s [id=2]","type":"apply_complete"}`:                                                                     `[{update a.b a.b 2 false false}] []`,
		"╷\n│ Error: Bad\n│ \n│   on m/main.tf line 3, in resource \"a\" \"b\":\n│    3: x\n│ \n│ It is\n│ wrong.\n╵\n":                                          `[] [{ Bad It is wrong. {m/main.tf {3}}}]`,
		`{"@message":"Error: Bad","diagnostic":{"severity":"error","summary":"Bad","detail":"Very."}}`:                                                           `[] [{error Bad Very. { {0}}}]`,
	} {
		if said := readReport(output); fmt.Sprint(said.done, " ", said.errors) != want {
			t.Errorf("%q: got %v %v, want %s", output, said.done, said.errors, want)
		}
	}
}
