package check

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

const rpmProgram = "/usr/bin/rpm"

// askRPM describes a package in dpkg's terms. Its version is VERSION-RELEASE, as dnf lists it.
func (p *systemPackage) askRPM(ctx context.Context, scene *Scene) (installation, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// All are listed, because `rpm -q NAME` fails alike for an absent package and a broken database.
	var listed, complaint limitedText
	command := wire.Command{Argv: []string{rpmProgram, "-qa", "--qf", `%{NAME} %{VERSION}-%{RELEASE}\n`}, User: "root", Dir: "/", Alone: true}
	exit, err := scene.Nodes.Node(p.Node).Exec(ctx, command, remote.Streams{Stdout: &listed, Stderr: &complaint})
	if err != nil {
		return installation{}, err
	}
	if exit.Code != 0 {
		return installation{}, fmt.Errorf("rpm on %s: %.300s", p.Node, complaint.String())
	}
	var is installation
	for line := range strings.Lines(listed.String()) {
		if version, named := strings.CutPrefix(strings.TrimSpace(line), p.Name+" "); named {
			is = installation{state: "installed", version: version}
		}
	}
	// dnf 4 has a line NAME-EPOCH:VERSION for each lock, and dnf 5 a table with the name.
	name := regexp.QuoteMeta(p.Name)
	locked := regexp.MustCompile(`(?m)^(` + name + `-\d+:|\s*name\s*=\s*"` + name + `")`)
	for _, path := range []string{"/etc/dnf/plugins/versionlock.list", "/etc/dnf/versionlock.toml"} {
		locks, err := scene.read(ctx, p.Node, path)
		if err != nil {
			return is, err
		}
		if locked.Match(locks.Data) {
			is.selection = "hold"
		}
	}
	return is, nil
}

// limitedText keeps more of a program's output than any honest one has.
type limitedText struct{ text strings.Builder }

func (t *limitedText) Write(data []byte) (int, error) {
	const most = 8 << 20
	t.text.Write(data[:min(len(data), most-t.text.Len())])
	return len(data), nil
}

func (t *limitedText) String() string { return t.text.String() }
