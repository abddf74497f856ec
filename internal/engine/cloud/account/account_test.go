package account

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"labctl/internal/protocol/tool"
)

func add(t *testing.T, a *Account, padding int) {
	t.Helper()
	if err := a.Transact(t.Context(), func() error {
		a.Put(&Object{Type: "counter", ID: "n", Attrs: Attrs{"n": value(a) + 1}, Body: make([]byte, padding)})
		return nil
	}); err != nil {
		t.Error(err)
	}
}

func value(a *Account) int {
	if o := a.Get("counter", "", "n"); o != nil {
		return o.Attrs.Int("n")
	}
	return 0
}

func expect(t *testing.T, journal tool.Journal, want int) {
	t.Helper()
	a := New(journal)
	if err := a.Transact(t.Context(), func() error { return nil }); err != nil || value(a) != want {
		t.Errorf("the counter is %d, and not %d: %v", value(a), want, err)
	}
}

func TestNoWriteIsLostAmongWritersAndCompactions(t *testing.T) {
	dir := t.TempDir()
	for _, journal := range []tool.Journal{Memory(), Folder(dir)} {
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				a := New(journal)
				for range 10 {
					add(t, a, compactFrom/8)
				}
			})
		}
		writers.Wait()
		expect(t, journal, 40)
	}
	if info, err := os.Stat(filepath.Join(dir, fileName)); err != nil || info.Size() > 2*compactFrom {
		t.Errorf("the journal was not compacted: %v, %v", info, err)
	}
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	journal, refused := Memory(), errors.New("refused")
	a := New(journal)
	add(t, a, 0)
	if err := a.Transact(t.Context(), func() error {
		a.Remove(a.Get("counter", "", "n"))
		return refused
	}); !errors.Is(err, refused) {
		t.Errorf("the error is %v", err)
	}
	add(t, a, 0)
	expect(t, journal, 2)
}

func TestHalfALineFromAKilledWriterNeverCounts(t *testing.T) {
	dir := t.TempDir()
	add(t, New(Folder(dir)), 0)
	path := filepath.Join(dir, fileName)
	whole, err := os.ReadFile(path)
	if err := errors.Join(err, os.WriteFile(path, append(whole, `[{"type":"counter","id":"`+strings.Repeat("x", 500)...), 0o644)); err != nil {
		t.Fatal(err)
	}
	add(t, New(Folder(dir)), 0)
	expect(t, Folder(dir), 2)
}

func TestAnUnreadableJournalIsLeftAloneAndNamed(t *testing.T) {
	for content, want := range map[string]string{
		"notes": "damaged", "{\"format\":1}\n[null]\n": "damaged", "{\"format\":2}\n": "upgrade labctl",
	} {
		path := filepath.Join(t.TempDir(), fileName)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		err := New(Folder(filepath.Dir(path))).Transact(t.Context(), func() error { return nil })
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != content {
			t.Errorf("%q gives %v, and becomes %q", content, err, after)
		}
	}
}
