package image

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// Proxy is the HTTP proxy through which a node fetches packages while its image is prepared. No other
// node has one.
type Proxy struct {
	dialer    *net.Dialer
	transport *http.Transport
}

// NewProxy returns a proxy that itself obeys the host's HTTP_PROXY and HTTPS_PROXY.
func NewProxy() *Proxy {
	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error { return allowed(address) }}
	return &Proxy{dialer, &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, DisableCompression: true, ResponseHeaderTimeout: 2 * time.Minute,
	}}
}

// allowed keeps an image's programs from the addresses at which a cloud hands out the host's credentials.
func allowed(address string) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	if ip := target.Addr().Unmap(); ip.IsLinkLocalUnicast() || netip.MustParsePrefix("fd00:ec2::/32").Contains(ip) {
		return fmt.Errorf("%s is no package repository", ip)
	}
	return nil
}

// Close ends the connections that are kept for reuse.
func (p *Proxy) Close() { p.transport.CloseIdleConnections() }

// Serve answers the requests of one connection.
func (p *Proxy) Serve(ctx context.Context, client io.ReadWriter) {
	requests := bufio.NewReader(client)
	for {
		request, err := http.ReadRequest(requests)
		if err != nil {
			return
		}
		if request.Method == http.MethodConnect {
			p.tunnel(ctx, request, requests, client)
			return
		}
		request.RequestURI = ""
		request.Header.Del("Proxy-Connection")
		response, err := p.transport.RoundTrip(request.WithContext(ctx))
		if err != nil {
			refuse(client, err)
			return
		}
		err = response.Write(client)
		_ = response.Body.Close()
		if err != nil || response.Close {
			return
		}
	}
}

// refuse puts the cause in the status line, which is what a package manager shows.
func refuse(client io.Writer, cause error) {
	fmt.Fprintf(client, "HTTP/1.1 502 %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", strings.Join(strings.Fields(cause.Error()), " "))
}

func (p *Proxy) tunnel(ctx context.Context, request *http.Request, from io.Reader, to io.Writer) {
	next, err := p.transport.Proxy(&http.Request{URL: &url.URL{Scheme: "https", Host: request.Host}})
	if err != nil {
		refuse(to, err)
		return
	}
	address := request.Host
	if next != nil {
		address = net.JoinHostPort(next.Hostname(), cmp.Or(next.Port(), "80"))
	}
	server, err := p.dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		refuse(to, err)
		return
	}
	defer server.Close()
	if next == nil {
		fmt.Fprint(to, "HTTP/1.1 200 OK\r\n\r\n")
	} else {
		if password, given := next.User.Password(); given {
			request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(next.User.Username()+":"+password)))
		}
		_ = request.Write(server) // the next proxy's answer is the client's
	}
	go func() {
		_, _ = io.Copy(server, from)
		_ = server.Close()
	}()
	_, _ = io.Copy(to, server)
}
