// Package tool is the seam between a built-in engine and the process that hosts it.
//
// An engine owns its process for one command: it takes the environment, the working folder and the
// umask from package os. The process may then serve another command, so an engine keeps nothing in
// package variables but caches of what never changes. It is the same code inside a lab and outside one; only Call differs.
package tool

import (
	"context"
	"errors"
	"io"

	"labctl/internal/protocol/event"
)

// Main runs one command of an engine and returns its exit status. The context ends on SIGINT or SIGTERM.
type Main func(ctx context.Context, call Call) int

// Call is one command line given to an engine.
type Call struct {
	Name   string   // the name the binary was called by, such as "ansible-playbook"
	Args   []string // without the name
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer

	// Emit tells the grader what happened. It is never nil, and is safe for concurrent use.
	Emit func(event.Event)
	// Lab is nil outside a lab, where only local connections exist and nobody reads events.
	Lab Lab
	// Cloud is the lab's practice account. It is nil outside a lab, and in a lab that has none.
	Cloud Journal
}

// Lab is what an engine on the control node can reach. It is safe for concurrent use.
type Lab interface {
	// Node finds the node with that name or alias. No packet is ever sent to an alias.
	Node(address string) (Node, bool)
	// Work hands one request to a Worker on a node and returns its reply.
	// The error wraps ErrLogin or ErrBecome when the account is the cause.
	Work(ctx context.Context, as Account, request []byte) ([]byte, error)
	// Watched names the variables whose every setting the grader wants to hear about.
	Watched() []string
}

// ServerLab is a Lab that can have servers.
type ServerLab interface {
	HasServers() bool
	// Disconnect forgets the logins to a node, so that the next request logs in again.
	Disconnect(node string)
}

// Node is a machine of the lab.
type Node struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Login   string   `json:"login"` // the account used when none is named
	// Server is set if its own sshd and sudo decide who gets in.
	Server bool `json:"server,omitempty"`
	// Instance is set if it is set aside for an instance of the practice cloud. Only that one's addresses lead to it.
	Instance bool `json:"instance,omitempty"`
}

// Account says where, and as whom, a request runs.
type Account struct {
	Node   string `json:"node"`
	User   string `json:"user,omitempty"`   // who logs in; empty means the node's login user
	Become string `json:"become,omitempty"` // who the user then becomes; empty means nobody else
	// Server is nil for a node that is no server.
	Server *ServerAccess `json:"server,omitempty"`
}

// ServerAccess says how to get past a server's sshd and sudo. When they refuse, the error of Lab.Work is
// ErrLogin with what ssh said as its whole text, or ErrBecome with the real Ansible's message.
type ServerAccess struct {
	Address        string   `json:"address"`                 // as the inventory has it
	Options        []string `json:"options,omitempty"`       // for ssh
	Password       string   `json:"password,omitempty"`      // for ssh
	BecomeMethod   string   `json:"become_method,omitempty"` // sudo or su; empty means sudo
	BecomePassword string   `json:"become_password,omitempty"`
	// BecomeFlags are for sudo, in place of -H, or for su. They shape the environment, and never choose the user.
	BecomeFlags    []string `json:"become_flags,omitempty"`
	BecomeSameUser bool     `json:"become_same_user,omitempty"` // ask even to become the login user
}

// Worker answers one request of an engine. On a node it runs in a process of the account's own, one
// request at a time, in the login user's home folder. That process serves later requests too, so a
// Worker must not change its environment, working folder or umask.
type Worker func(ctx context.Context, request []byte) []byte

// The ways in which an Account can be refused.
var (
	ErrLogin  = errors.New("login refused")
	ErrBecome = errors.New("become refused")
)
