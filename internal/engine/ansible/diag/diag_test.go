package diag

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/protocol/event"
)

func TestFailQuotesTheSourceAndTellsTheGrader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "site.yml")
	if err := os.WriteFile(path, []byte("a\nb\nc\n\tbad\x1b\ne\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	var got []event.Event
	report := NewReporter(&out, func(e event.Event) { got = append(got, e) })
	status := report.Fail(fmt.Errorf("In a play: %w", Parsef(event.Position{File: path, Line: 4, Column: 2}, "No good.").WithCure("Mend it.")))
	want := "[ERROR]: In a play: No good.\nOrigin: " + path + ":4:2\n\n2 b\n3 c\n4 →bad\ufffd\n   ^ column 2\n\nMend it.\n"
	if status != ExitParse || out.String() != want {
		t.Errorf("status %d, output:\n%s\nwant:\n%s", status, out.String(), want)
	}
	if len(got) != 1 || got[0].Mistake == nil || got[0].Mistake.At.Line != 4 {
		t.Errorf("events: %+v", got)
	}
}

type foreign struct{}

func (foreign) Error() string     { return "no such filter here" }
func (foreign) Unsupported() bool { return true }

func TestForeignErrors(t *testing.T) {
	err := At(event.Position{File: "a.yml", Line: 3}, foreign{})
	if e := From(At(event.Position{File: "b.yml"}, err)); e.Pos.File != "a.yml" || e.Event().Unsupported == nil {
		t.Errorf("got %+v", e)
	}
	if plain := errors.New("plain"); IsUnsupported(plain) || ExitStatus(plain) != 1 || At(event.Position{}, nil) != nil {
		t.Error("a plain error must be a mistake that exits with 1, and nil must stay nil")
	}
}

func TestAWarningIsShownOnce(t *testing.T) {
	var out strings.Builder
	report := NewReporter(&out, nil)
	report.Warnf("careful")
	report.Warnf("careful")
	if out.String() != "[WARNING]: careful\n" {
		t.Errorf("got %q", out.String())
	}
}
