package shell

import (
	"io"
	"sync"
)

// keyboard hands a terminal's input to one shell after another, and loses none of it between two.
type keyboard struct {
	changed *sync.Cond
	waiting []byte
	shell   int  // counts them
	held    bool // for the next shell
	ended   bool
}

func newKeyboard(in io.Reader) *keyboard {
	k := &keyboard{changed: sync.NewCond(new(sync.Mutex))}
	go func() {
		chunk := make([]byte, 4096)
		for ended := false; !ended; {
			n, err := in.Read(chunk)
			k.change(func() {
				for len(k.waiting) > 64<<10 && !k.ended {
					k.changed.Wait()
				}
				k.waiting, k.ended = append(k.waiting, chunk[:n]...), k.ended || err != nil
				ended = k.ended
			})
		}
	}()
	return k
}

func (k *keyboard) change(do func()) {
	k.changed.L.Lock()
	defer k.changed.L.Unlock()
	do()
	k.changed.Broadcast()
}

// hold keeps what is typed from now on for the next shell.
func (k *keyboard) hold() { k.change(func() { k.held = true }) }

// giveBack returns input that a shell was sent and did not read.
func (k *keyboard) giveBack(typed []byte) {
	k.change(func() { k.waiting = append(typed, k.waiting...) })
}

func (k *keyboard) close() { k.change(func() { k.ended, k.shell = true, k.shell+1 }) }

// reader is the input of a new shell. That of the one before ends.
func (k *keyboard) reader() io.Reader {
	r := keyReader{keyboard: k}
	k.change(func() {
		k.shell++
		r.own, k.held = k.shell, false
	})
	return r
}

type keyReader struct {
	*keyboard
	own int
}

func (r keyReader) Read(into []byte) (n int, err error) {
	r.change(func() {
		for r.own == r.shell && (r.held || len(r.waiting) == 0 && !r.ended) {
			r.changed.Wait()
		}
		if r.own != r.shell || len(r.waiting) == 0 {
			err = io.EOF
			return
		}
		n = copy(into, r.waiting)
		r.waiting = r.waiting[n:]
	})
	return n, err
}
