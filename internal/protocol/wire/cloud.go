package wire

import "labctl/internal/protocol/tool"

// CloudCall is an engine's request for the lab's practice account, which the runner keeps.
type CloudCall struct {
	Journal tool.JournalRequest
	Address string // if set, it asks only which node an instance's address leads to
}

// CloudReturn answers a CloudCall.
type CloudReturn struct {
	Journal tool.JournalReply
	Node    string // empty if the address leads nowhere
}
