package realtools

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/protocol/event"
)

// report is what a command's output tells, whether that is text or -json.
type report struct {
	done   []event.TofuOperation
	errors []diagnostic
}

// diagnostic has the shape that -json gives one.
type diagnostic struct {
	Severity, Summary, Detail string
	Range                     struct {
		Filename string
		Start    struct{ Line int }
	}
}

func readReport(output string) report {
	// Colour, and the bar that comes with it, would hide the start of a line.
	output = regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(output, "")
	output = regexp.MustCompile(`(?m)^[│╷╵] ?`).ReplaceAllString(output, "")
	var r report
	completed := regexp.MustCompile(`^(\S.*?)( \(deposed object \w+\))?: (Creation|Modifications|Destruction) complete after \S+(?: \[\w+=(.*)\])?$`)
	actions := map[string]string{"Creation": "create", "Modifications": "update", "Destruction": "delete"}
	for line := range strings.SplitSeq(output, "\n") {
		var m struct {
			Text       string `json:"@message"`
			Diagnostic diagnostic
		}
		if json.Unmarshal([]byte(line), &m) == nil {
			line = m.Text
		}
		if m.Diagnostic.Severity == "error" {
			r.errors = append(r.errors, m.Diagnostic)
		} else if match := completed.FindStringSubmatch(line); match != nil {
			r.done = append(r.done, event.TofuOperation{Action: actions[match[3]], Address: match[1], Block: blockOf(match[1]), ID: match[4], Deposed: match[2] != ""})
		}
	}
	for _, text := range strings.Split("\n"+output, "\nError: ")[1:] {
		r.errors = append(r.errors, readDiagnostic(text))
	}
	return r
}

// readDiagnostic reads what follows "Error: ": a summary, an indented place with its source, and a detail.
func readDiagnostic(text string) diagnostic {
	text, _, _ = strings.Cut(text, "\nWarning: ")
	summary, rest, _ := strings.Cut(text, "\n")
	d := diagnostic{Summary: summary}
	if at := regexp.MustCompile(`(?m)^  on (.+?) line (\d+)`).FindStringSubmatch(rest); at != nil {
		d.Range.Filename = at[1]
		d.Range.Start.Line, _ = strconv.Atoi(at[2])
	}
	detail := slices.DeleteFunc(strings.Split(rest, "\n"), func(line string) bool { return line == "" || line[0] == ' ' })
	d.Detail = strings.Join(detail, " ")
	return d
}

// needsDownload reports whether an error is about a provider or module that this machine does not have.
// Nodes have no route out, so that is no fault of the learner's.
func (d diagnostic) needsDownload() bool {
	return slices.Contains([]string{
		"Failed to query available provider packages", "Failed to resolve provider packages", "Failed to install provider",
		"Failed to download module", "Error accessing remote module registry", "Invalid provider registry host",
	}, d.Summary)
}
