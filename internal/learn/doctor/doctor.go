// Package doctor finds out what works on this machine, by grading tiny labs on each runtime.
package doctor

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/version"
	"labctl/internal/engine/realtools"
	"labctl/labs"
	"labctl/runner"
	"labctl/runner/machine"
)

//go:embed probes
var probes embed.FS

// Health is how well something works.
type Health int

// The degrees of health.
const (
	Works Health = iota
	Partly
	Broken
)

// Finding is one line of the doctor's report. The detail of a fault includes its cure.
type Finding struct {
	Subject message.Message
	Health  Health
	Detail  message.Message
}

// Examine tries each runtime, and reports whether any can serve an ordinary lab.
func Examine(ctx context.Context) (findings []Finding, usable bool) {
	findings = []Finding{{message.Verbatim("labctl"), Works, message.New("doctor.version").With("Version", version.String()).With("System", runtime.GOOS+"/"+runtime.GOARCH)}}
	for _, name := range []string{"sandbox", "docker"} {
		subject := message.Verbatim(name)
		if err := probe(ctx, name, "users"); err == nil {
			usable = true
			findings = append(findings, Finding{subject, Works, message.New("doctor.works")})
		} else if name == "sandbox" && probe(ctx, name, "plain") == nil {
			findings = append(findings, Finding{subject, Partly, because(message.New("doctor.no-users"), err)})
		} else {
			findings = append(findings, Finding{subject, Broken, message.Of(err)})
			continue
		}
		if err := probe(ctx, name, "network"); err != nil {
			findings = append(findings, Finding{message.New("doctor.network").With("Runtime", name), Partly, because(message.New("doctor.no-network"), err)})
		}
		if name == "sandbox" {
			findings = append(findings, sandboxServers(ctx))
			for _, difference := range machine.ExamineHost("/").Differences {
				findings = append(findings, Finding{message.New("doctor.commands"), Partly, difference})
			}
		}
		findings = append(findings, Finding{message.New("doctor.limits").With("Runtime", name), Partly, limitsOf(ctx, name)})
	}
	return append(findings, imageCache(), realTools(ctx)), usable
}

func because(finding message.Message, cause error) message.Message {
	return finding.WithMessage("Cause", message.Of(cause))
}

func realTools(ctx context.Context) Finding {
	subject := message.Verbatim("--engine real")
	tools, err := realtools.Find(ctx)
	found := slices.Sorted(maps.Values(tools.Programs))
	if tools.Python != "" {
		found = append(found, tools.Packages+"/ansible")
	}
	switch {
	case err != nil:
		return Finding{subject, Partly, message.Of(err)}
	case len(found) == 0:
		return Finding{subject, Partly, message.New("doctor.no-real-tools")}
	}
	return Finding{subject, Works, message.New("doctor.real-tools").With("Programs", strings.Join(found, ", "))}
}

// probe grades one of the tiny labs, and returns why it did not pass.
func probe(ctx context.Context, runtime, name string) error {
	lab, err := probeLab(name)
	if err != nil {
		return err
	}
	g, err := grader.New(ctx, lab, runner.Options{Runtime: runtime})
	if err != nil {
		return runner.Cause(err)
	}
	defer g.Close()
	if result := g.Grade(ctx, grader.Submission{}); result.Status != grader.Passed {
		return message.Verbatim(whyNot(result)).Translated(message.Japanese, whyNot(result.In(message.Japanese)))
	}
	return nil
}

func whyNot(result grader.Result) string {
	return cmp.Or(result.Message, result.Steps[0].Message, result.Steps[0].Output)
}

func probeLab(name string) (*labs.Lab, error) {
	folder, _ := fs.Sub(probes, "probes/"+name) // the name is valid
	return labs.Load(folder, name, labs.Options{})
}
