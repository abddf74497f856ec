package dockerhost

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/docker/cli/cli/connhelper"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/tlsconfig"

	"labctl/internal/base/message"
)

// patience is how long an engine may take to answer. It allows for an ssh login, and for a socket that starts its engine.
const patience = 15 * time.Second

// Connect returns the engine that the user has chosen, or else the first that answers in a usual place.
func Connect(ctx context.Context) (client.APIClient, error) {
	named, err := chosen()
	if err != nil {
		return nil, err
	}
	if named == nil {
		return firstToAnswer(ctx, usual(), patience)
	}
	engine, err := named.connect(ctx, patience)
	if err != nil {
		return nil, message.New("machine.chosen-engine").With("Host", named.host).With("Setting", named.chosenBy).WithMessage("Cause", message.Of(err))
	}
	return engine, nil
}

// inspectPatience allows for an engine that is busy with another's import.
const inspectPatience = 2 * time.Minute

// Inspect asks an engine about an image. It is the first real question, at which an engine that answers only pings is given up.
func Inspect(ctx context.Context, engine client.APIClient, name string) (image.InspectResponse, error) {
	return inspect(ctx, engine, name, inspectPatience)
}

func inspect(ctx context.Context, engine client.APIClient, name string, patience time.Duration) (image.InspectResponse, error) {
	limited, cancel := context.WithTimeoutCause(ctx, patience, silence(engine.DaemonHost(), patience))
	defer cancel()
	info, err := engine.ImageInspect(limited, name)
	if err != nil {
		err = cmp.Or(context.Cause(limited), err)
	}
	return info, err
}

func silence(host string, patience time.Duration) error {
	return message.New("machine.engine-silent").With("Host", host).With("Time", patience.String())
}

func firstToAnswer(ctx context.Context, places []endpoint, patience time.Duration) (client.APIClient, error) {
	var causes []message.Message
	for _, place := range places {
		engine, err := place.connect(ctx, patience)
		if err == nil {
			return engine, nil
		}
		causes = append(causes, message.Of(err))
	}
	return nil, message.New("machine.no-engine").WithMessage("Cause", message.Sentences(causes...))
}

func (e endpoint) connect(ctx context.Context, patience time.Duration) (client.APIClient, error) {
	options, err := e.options()
	if err != nil {
		return nil, err
	}
	engine, err := client.NewClientWithOpts(options...)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, err := engine.Ping(limited)
	if err != nil {
		_ = engine.Close()
		if ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
			return nil, silence(e.host, patience)
		}
		return nil, err
	}
	engine.NegotiateAPIVersionPing(answer)
	return engine, nil
}

func (e endpoint) options() ([]client.Opt, error) {
	options := []client.Opt{client.WithVersionFromEnv()}
	overSSH, err := connhelper.GetConnectionHelper(e.host)
	switch {
	case err != nil:
		return nil, err
	case overSSH != nil:
		plain := &http.Client{Transport: &http.Transport{DialContext: overSSH.Dialer}}
		return append(options, client.WithHTTPClient(plain), client.WithHost(overSSH.Host), client.WithDialContext(overSSH.Dialer)), nil
	case e.tls != nil:
		secured, err := tlsconfig.Client(*e.tls)
		options = append(options, client.WithHTTPClient(&http.Client{Transport: &http.Transport{TLSClientConfig: secured}}))
		return append(options, client.WithHost(e.host)), err
	}
	return append(options, client.WithHost(e.host)), nil
}
