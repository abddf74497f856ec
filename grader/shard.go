package grader

// Shard says which part of a class a result was graded in, so that a merge can tell what is missing.
// The submissions, sorted by name, are dealt out to the shards in turn.
type Shard struct {
	Index       int    `json:"index"` // from 1
	Of          int    `json:"of"`
	ClassSize   int    `json:"class_size"`
	ClassDigest string `json:"class_digest"` // of the submissions' names
}
