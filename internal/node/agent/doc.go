// Package agent is the first process of every node. It runs commands and workers for the runner, looks
// at files without any of the node's own programs, starts engines with a private channel, and keeps
// the node within its limits. When its connection ends it exits, and the node ends with it.
//
// A learner may be root on a node, so the agent cannot be traced or read: it is not dumpable, and its
// children lack the capabilities that would override that.
package agent

// ServiceSocket is where ssh and an interactive sudo find the agent.
const ServiceSocket = "/run/labctl/service"
