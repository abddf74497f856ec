package launcher

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"path"
	"strconv"
	"syscall"
	"time"
)

func init() {
	if len(os.Args) == 0 {
		return
	}
	_, name := path.Split(os.Args[0])
	if name != "" && syscall.Access(EngineDir+"/"+name, 0) == nil {
		os.Exit(Run(Launch{Tool: name, Args: os.Args[1:]}))
	}
}

// Run has the agent start a process with this one's folder, environment and files, passes signals on
// to it, and returns its exit status. If this process is killed, the agent kills that one.
func Run(launch Launch) int {
	code, err := run(launch)
	if err != nil {
		_, _ = os.Stderr.WriteString(launch.Tool + ": " + err.Error() + "\n")
		return 1
	}
	return code
}

func run(launch Launch) (int, error) {
	var err error
	if launch.Dir, err = syscall.Getwd(); err != nil {
		return 0, errors.New("the current folder no longer exists")
	}
	launch.Umask, launch.Env, launch.Files = syscall.Umask(0), os.Environ(), passedFiles(launch.Args)
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	agent := os.NewFile(uintptr(fd), Socket)
	if err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: Socket}); err != nil {
		return 0, errors.New("the node's agent does not answer: " + err.Error())
	}
	message := launch.Encode()
	size := len(message)
	if err := syscall.Sendmsg(fd, []byte{byte(size >> 16), byte(size >> 8), byte(size)}, syscall.UnixRights(launch.Files...), nil, 0); err != nil {
		return 0, err
	}
	if _, err := agent.Write(message); err != nil {
		return 0, err
	}
	go func() {
		// Listening costs two threads, and most commands are over by now. Until then a signal kills both processes.
		time.Sleep(20 * time.Millisecond)
		signals := make(chan os.Signal, 4)
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
		for received := range signals {
			_, _ = agent.Write([]byte{byte(received.(syscall.Signal))})
		}
	}()
	// The answer is the exit status, then the reason if the process could not start.
	answer, err := io.ReadAll(agent)
	switch {
	case len(answer) == 0:
		return 0, errors.Join(errors.New("the node's agent hung up"), err)
	case len(answer) > 1:
		return 0, errors.New(string(answer[1:]))
	}
	return int(answer[0]), nil
}

// passedFiles lists the standard streams, and those that arguments such as -i <(...) name.
func passedFiles(args []string) []int {
	files := []int{0, 1, 2}
	for _, arg := range args {
		const fdDir = "/dev/fd/"
		dir, number := path.Split(arg)
		var info syscall.Stat_t
		if fd, err := strconv.Atoi(number); err == nil && dir[max(len(dir)-len(fdDir), 0):] == fdDir && fd > 2 && !Unpassable(fd) && syscall.Fstat(fd, &info) == nil {
			files = append(files, fd)
		}
	}
	return files
}
