package check

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type request struct {
	Common
	URL     string            `toml:"url,required" doc:"What to GET, from node: http://localhost:8080/, or with network = true another node's name. Redirects are not followed."`
	Status  int               `toml:"status" doc:"The status code. The default is 200."`
	Headers map[string]string `toml:"headers" doc:"Headers of the response, each with text that its value must contain."`
	Content *string           `toml:"content" doc:"The whole body, byte for byte."`
	TextRules
	Wait int `toml:"wait" doc:"For how many seconds to ask again until it passes, for a service that is slow to start or reload. The default is 0, and the most is 60."`

	outgoing wire.Outgoing
}

// maxResponse bounds a response, headers included.
const maxResponse = 4 << 20

func (r *request) Validate(lab Outline) {
	r.Status = cmp.Or(r.Status, http.StatusOK)
	if r.Status < 200 || r.Status > 599 {
		r.At.Key("status").Errorf("status must be from 200 to 599, not %d.", r.Status)
	}
	if r.Wait < 0 || r.Wait > 60 {
		r.At.Key("wait").Errorf("wait must be from 0 to 60 seconds, not %d.", r.Wait)
	}
	at := r.At.Key("url")
	target, err := url.Parse(r.URL)
	if err != nil || target.Scheme != "http" || target.Hostname() == "" || target.User != nil || strings.Contains(r.URL, " ") {
		if at.Present() {
			at.Errorf("bad url %q: write it as in http://localhost:8080/path. There is no https, and no user or password.", r.URL)
		}
		return
	}
	port, err := strconv.ParseUint(cmp.Or(target.Port(), "80"), 10, 16)
	if err != nil || port == 0 {
		at.Errorf("bad port %s: it must be from 1 to 65535.", target.Port())
	}
	host := target.Hostname()
	switch address, _ := netip.ParseAddr(host); {
	case address.IsLoopback() || host == "localhost" || host == r.Node:
	case !slices.Contains(lab.Nodes, host):
		at.Errorf("a request cannot leave the lab: in place of %q write localhost, or one of %s.", host, strings.Join(lab.Nodes, ", "))
	case !lab.Network:
		at.Errorf("%s cannot reach %s: give the lab network = true, or write node = %q and ask localhost.", r.Node, host, host)
	}
	text := fmt.Sprintf("GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: labctl\r\nAccept: */*\r\nConnection: close\r\n\r\n", target.RequestURI(), target.Host)
	r.outgoing = wire.Outgoing{Host: host, Port: uint16(port), Data: []byte(text), Read: maxResponse}
}

func (r *request) subject() message.Message { return place(r.Node, "GET "+r.URL) }

func (r *request) Summary() message.Message {
	return message.New("check-title.http").WithMessage("Request", r.subject())
}

func (r *request) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	for deadline := time.Now().Add(time.Duration(r.Wait) * time.Second); ; time.Sleep(50 * time.Millisecond) {
		incoming, err := remote.Ask(ctx, scene.Nodes.Node(r.Node), wire.Query, r.outgoing)
		if err != nil {
			return Verdict{}, err
		}
		if verdict := r.judgeResponse(incoming); !verdict.failed() || !time.Now().Before(deadline) {
			return verdict.orPass()
		}
	}
}

func (r *request) judgeResponse(incoming wire.Incoming) Verdict {
	found := &findings{subject: r.subject(), secret: r.Secret}
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(incoming.Data)), nil)
	switch {
	case len(incoming.Data) == 0:
		found.add(ReasonNoResponse, message.New("check-system.no-answer").WithMessage("Why", whyNoResponse(incoming)))
		return found.verdict
	case err != nil:
		found.add(ReasonNoResponse, message.New("check-system.not-http").With("Got", quote(string(incoming.Data))))
		return found.verdict
	}
	defer response.Body.Close()
	found.compare(ReasonWrongStatus, message.New("check-system.status"), strconv.Itoa(response.StatusCode), strconv.Itoa(r.Status))
	if found.verdict.failed() {
		return found.verdict
	}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		values := response.Header.Values(name)
		if values == nil {
			found.add(ReasonWrongContent, message.New("check-system.no-header").With("Header", name))
			continue
		}
		header := message.New("check-system.header").With("Header", name).WithMessage("Request", r.subject())
		found.include(TextRules{Contains: Strings{r.Headers[name]}}.judge(header, strings.Join(values, ", "), r.Secret))
	}
	body, err := io.ReadAll(response.Body)
	found.subject = message.New("check-system.body").WithMessage("Request", r.subject())
	switch {
	case r.Content == nil && !r.any():
	case len(incoming.Data) >= maxResponse:
		found.add(ReasonTooLarge, message.New("check-text.too-large").WithInt("Megabytes", maxResponse>>20))
	case err != nil:
		found.add(ReasonWrongContent, message.New("check-system.body-cut").WithMessage("Got", excerpt(string(body))))
	default:
		found.include(firstFailure(r.judge(found.subject, string(body), r.Secret), judgeWhole(found.subject, string(body), r.Content, r.Secret)))
	}
	return found.verdict
}

func whyNoResponse(incoming wire.Incoming) message.Message {
	return either(incoming.Trouble.IsZero(), message.New("check-system.closed"), incoming.Trouble)
}
