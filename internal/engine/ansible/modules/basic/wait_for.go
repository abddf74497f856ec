package basic

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/pyre"
	"labctl/internal/engine/ansible/python"
)

// WaitFor waits for a file, a port or just some time.
var WaitFor = kit.Module{
	Name: "wait_for", Check: kit.CheckNone, Run: runWaitFor,
	Invocation: "host timeout connect_timeout delay=0 active_connection_states state sleep port path search_regex exclude_hosts",
	Order:      []string{"state port search_regex match_groups match_groupdict path elapsed"},
	Options: []kit.Option{
		{Name: "host", Default: "127.0.0.1"},
		{Name: "port", Type: kit.Int},
		{Name: "path", Type: kit.Path},
		{Name: "state", Default: "started", Choices: []string{"absent", "drained", "present", "started", "stopped"}},
		{Name: "search_regex"},
		{Name: "timeout", Type: kit.Int, Default: "300"},
		{Name: "connect_timeout", Type: kit.Int, Default: "5"},
		{Name: "delay", Type: kit.Int},
		{Name: "sleep", Type: kit.Int, Default: "1"},
		{Name: "msg"},
		{Name: "exclude_hosts", Type: kit.List},
		{Name: "active_connection_states", Type: kit.List, Default: "ESTABLISHED,FIN_WAIT1,FIN_WAIT2,SYN_RECV,SYN_SENT,TIME_WAIT"},
	},
}

// WaitForConnection waits until the node answers. Any but a server does so at once or never.
var WaitForConnection = kit.Module{
	Name: "wait_for_connection", Check: kit.CheckNone, NoAsync: true,
	Options: []kit.Option{
		{Name: "connect_timeout", Type: kit.Int, Default: "5"},
		{Name: "delay", Type: kit.Int},
		{Name: "sleep", Type: kit.Int, Default: "1"},
		{Name: "timeout", Type: kit.Int, Default: "600"},
	},
	Control: waitForConnection,
	Run:     func(*kit.Task) (kit.Result, error) { return kit.Result{}, nil },
}

func waitForConnection(c *kit.Control) (kit.Result, error) {
	started := time.Now()
	if err := kit.Sleep(c.Context, time.Duration(c.Int("delay"))*time.Second); err != nil {
		return nil, err
	}
	var patience time.Duration
	if c.Host.Connection() == kit.ToServer {
		patience = time.Duration(c.Int("timeout")) * time.Second
	}
	var err error
	answered := kit.Poll(c.Context, patience, func() bool {
		_, _, err = c.Remote(c.Args, nil)
		return err == nil
	})
	result := kit.Result{"elapsed": int(time.Since(started).Seconds())}
	if !answered && c.Context.Err() == nil {
		return nil, result.Fail("timed out waiting for ping module test: %v", err)
	}
	return result, err
}

func secondsIn(t *kit.Task, option string) time.Duration {
	return time.Duration(t.Int(option)) * time.Second
}

// pollInterval is far shorter than Ansible's second, so that a lab does not wait for what is already there.
const pollInterval = 50 * time.Millisecond

type waiter struct {
	*kit.Task
	address  string
	pattern  *kit.Pattern
	match    *pyre.Match
	deadline time.Time
}

func runWaitFor(t *kit.Task) (kit.Result, error) {
	path, port, state := t.Str("path"), t.Int("port"), t.Str("state")
	switch failure := (kit.Result{"elapsed": 0}); {
	case port != 0 && path != "":
		return nil, failure.Fail("port and path parameter can not both be passed to wait_for")
	case path != "" && (state == "stopped" || state == "drained"):
		return nil, failure.Fail("state=%s should only be used for checking a port in the wait_for module", state)
	case t.Has("exclude_hosts") && state != "drained":
		return nil, failure.Fail("exclude_hosts should only be with state=drained")
	}
	start := time.Now()
	w := &waiter{
		Task: t, address: net.JoinHostPort(t.Str("host"), t.Str("port")),
		pattern: t.Compile("search_regex", pyre.Multiline), deadline: start.Add(secondsIn(t, "timeout")),
	}
	pause := secondsIn(t, "delay")
	if port == 0 && path == "" {
		pause += secondsIn(t, "timeout")
	}
	for {
		if err := cmp.Or(kit.PatternError(w.pattern), t.Sleep(pause)); err != nil {
			return nil, err
		}
		if port == 0 && path == "" || w.satisfied() {
			break
		}
		pause = pollInterval
		if time.Now().After(w.deadline) {
			return nil, kit.Result{"elapsed": int(time.Since(start).Seconds())}.Fail("%s", cmp.Or(t.Str("msg"), w.timeoutMessage()))
		}
	}
	groups, named := w.groups()
	result := kit.Result{
		"state": state, "port": nil, "path": kit.Optional(path), "search_regex": kit.Optional(t.Str("search_regex")),
		"elapsed": int(time.Since(start).Seconds()), "match_groups": groups, "match_groupdict": named,
	}
	if port != 0 {
		result["port"] = port
	}
	return result, nil
}

func (w *waiter) groups() ([]any, kit.Result) {
	groups, named := []any{}, kit.Result{}
	if w.match == nil || !w.Has("path") {
		return groups, named
	}
	for n := 1; n <= w.match.Groups(); n++ {
		groups = append(groups, nil)
		if text, ok := w.match.Group(n); ok {
			groups[n-1] = text
		}
	}
	for _, rest := range strings.Split(w.Str("search_regex"), "(?P<")[1:] {
		if name, _, _ := strings.Cut(rest, ">"); w.match.Index(name) > 0 {
			named[name] = groups[w.match.Index(name)-1]
		}
	}
	return groups, named
}

func (w *waiter) timeoutMessage() string {
	subject, state := cmp.Or(w.Str("path"), w.address), w.Str("state")
	switch {
	case state == "drained":
		subject += " to drain"
	case (state == "absent" || state == "stopped") && w.Has("path"):
		subject += " to be absent."
	case state == "absent" || state == "stopped":
		subject += " to stop."
	case w.pattern != nil:
		subject = fmt.Sprintf("search string %s in %s", w.Str("search_regex"), subject)
	case w.Has("path"):
		subject = "file " + subject
	}
	return "Timeout when waiting for " + subject
}

func (w *waiter) satisfied() bool {
	state := w.Str("state")
	wantGone := state == "absent" || state == "stopped"
	if state == "drained" {
		return !w.hasConnections()
	}
	if path := w.Str("path"); path != "" {
		if wantGone || w.pattern == nil {
			return python.Exists(path) != wantGone
		}
		content, err := kit.ReadFile(path)
		w.match = w.pattern.Find(string(content))
		return err == nil && w.match != nil
	}
	dialer := net.Dialer{Timeout: min(secondsIn(w.Task, "connect_timeout"), max(time.Until(w.deadline), time.Second))}
	conn, err := dialer.DialContext(w.Context, "tcp", w.address)
	if err != nil {
		return wantGone
	}
	defer conn.Close()
	if wantGone || w.pattern == nil {
		return !wantGone
	}
	var banner []byte
	for chunk := make([]byte, 4096); len(banner) < 1<<20 && w.Context.Err() == nil && time.Now().Before(w.deadline); {
		_ = conn.SetReadDeadline(time.Now().Add(pollInterval))
		n, err := conn.Read(chunk)
		banner = append(banner, chunk[:n]...)
		if w.pattern.Find(string(banner)) != nil {
			return true
		} else if err != nil && !os.IsTimeout(err) {
			break
		}
	}
	return false
}

// hasConnections reports whether the kernel lists an active connection to the port.
func (w *waiter) hasConnections() bool {
	states := []string{
		"", "ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT", "CLOSE", "CLOSE_WAIT", "LAST_ACK", "LISTEN", "CLOSING",
	}
	resolve := func(hosts ...string) (all []net.IP) {
		for _, host := range hosts {
			found, _ := net.DefaultResolver.LookupIP(w.Context, "ip", host)
			all = append(all, found...)
		}
		return all
	}
	own, excluded := resolve(w.Str("host")), resolve(w.List("exclude_hosts")...)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(line)
			if len(fields) < 4 {
				continue
			}
			local, port := kernelAddress(fields[1])
			peer, _ := kernelAddress(fields[2])
			state, _ := strconv.ParseUint(fields[3], 16, 8)
			if port == w.Int("port") && int(state) < len(states) && slices.Contains(w.List("active_connection_states"), states[state]) &&
				(slices.ContainsFunc(own, local.Equal) || slices.ContainsFunc(own, net.IP.IsUnspecified)) &&
				!slices.ContainsFunc(excluded, peer.Equal) {
				return true
			}
		}
	}
	return false
}

// kernelAddress reads an address of /proc/net/tcp, whose words are in the machine's byte order.
func kernelAddress(text string) (net.IP, int) {
	host, digits, _ := strings.Cut(text, ":")
	ip, _ := hex.DecodeString(host)
	for i := 0; i+4 <= len(ip); i += 4 {
		binary.NativeEndian.PutUint32(ip[i:], binary.BigEndian.Uint32(ip[i:]))
	}
	port, _ := strconv.ParseUint(digits, 16, 16)
	return ip, int(port)
}
