package tool

import "context"

// Journal reads and writes the journal of a practice cloud's account. Each call is atomic.
type Journal func(ctx context.Context, request JournalRequest) (JournalReply, error)

// JournalPlace is how much of a journal someone has read.
type JournalPlace struct {
	Generation string `json:"generation"` // changes whenever the journal is rewritten
	Offset     int    `json:"offset"`
}

// JournalRequest asks for what follows Seen. If nothing does, Write is added.
type JournalRequest struct {
	Seen    JournalPlace `json:"seen"`
	Write   []byte       `json:"write,omitempty"`   // whole lines
	Rewrite bool         `json:"rewrite,omitempty"` // Write takes the place of all that is there
}

// JournalReply answers a JournalRequest.
type JournalReply struct {
	End     JournalPlace `json:"end"`
	Unseen  []byte       `json:"unseen,omitempty"` // all of the journal, if its generation has changed
	Written bool         `json:"written,omitempty"`
}
