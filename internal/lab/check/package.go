package check

import (
	"context"
	"path"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type systemPackage struct {
	Common
	Name    string `toml:"name,required" doc:"The package's name. It must be installed and configured, by dpkg or rpm, unless absent is set."`
	Absent  bool   `toml:"absent" doc:"It must not be installed. Settings that it left behind do not matter."`
	Version string `toml:"version" doc:"Its version, or a glob such as \"1.2-*\"."`
	Held    *bool  `toml:"held" doc:"Whether it must be on hold (with dnf: in versionlock), or must not."`
}

const dpkgStatus = "/var/lib/dpkg/status"

func (p *systemPackage) Validate(Outline) {
	p.validateAbsent(p.Absent, "version", "held")
	if _, err := path.Match(p.Version, ""); err != nil {
		p.At.Key("version").Errorf("bad glob %q: close its brackets.", p.Version)
	}
}

func (p *systemPackage) Summary() message.Message {
	title := message.New("check-title.package")
	switch {
	case p.Absent:
		title = message.New("check-title.package-absent")
	case p.Version != "":
		title = message.New("check-title.package-version")
	}
	return title.WithMessage("Package", place(p.Node, p.Name))
}

// installation is a package as dpkg's status file describes it.
type installation struct{ selection, state, version string }

func (i installation) absent() bool {
	return i.state == "" || i.state == "not-installed" || i.state == "config-files"
}

// findInstallation prefers, among a package's architectures, one that is installed.
func findInstallation(status, name string) (found installation) {
	for paragraph := range strings.SplitSeq(status, "\n\n") {
		field := func(key string) string {
			_, rest, _ := strings.Cut("\n"+paragraph, "\n"+key+":")
			value, _, _ := strings.Cut(rest, "\n")
			return strings.TrimSpace(value)
		}
		if field("Package") != name || !found.absent() {
			continue
		}
		if words := strings.Fields(field("Status")); len(words) == 3 {
			found = installation{selection: words[0], state: words[2], version: field("Version")}
		}
	}
	return found
}

// look goes by dpkg's status file, and asks rpm about a package that dpkg does not have.
func (p *systemPackage) look(ctx context.Context, scene *Scene) (installation, error) {
	status, err := scene.read(ctx, p.Node, dpkgStatus)
	is := findInstallation(string(status.Data), p.Name)
	if err != nil || !is.absent() {
		return is, err
	}
	rpm, err := remote.Ask(ctx, scene.Nodes.Node(p.Node), wire.Stat, wire.Lookup{Path: rpmProgram, Follow: true})
	switch {
	case err != nil:
		return is, err
	case rpm.Kind == wire.Regular:
		return p.askRPM(ctx, scene)
	case status.Kind != wire.Regular:
		return is, message.New("check-system.no-dpkg").With("Path", dpkgStatus).With("Node", p.Node)
	}
	return is, nil
}

func (p *systemPackage) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	is, err := p.look(ctx, scene)
	if err != nil {
		return Verdict{}, err
	}
	found := &findings{subject: message.New("check-system.package").WithMessage("Package", place(p.Node, p.Name)), secret: p.Secret}
	switch {
	case p.Absent && is.absent():
	case p.Absent:
		found.add(ReasonNotAbsent, message.New("check-system.package-present").With("Version", is.version).With("State", is.state))
	case is.absent():
		found.add(ReasonMissing, message.New("check-system.package-missing"))
	case is.state != "installed" && !strings.HasPrefix(is.state, "triggers-"):
		found.add(ReasonMissing, message.New("check-system.package-unfinished").With("State", is.state))
	default:
		if fits, _ := path.Match(p.Version, is.version); !fits {
			found.compare(ReasonWrongSetting, message.New("check-system.version"), is.version, p.Version)
		}
		if p.Held != nil && *p.Held != (is.selection == "hold") {
			found.add(ReasonWrongSetting, either(*p.Held, message.New("check-system.not-held"), message.New("check-system.held")))
		}
	}
	return found.verdict.orPass()
}
