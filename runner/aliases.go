package runner

import (
	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// The types that this package's signatures name, so that a program outside the module can name them too.
type (
	// Transcript is all that was seen of one command.
	Transcript = event.Transcript
	// Run is one run of a tool, and its events.
	Run = event.Run
	// Event is one thing that a tool reported.
	Event = event.Event

	// Cloud is the practice account of a Session.
	Cloud = check.Cloud

	// Node is the connection to a node's agent.
	Node = remote.Node
	// Command is a process for Node.Exec to run.
	Command = wire.Command
	// Streams are the input and output of a Command.
	Streams = remote.Streams
	// TerminalSize is the size of a Command's terminal.
	TerminalSize = wire.Size
	// Exit is how a process ended.
	Exit = wire.Exit
	// Upload is files for Node.Put to write.
	Upload = wire.Upload
	// File is one file of an Upload.
	File = wire.File
	// LostError means that a node stopped answering.
	LostError = remote.LostError

	// Conn carries the frames of one call that an Attendant serves.
	Conn = wire.Conn
	// FrameKind says what a frame holds.
	FrameKind = wire.Kind
	// ShellCall is labctl's arguments, as typed on the control node.
	ShellCall = wire.ShellCall
)

// The frames that an Attendant sends on a Conn.
const (
	Stdin  = wire.Stdin // asks for input, with ReadLine or ReadAhead as its payload
	Stdout = wire.Stdout
	Stderr = wire.Stderr
)

// What an Attendant can ask of the command's input. One Stdin frame answers it.
const (
	ReadLine  = wire.ReadLine
	ReadAhead = wire.ReadAhead
)
