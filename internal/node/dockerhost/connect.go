package dockerhost

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/docker/cli/cli/connhelper"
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
			return nil, message.New("machine.engine-silent").With("Host", e.host).With("Time", patience.String())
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
	case e.chosenBy == client.EnvOverrideHost:
		options = append(options, client.WithTLSClientConfigFromEnv())
	}
	return append(options, client.WithHost(e.host)), nil
}
