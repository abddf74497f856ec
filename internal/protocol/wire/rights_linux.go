package wire

import "golang.org/x/sys/unix"

// MostPassed bounds the open files that travel with one message.
const MostPassed = 16

// PassedFiles lists the open files in a socket's control message.
func PassedFiles(control []byte) []int {
	var passed []int
	messages, _ := unix.ParseSocketControlMessage(control)
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		passed = append(passed, fds...)
	}
	return passed
}
