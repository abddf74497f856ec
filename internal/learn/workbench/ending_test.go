package workbench

import (
	"context"
	"fmt"
	"net"
	"testing"
	"testing/synctest"

	"labctl/internal/learn/workspace"
)

// pipeListener hands out connections in memory, so that synctest can tell when a server has nothing left to do.
type pipeListener struct {
	net.Listener
	conns chan net.Conn
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l.conns)
	return l.Listener.Close()
}

// lastingConn outlasts Close, as a request does that has been read and is at work.
type lastingConn struct{ net.Conn }

func (lastingConn) Close() error { return nil }

func TestServeWaitsForARunningRequest(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	server, err := Listen(Options{Dir: t.TempDir(), Lang: "en"})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		conns, ended := make(chan net.Conn), make(chan error, 1)
		server.listener = pipeListener{server.listener, conns}
		ctx, cancel := context.WithCancel(t.Context())
		go func() { ended <- server.Serve(ctx) }()
		browser, conn := net.Pipe()
		defer browser.Close()
		conns <- lastingConn{conn}

		const body = `{"lang":"ja"}`
		fmt.Fprintf(browser, "PUT /%s/api/language HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", server.token, len(body))
		synctest.Wait()
		cancel()
		synctest.Wait()
		if len(ended) > 0 {
			t.Fatal("Serve returned while a request was running")
		}
		fmt.Fprint(browser, body)
		if err := <-ended; err != nil || workspace.PreferredLang() != "ja" {
			t.Errorf("Serve returned %v, with the language %q stored", err, workspace.PreferredLang())
		}
	})
}
