// Package launcher is what runs when a learner types ansible-playbook or tofu inside a node.
//
// It hands its arguments and open files to the node's agent, which starts the engine. Only a process
// that the agent started has the channel on which events travel, so a script cannot forge them.
//
// The package imports little and acts from init, so it runs before the rest of the binary has
// initialised: that cost is then paid once for a command, by the engine, and not twice. It must not
// import strings: Go would then initialise unicode first, and with it nearly every other package.
package launcher

import (
	"errors"
	"slices"
	"strconv"
)

// Where the agent listens, and the folder in which it names each tool that is an engine.
const (
	Socket    = "/run/labctl/launch"
	EngineDir = "/run/labctl/engines"
)

// Launch asks the agent to start a process in the caller's stead.
type Launch struct {
	Tool  string // an engine, or "sudo"
	User  string // for sudo
	Dir   string
	Umask int
	Files []int // the number that each passed file is to have
	Args  []string
	Env   []string
}

// Unpassable reports a file number that a launch may not ask for. An engine keeps the low ones for itself.
func Unpassable(number int) bool { return number > 2 && number < 32 || number > 255 }

// Encode ends each field with a NUL, which none of them can hold.
func (l Launch) Encode() []byte {
	fields := []string{l.Tool, l.User, l.Dir, strconv.Itoa(l.Umask), strconv.Itoa(len(l.Files)), strconv.Itoa(len(l.Args))}
	for _, fd := range l.Files {
		fields = append(fields, strconv.Itoa(fd))
	}
	var data []byte
	for _, field := range slices.Concat(fields, l.Args, l.Env) {
		data = append(append(data, field...), 0)
	}
	return data
}

// Decode reverses Encode. Its input is untrusted.
func Decode(data []byte) (Launch, error) {
	var fields []string
	for end := slices.Index(data, 0); end >= 0; end = slices.Index(data, 0) {
		fields, data = append(fields, string(data[:end])), data[end+1:]
	}
	const fixed = 6
	var bad bool
	number := func(i int) int {
		if i >= len(fields) {
			bad = true
			return 0
		}
		n, err := strconv.ParseUint(fields[i], 10, 20)
		bad = bad || err != nil
		return int(n)
	}
	umask, files, args := number(3), number(4), number(5)
	launch := Launch{Umask: umask}
	for i := 0; i < files && !bad; i++ {
		launch.Files = append(launch.Files, number(fixed+i))
	}
	if bad || fixed+files+args > len(fields) {
		return Launch{}, errors.New("malformed launch")
	}
	launch.Tool, launch.User, launch.Dir = fields[0], fields[1], fields[2]
	launch.Args, launch.Env = fields[fixed+files:][:args], fields[fixed+files+args:]
	return launch, nil
}
