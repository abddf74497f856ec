package message

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"
)

func TestWording(t *testing.T) {
	either := Or(Names("a", "b", "c")...)
	for _, c := range []struct {
		message Message
		en, ja  string
	}{
		{either, "a, b or c", "a、b または c"},
		{And(Names("", "a")...), "a", "a"},
		{Sentences(Verbatim("一つ。"), Message{}, Verbatim("Two."), Verbatim("Three.")), "一つ。Two. Three.", "一つ。Two. Three."},
		{Or(Names("«.Next»", "{{ x }} <b>")...), "«.Next» or {{ x }} <b>", "«.Next» または {{ x }} <b>"},
		{Of(fmt.Errorf("site.yml: %w!", either)), "site.yml: a, b or c!", "site.yml: a、b または c!"},
		{Of(errors.New("plain")), "plain", "plain"},
		{Of(nil), "", ""},
		{Sentences(Verbatim("Look.").Translated("ja", "見てください。"), Verbatim("x")), "Look. x", "見てください。x"},
	} {
		for lang, want := range map[string]string{"": c.en, "en": c.en, "fr": c.en, "ja": c.ja} {
			if got := c.message.In(lang); got != want {
				t.Errorf("in %q: got %q, want %q", lang, got, want)
			}
		}
		data, _ := json.Marshal(c.message)
		var read Message
		if err := json.Unmarshal(data, &read); err != nil || !reflect.DeepEqual(read, c.message) || !read.Known() {
			t.Errorf("%s was read back as %#v: %v", data, read, err)
		}
	}
}

func TestMessageOfALaterRelease(t *testing.T) {
	later := New("later.release").With("Path", "/etc/motd")
	if got := later.In(Japanese); got != "later.release map[Path:/etc/motd]" || Or(later, later).Known() {
		t.Errorf("got %q, or it is taken as known", got)
	}
}

func TestWithLeavesTheOriginal(t *testing.T) {
	base := New("list.or").With("First", "a").With("Next", "b")
	if other := base.With("Next", "c"); base.String() != "a or b" || other.String() != "a or c" {
		t.Errorf("got %q and %q", base, other)
	}
}

func TestJoinedErrorsKeepTheirWording(t *testing.T) {
	joined := errors.Join(New("doctor.memory"), nil, errors.New("plain"), New("doctor.disk"))
	if got := Of(joined); got.String() != joined.Error() || got.In(Japanese) != "メモリー\nplain\nディスク" {
		t.Errorf("got %q and %q", got, got.In(Japanese))
	}
}
