// Package heap makes the first megabytes of the heap cheap, for a binary that mostly lives a few milliseconds.
//
// Such a run spends a third of its time on page faults, and on one collection that frees nothing that
// matters. This package imports so little that it initialises before nearly all that allocates.
package heap
