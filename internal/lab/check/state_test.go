package check

import (
	"testing"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

func TestASecretStateDoesNotNameWhatItLacks(t *testing.T) {
	t.Parallel()
	s := state{Common: Common{Secret: true}, Has: Strings{"local_file.wanted"}}
	faults := s.contentFaults(&event.TofuState{Addresses: []string{"local_file.other"}}, &event.Transcript{})
	if got, want := faults[0].WithMessage("Subject", message.Verbatim("It")).String(), "It should not record exactly local_file.other."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
