// Package dockerhost finds a Docker or Podman engine as the docker command does, and connects to it.
package dockerhost

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/docker/cli/cli/config"
	dockercontext "github.com/docker/cli/cli/context"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/tlsconfig"
	"github.com/testcontainers/testcontainers-go"

	"labctl/internal/base/message"
)

// endpoint is where an engine may be.
type endpoint struct {
	host     string
	tls      *tlsconfig.Options // nil for a plain connection
	chosenBy string             // the setting that names it, if one does
}

// chosen returns the engine that the user has named, or nil. No other may then be used in its place.
func chosen() (*endpoint, error) {
	dir := cmp.Or(os.Getenv(config.EnvOverrideConfigDir), filepath.Join(home(), ".docker"))
	if host := strings.TrimSpace(os.Getenv(client.EnvOverrideHost)); host != "" {
		return ofEnvironment(host, dir), nil
	}
	name := os.Getenv("DOCKER_CONTEXT")
	if name == "" {
		// The docker command, too, goes on without a file that it cannot read.
		if settings, err := config.Load(dir); err == nil {
			name = settings.CurrentContext
		}
	}
	if name != "" && name != "default" {
		return ofContext(filepath.Join(dir, "contexts"), name)
	}
	properties := testcontainers.ReadConfig().Config
	if host := cmp.Or(properties.TestcontainersHost, properties.Host); host != "" {
		found := &endpoint{host: host, chosenBy: "~/.testcontainers.properties"}
		if properties.TLSVerify == 1 {
			found.tls = certificatesIn(properties.CertPath)
		}
		return found, nil
	}
	return nil, nil
}

// ofEnvironment reads DOCKER_HOST, which may leave out tcp:// and the port, and the variables for TLS.
func ofEnvironment(host, configDir string) *endpoint {
	if !strings.Contains(host, "://") {
		host = "tcp://" + host
	}
	found := &endpoint{host: host, chosenBy: client.EnvOverrideHost}
	address, err := url.Parse(host)
	if err != nil || address.Scheme == "unix" || address.Scheme == "npipe" || address.Scheme == "ssh" {
		return found
	}
	port, verify, certificates := "2375", os.Getenv(client.EnvTLSVerify), os.Getenv(client.EnvOverrideCertPath)
	if cmp.Or(verify, certificates, os.Getenv("DOCKER_TLS")) != "" {
		port, found.tls = "2376", certificatesIn(cmp.Or(certificates, configDir))
		found.tls.InsecureSkipVerify = verify == ""
	}
	if address.Scheme == "tcp" {
		address.Host = net.JoinHostPort(cmp.Or(address.Hostname(), "localhost"), cmp.Or(address.Port(), port))
		found.host = address.String()
	}
	return found
}

// ofContext reads a context, such as those that Colima and Docker Desktop make.
func ofContext(dir, name string) (*endpoint, error) {
	const kind = "docker"
	contexts := store.New(dir, store.NewConfig(nil, store.EndpointTypeGetter(kind, func() any { return &dockercontext.EndpointMetaBase{} })))
	saved, err := contexts.GetMetadata(name)
	place, isDockers := saved.Endpoints[kind].(dockercontext.EndpointMetaBase)
	if err != nil || !isDockers {
		return nil, message.New("machine.no-context").With("Name", name)
	}
	found := &endpoint{host: place.Host, chosenBy: "docker context " + name}
	if files, _ := contexts.ListTLSFiles(name); len(files[kind]) > 0 || place.SkipTLSVerify {
		found.tls = certificatesIn(filepath.Join(contexts.GetStorageInfo(name).TLSPath, kind))
		found.tls.InsecureSkipVerify = place.SkipTLSVerify
	}
	return found, nil
}

func certificatesIn(dir string) *tlsconfig.Options {
	optional := func(name string) string {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return ""
		}
		return filepath.Join(dir, name)
	}
	return &tlsconfig.Options{CAFile: optional("ca.pem"), CertFile: optional("cert.pem"), KeyFile: optional("key.pem"), ExclusiveRootPools: true}
}

// usual lists where engines listen when nothing names one: Docker's places first, then Podman's.
func usual() []endpoint {
	var sockets []string
	add := func(dir, socket string) {
		if dir != "" {
			sockets = append(sockets, filepath.Join(dir, socket))
		}
	}
	add(os.Getenv("XDG_RUNTIME_DIR"), "docker.sock")
	add(home(), ".docker/run/docker.sock")
	add(home(), ".docker/desktop/docker.sock")
	add(os.Getenv("XDG_RUNTIME_DIR"), "podman/podman.sock")
	add(home(), ".local/share/containers/podman/machine/podman.sock")
	add("/run", "podman/podman.sock")
	places := []endpoint{{host: client.DefaultDockerHost}}
	for _, socket := range sockets {
		if _, err := os.Stat(socket); err == nil {
			places = append(places, endpoint{host: "unix://" + socket})
		}
	}
	return places
}

func home() string {
	dir, _ := os.UserHomeDir()
	return dir
}
