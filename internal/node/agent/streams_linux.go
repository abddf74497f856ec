package agent

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// streams are the standard input, output and error of one command.
type streams struct {
	theirs   []uintptr // the command's ends, by number
	input    *os.File  // nil when it reads /dev/null
	outputs  map[wire.Kind]*os.File
	terminal bool
}

func openStreams(command wire.Command, user account) (*streams, error) {
	s := &streams{outputs: map[wire.Kind]*os.File{}, terminal: command.Terminal != nil}
	var err error
	if s.terminal {
		err = s.openTerminal(*command.Terminal, user)
	} else {
		err = s.openPipes(command)
	}
	if err != nil {
		s.handOver()
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *streams) openPipes(command wire.Command) (err error) {
	if command.Stdin {
		s.input, err = s.addPipe(0)
	} else {
		var null int
		null, err = unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		s.theirs = append(s.theirs, uintptr(null))
	}
	if err != nil {
		return err
	}
	if s.outputs[wire.Stdout], err = s.addPipe(1); err != nil {
		return err
	}
	if command.Merge {
		s.theirs = append(s.theirs, s.theirs[1])
		return nil
	}
	s.outputs[wire.Stderr], err = s.addPipe(1)
	return err
}

// addPipe gives the command one end of a new pipe, 0 to read or 1 to write, and returns the other.
func (s *streams) addPipe(end int) (*os.File, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	s.theirs = append(s.theirs, uintptr(pipe[end]))
	// The mode lets any user reopen it as /dev/stdout.
	err := errors.Join(unix.Fchmod(pipe[end], 0o666), unix.SetNonblock(pipe[1-end], true))
	return os.NewFile(uintptr(pipe[1-end]), "pipe"), err
}

func (s *streams) openTerminal(size wire.Size, user account) error {
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: "/dev/ptmx", Err: err}
	}
	s.input = os.NewFile(uintptr(master), "terminal")
	s.outputs[wire.Stdout] = s.input
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0)); err != nil {
		return err
	}
	slave, err := unix.Open("/dev/pts/"+strconv.Itoa(int(number)), unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	s.theirs = []uintptr{uintptr(slave), uintptr(slave), uintptr(slave)}
	s.resize(size)
	return unix.Fchown(slave, user.uid, -1)
}

// handOver closes the agent's copies of the command's ends.
func (s *streams) handOver() {
	for _, fd := range slices.Compact(s.theirs) {
		_ = unix.Close(int(fd))
	}
	s.theirs = nil
}

// write passes on input; none means its end.
func (s *streams) write(data []byte) {
	switch {
	case s.input == nil:
	case len(data) > 0:
		_, _ = s.input.Write(data)
	case s.terminal:
		_, _ = s.input.Write([]byte{4}) // Ctrl-D
	default:
		_ = s.input.Close()
	}
}

func (s *streams) resize(size wire.Size) {
	if !s.terminal {
		return
	}
	if raw, err := s.input.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: size.Rows, Col: size.Cols})
		})
	}
}

// finish tells the pumps to take what has been written and stop: a daemon may hold a pipe open for ever.
func (s *streams) finish() {
	for _, output := range s.outputs {
		_ = output.SetReadDeadline(time.Now())
	}
}

// close lets a daemon go on writing into nothing, since a closed pipe would kill it.
func (s *streams) close() {
	_ = s.input.Close()
	for _, output := range s.outputs {
		_ = output.SetReadDeadline(time.Time{})
		go func() {
			_, _ = io.Copy(io.Discard, output)
			_ = output.Close()
		}()
	}
}

// pump copies output until it ends, or until finish.
func pump(to io.Writer, from *os.File) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		_, _ = to.Write(buffer[:n])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			break
		} else if err != nil {
			return
		}
	}
	raw, err := from.SyscallConn()
	if err != nil {
		return
	}
	const largestPipe = 1 << 20
	_ = raw.Control(func(fd uintptr) {
		for range largestPipe / len(buffer) {
			n, _ := unix.Read(int(fd), buffer)
			if n <= 0 {
				return
			}
			_, _ = to.Write(buffer[:n])
		}
	})
}
