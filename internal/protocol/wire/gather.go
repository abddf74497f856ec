package wire

import (
	"io"
	"runtime"
	"sync"
)

// mostGathered is how much may wait to be written before writers wait too.
const mostGathered = 256 << 10

// gatherer joins writes that come close together. yamux writes each header and each body apart, some
// six times for one short operation, and every write would wake the other process.
type gatherer struct {
	io.ReadWriteCloser

	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	err     error // of an earlier write, or of closing
}

func gather(conn io.ReadWriteCloser) *gatherer {
	g := &gatherer{ReadWriteCloser: conn}
	g.changed.L = &g.mu
	go g.drain()
	return g
}

func (g *gatherer) Write(data []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(g.waiting) > mostGathered && g.err == nil {
		g.changed.Wait()
	}
	if g.err != nil {
		return 0, g.err
	}
	g.waiting = append(g.waiting, data...)
	g.changed.Broadcast()
	return len(data), nil
}

func (g *gatherer) drain() {
	var batch []byte
	for {
		g.mu.Lock()
		for len(g.waiting) == 0 && g.err == nil {
			g.changed.Wait()
		}
		g.mu.Unlock()
		runtime.Gosched() // whoever wrote usually has more
		g.mu.Lock()
		batch, g.waiting = g.waiting, batch[:0]
		err := g.err
		g.changed.Broadcast()
		g.mu.Unlock()
		if err == nil {
			_, err = g.ReadWriteCloser.Write(batch)
		}
		if err != nil {
			_ = g.Close() // the reader must learn of it too, or would wait for answers to what was lost
			return
		}
	}
}

// Close drops what has not been written: the connection ends only when its node does. It does not wait
// for the node to be gone, because yamux's readers spin until it returns.
func (g *gatherer) Close() error {
	g.mu.Lock()
	closed := g.err != nil
	g.err = io.ErrClosedPipe
	g.changed.Broadcast()
	g.mu.Unlock()
	if !closed {
		go g.ReadWriteCloser.Close()
	}
	return nil
}
