package agent

import (
	"sync"
	"time"

	"labctl/internal/protocol/wire"
)

// captured is the outcome of a command that the agent ran for itself.
type captured struct {
	code           int
	stdout, stderr cappedBytes
}

// cappedBytes keeps the start of what is written to it.
type cappedBytes []byte

func (b *cappedBytes) Write(data []byte) (int, error) {
	const most = 256 << 10
	*b = append(*b, data[:min(len(data), most-len(*b))]...)
	return len(data), nil
}

// capture runs one of the node's programs with some input. One that outlasts the patience is killed.
func (a *agent) capture(user account, command wire.Command, input string, patience time.Duration) (captured, error) {
	var result captured
	command.Stdin = true
	streams, err := openStreams(command, user)
	if err != nil {
		return result, err
	}
	defer streams.close()
	process, err := a.spawn(user, command, streams.theirs)
	streams.handOver()
	if err != nil {
		return result, err
	}
	var pumps sync.WaitGroup
	pumps.Go(func() { pump(&result.stdout, streams.outputs[wire.Stdout]) })
	pumps.Go(func() { pump(&result.stderr, streams.outputs[wire.Stderr]) })
	go func() {
		streams.write([]byte(input))
		streams.write(nil)
	}()
	timer := time.AfterFunc(patience, func() { a.killSession(process.pid) })
	result.code = (<-process.ended).Code
	timer.Stop()
	streams.finish()
	pumps.Wait()
	return result, nil
}
