package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type service struct {
	Common
	Name      string   `toml:"name,required" doc:"The service. On a server it is the systemd unit of that name. Elsewhere its process is the one that /run/NAME.pid or a *.pid in /run/NAME names, or else the oldest called NAME."`
	PIDFile   string   `toml:"pid_file" doc:"The file that names its process, in place of that search, or of the unit."`
	Process   *Pattern `toml:"process" doc:"A regexp that its command line must match. With no pid file, the oldest process that matches is taken."`
	Running   *bool    `toml:"running" doc:"Whether it must be running, or must not. The default is true."`
	User      string   `toml:"user" doc:"The user that its process must belong to."`
	Enabled   *bool    `toml:"enabled" doc:"Whether it must start at boot, or must not: a link in /etc/rc2.d to rc5.d, or in a systemd target."`
	Restarted *bool    `toml:"restarted" doc:"Whether it must be a new process since then, or the same one. A reload keeps the process."`
	Since     string   `toml:"since" doc:"An earlier step, with whose end restarted compares. The default is just before this step's command."`
}

func (s *service) mustRun() bool { return s.Running == nil || *s.Running }

func (s *service) Validate(lab Outline) {
	s.validatePath("pid_file", s.PIDFile)
	s.validateAbsent(!s.mustRun(), "user", "restarted")
	if s.Since != "" {
		lab.EarlierStep(s.At.Key("since"), s.Since)
		if s.Restarted == nil {
			s.At.Key("since").Errorf("since needs restarted = true or restarted = false beside it.")
		}
	} else if s.Restarted != nil {
		lab.Command(&s.Common)
	}
}

func (s *service) Summary() message.Message {
	title := message.New("check-title.service-kept")
	switch {
	case !s.mustRun():
		title = message.New("check-title.service-stopped")
	case s.Restarted == nil || s.Secret:
		title = message.New("check-title.service")
	case *s.Restarted:
		title = message.New("check-title.service-restarted")
	}
	return title.WithMessage("Service", place(s.Node, s.Name))
}

func (s *Scene) census(ctx context.Context, node string) (wire.Activity, error) {
	return remote.Ask(ctx, s.Nodes.Node(node), wire.Census, wire.None{})
}

// sighting is a service at one moment.
type sighting struct {
	running, enabled bool
	main             wire.Process // empty for a unit that has no process
	start            string       // tells one start of the service from every other
}

func (s *service) look(ctx context.Context, scene *Scene) (sighting, error) {
	activity, err := scene.census(ctx, s.Node)
	if err != nil {
		return sighting{}, err
	}
	if activity.Services != nil && s.PIDFile == "" {
		return s.lookAtUnit(ctx, scene)
	}
	const longestName = 15
	ways := []func(wire.Process) bool{
		func(p wire.Process) bool {
			return p.PIDFile == "/run/"+s.Name+".pid" || path.Dir(p.PIDFile) == "/run/"+s.Name
		},
		func(p wire.Process) bool { return s.Process != nil || p.Name == s.Name[:min(len(s.Name), longestName)] },
	}
	if s.PIDFile != "" {
		found, err := scene.read(ctx, s.Node, s.PIDFile)
		if err != nil {
			return sighting{}, err
		}
		first, _, _ := strings.Cut(string(found.Data), "\n")
		ways = append(ways[:0], func(p wire.Process) bool { return strconv.Itoa(p.PID) == strings.TrimSpace(first) })
	}
	enabled := slices.Contains(activity.AtBoot, s.Name)
	for _, fits := range ways {
		for _, p := range activity.Processes {
			if fits(p) && (s.Process == nil || s.Process.compiled.MatchString(p.Command)) {
				return sighting{running: true, enabled: enabled, main: p, start: fmt.Sprint(p.PID, p.Started)}, nil
			}
		}
	}
	return sighting{enabled: enabled}, nil
}

func (s *service) Observe(ctx context.Context, scene *Scene, at Moment) (err error) {
	if s.Restarted != nil && at.begins(s.Since) {
		scene.Memory[s], err = s.look(ctx, scene)
	}
	return err
}

func (s *service) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	now, err := s.look(ctx, scene)
	if err != nil {
		return Verdict{}, err
	}
	found := &findings{subject: message.New("check-system.service").WithMessage("Service", place(s.Node, s.Name)), secret: s.Secret}
	switch {
	case !now.running && s.mustRun():
		found.add(ReasonNotRunning, message.New("check-system.not-running"))
	case now.running && !s.mustRun():
		found.add(ReasonNotStopped, message.New("check-system.not-stopped").WithInt("PID", now.main.PID))
	case now.running:
		found.compare(ReasonWrongOwner, message.New("check-system.service-user"), now.main.User, s.User)
		before, _ := scene.Memory[s].(sighting)
		switch kept := before.running && before.start == now.start; {
		case s.Restarted == nil || *s.Restarted != kept:
		case kept:
			found.add(ReasonUnchanged, message.New("check-system.not-restarted").WithMessage("When", period(s.Since)))
		case !before.running:
			found.add(ReasonNotRunning, message.New("check-system.was-not-running").WithMessage("When", period(s.Since)))
		default:
			found.add(ReasonChanged, message.New("check-system.restarted").WithMessage("When", period(s.Since)))
		}
	}
	if s.Enabled != nil && *s.Enabled != now.enabled {
		found.add(ReasonWrongSetting, either(*s.Enabled, message.New("check-system.not-enabled"), message.New("check-system.enabled")))
	}
	return found.verdict.orPass()
}

// begins reports whether a check takes its "before" now: at the end of the step since, or else just before its own command.
func (m Moment) begins(since string) bool {
	return m.After && m.Step == since || since == "" && m.Own && !m.After
}
