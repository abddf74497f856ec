package wire

import "time"

// Load asks how a node's processes are served by the processors.
const Load Op[None, ProcessorUse] = "load"

// ProcessorUse describes all processes of a node but the agent.
type ProcessorUse struct {
	Used     time.Duration // so far, by ended processes too
	Runnable bool          // one of them is running, or waits for a processor
}
