// Package download holds the modules that bring something from elsewhere: get_url, uri, unarchive and git.
// It is the only package of modules that imports net/http.
package download

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
)

// requestOptions are those that get_url and uri read alike.
var requestOptions = []kit.Option{
	{Name: "url", Required: true},
	{Name: "force", Type: kit.Bool},
	{Name: "headers", Type: kit.Dict},
	{Name: "url_password", Aliases: []string{"password"}},
	{Name: "force_basic_auth", Type: kit.Bool},
	{Name: "http_agent"},
	{Name: "decompress", Type: kit.Bool, Default: "true"},
	{Name: "use_proxy", Type: kit.Bool, Default: "true"},
	{Name: "validate_certs", Type: kit.Bool, Default: "true"},
	{Name: "client_cert", Type: kit.Path},
	{Name: "client_key", Type: kit.Path},
	{Name: "unredirected_headers", Type: kit.List},
	{Name: "use_netrc", Type: kit.Bool, Default: "true"},
	{Name: "use_gssapi", Type: kit.Bool, Default: "false", Lacking: true},
	{Name: "ciphers", Type: kit.List, Lacking: true},
}

// A response is what came of a request. Status is -1 if no server answered.
type response struct {
	status  int
	message string
	url     string
	header  http.Header
	cookies []*http.Cookie
	body    []byte
}

// request sends one request as the task's options say. Its own headers yield to the task's.
func request(t *kit.Task, method, address string, header http.Header, body []byte) (response, error) {
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Scheme == "":
		return response{}, kit.Result{"url": address, "status": -1}.Fail("unknown url type: '%s'", address)
	case target.Scheme == "file":
		content, err := kit.ReadFile(target.Path)
		if err != nil {
			return unanswered(address, err), nil
		}
		return response{http.StatusOK, fmt.Sprintf("OK (%d bytes)", len(content)), address, http.Header{}, nil, content}, nil
	case target.Scheme == "ftp":
		return response{}, kit.Lack("Downloading by FTP")
	case t.Bool("use_netrc") && !t.Has("url_username") && inNetrc(t, target.Hostname()):
		return response{}, kit.Lack("Logging in to %s with a password from .netrc", target.Hostname())
	}
	client, err := newClient(t, method)
	if err != nil {
		return response{}, err
	}
	req, err := http.NewRequestWithContext(t.Context, method, address, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	req.Header = header.Clone()
	if t.Bool("force") {
		req.Header.Set("Cache-Control", "no-cache")
	}
	req.Header.Set("User-Agent", cmp.Or(t.Str("http_agent"), "ansible-httpget"))
	for name, value := range t.Dict("headers") {
		req.Header.Set(name, value)
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	if t.Has("url_username") && t.Bool("force_basic_auth") {
		req.SetBasicAuth(t.Str("url_username"), t.Str("url_password"))
	}
	answer, err := client.Do(req)
	if err == nil && answer.StatusCode == http.StatusUnauthorized && t.Has("url_username") && !t.Bool("force_basic_auth") &&
		strings.HasPrefix(strings.ToLower(answer.Header.Get("WWW-Authenticate")), "basic") {
		_ = answer.Body.Close()
		req.SetBasicAuth(t.Str("url_username"), t.Str("url_password"))
		req.Body, _ = req.GetBody()
		answer, err = client.Do(req)
	}
	if err != nil {
		return unanswered(address, err), nil
	}
	defer answer.Body.Close()
	content, err := io.ReadAll(io.LimitReader(answer.Body, kit.FileLimit+1))
	if err != nil {
		return unanswered(address, err), nil
	} else if len(content) > kit.FileLimit {
		return response{}, kit.Lack("A download of more than 512 MiB")
	}
	message := fmt.Sprintf("OK (%s bytes)", cmp.Or(answer.Header.Get("Content-Length"), "unknown"))
	if answer.StatusCode >= http.StatusMultipleChoices {
		message = fmt.Sprintf("HTTP Error %d:%s", answer.StatusCode, strings.TrimPrefix(answer.Status, strconv.Itoa(answer.StatusCode)))
	}
	return response{answer.StatusCode, message, answer.Request.URL.String(), answer.Header, answer.Cookies(), content}, nil
}

// inNetrc reports whether the account's .netrc has a login for a host.
func inNetrc(t *kit.Task, host string) bool {
	path, _ := t.Getenv("NETRC")
	content, _ := kit.ReadFile(cmp.Or(path, t.ExpandHome("~/.netrc")))
	words := strings.Fields(string(content))
	return slices.Contains(words, host) || slices.Contains(words, "default")
}

func unanswered(address string, err error) response {
	reason := kit.Describe(err)
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		reason = "[Errno -3] Temporary failure in name resolution"
	} else if os.IsTimeout(err) {
		reason = "timed out"
	}
	return response{status: -1, message: "Request failed: <urlopen error " + reason + ">", url: address}
}

// patientConn gives up when the peer is silent for a while, however long the whole transfer takes.
type patientConn struct {
	net.Conn
	patience time.Duration
}

func (c patientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.patience))
	return c.Conn.Read(p)
}

func newClient(t *kit.Task, method string) (*http.Client, error) {
	settings, err := tlsSettings(t)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		TLSClientConfig: settings, DisableKeepAlives: true, DisableCompression: !t.Bool("decompress"),
		DialContext: dialer(t), Proxy: func(req *http.Request) (*url.URL, error) { return proxyFor(t, req.URL) },
	}
	return &http.Client{Transport: transport, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		policy := t.Str("follow_redirects")
		if len(via) >= 10 || policy == "none" || policy == "no" || policy == "safe" && method != http.MethodGet && method != http.MethodHead {
			return http.ErrUseLastResponse
		}
		for _, name := range t.List("unredirected_headers") {
			req.Header.Del(name)
		}
		return nil
	}}, nil
}

func dialer(t *kit.Task) func(context.Context, string, string) (net.Conn, error) {
	patience := time.Duration(cmp.Or(t.Int("timeout"), 10)) * time.Second
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if t.Has("unix_socket") {
			network, address = "unix", t.Str("unix_socket")
		}
		conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return patientConn{conn, patience}, nil
	}
}

// proxyFor reads the task's environment, which net/http would not.
func proxyFor(t *kit.Task, target *url.URL) (*url.URL, error) {
	setting := func(name string) string {
		lower, _ := t.Getenv(name)
		upper, _ := t.Getenv(strings.ToUpper(name))
		return cmp.Or(lower, upper)
	}
	exempt := slices.ContainsFunc(strings.Split(setting("no_proxy"), ","), func(suffix string) bool {
		suffix = strings.TrimLeft(suffix, " .")
		return suffix == "*" || strings.HasSuffix("."+target.Hostname(), "."+suffix)
	})
	proxy := setting(target.Scheme + "_proxy")
	if proxy == "" || exempt || t.Has("use_proxy") && !t.Bool("use_proxy") {
		return nil, nil
	} else if !strings.Contains(proxy, "://") {
		proxy = "http://" + proxy
	}
	return url.Parse(proxy)
}

func tlsSettings(t *kit.Task) (*tls.Config, error) {
	settings := &tls.Config{InsecureSkipVerify: !t.Bool("validate_certs")}
	if t.Has("ca_path") {
		authorities, err := os.ReadFile(t.Str("ca_path"))
		if err != nil {
			return nil, err
		}
		settings.RootCAs = x509.NewCertPool()
		settings.RootCAs.AppendCertsFromPEM(authorities)
	}
	if t.Has("client_cert") {
		pair, err := tls.LoadX509KeyPair(t.Str("client_cert"), cmp.Or(t.Str("client_key"), t.Str("client_cert")))
		if err != nil {
			return nil, err
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

// Fetch downloads for a module that has no options of its own for HTTP.
func Fetch(t *kit.Task, address string) ([]byte, error) {
	plain := &kit.Task{Context: t.Context, Env: t.Env, Args: kit.Args{"validate_certs": {Text: "true"}, "decompress": {Text: "true"}}}
	answer, err := request(plain, http.MethodGet, address, http.Header{}, nil)
	if err == nil && answer.status != http.StatusOK {
		err = kit.Fail("%s", answer.message)
	}
	return answer.body, err
}
