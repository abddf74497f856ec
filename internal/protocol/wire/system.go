package wire

import "labctl/internal/base/message"

// What checks ask of an agent about the things that run on its node.
const (
	Census Op[None, Activity]     = "census"
	Query  Op[Outgoing, Incoming] = "query"
)

// Activity is what runs on a node, and what would start with it.
type Activity struct {
	Processes []Process // less labctl's own
	AtBoot    []string  // the services that /etc/rc?.d or systemd's targets link to
	// Services maps each service that a server's systemd has started to its invocation. It is nil on other nodes.
	Services map[string]string
}

// Process is one living process.
type Process struct {
	PID, Parent int
	Started     int64 // in clock ticks since boot; with PID, it tells one process from every other
	UID         int
	User        string
	Name        string   // as the kernel has it: at most 15 bytes
	Command     string   // its arguments, with spaces between
	Detached    bool     // its parent is the first process, as a daemon's is
	Unit        string   // on a server, the systemd unit whose cgroup it is in
	PIDFile     string   // a *.pid in /run, or in a folder there, that names it
	Writing     []string // the files that it holds open for writing
	Written     int64    // bytes, to anything, by it and its ended children; -1 if the kernel does not say
}

// Same reports whether two sightings are of one process.
func (p Process) Same(other Process) bool { return p.PID == other.PID && p.Started == other.Started }

// Outgoing is what to send over a new TCP connection.
type Outgoing struct {
	Host string // localhost, a loopback address, or the name of a node
	Port uint16
	Data []byte
	Read int64 // how many bytes of the answer are wanted, at most
}

// Incoming is what came back before the connection ended.
type Incoming struct {
	Data    []byte
	Trouble message.Message // why it ended, unless the other side closed it or Read was reached
}
