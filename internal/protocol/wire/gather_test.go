package wire

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"
)

func TestGatheredWritesArriveWholeAndInOrder(t *testing.T) {
	ours, theirs := net.Pipe()
	g := gather(ours)
	defer g.Close()
	sent, random := make([]byte, 8*mostGathered), rand.NewChaCha8([32]byte{})
	_, _ = random.Read(sent)
	go func() {
		for rest := sent; len(rest) > 0; {
			n, _ := g.Write(rest[:min(len(rest), 1+int(random.Uint64()%5000))])
			rest = rest[n:]
		}
	}()
	got := make([]byte, len(sent))
	if _, err := io.ReadFull(theirs, got); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("the bytes differ, or: %v", err)
	}
}

func TestAWriterThatWaitsLearnsOfALostReader(t *testing.T) {
	ours, theirs := net.Pipe()
	g, failed := gather(ours), make(chan int)
	go func() {
		taken := 0
		for {
			n, err := g.Write(make([]byte, 1024))
			if taken += n; err != nil {
				failed <- taken
				return
			}
		}
	}()
	_, _ = theirs.Read(make([]byte, 1))
	_ = theirs.Close()
	if taken := <-failed; taken > 3*mostGathered {
		t.Errorf("it took %d bytes that nobody read", taken)
	}
}
