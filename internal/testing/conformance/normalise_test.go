//go:build linux

package conformance

import (
	"regexp"
	"strings"
)

// ownNote starts each line in which the tofu engine explains something in its own words.
const ownNote = "» "

var (
	resultLine  = regexp.MustCompile(`^((fatal|failed|ok|changed|skipping|included): |(TASK|PLAY|RUNNING HANDLER|NO MORE HOSTS)\b|rc=\d+$|\S+ \| [A-Z]+)`)
	failureLine = regexp.MustCompile(`^((?:fatal|failed): \[.*?|\S+ \| (?:FAILED|UNREACHABLE)!) => \{`)
	duration    = regexp.MustCompile(`\bcomplete after \d+s`)
	// explanation matches the first words of the real tools' explanatory paragraphs.
	explanation = regexp.MustCompile(`^ *((OpenTofu|Terraform) (used the selected|has compared|has checked|detected the|will destroy all)` +
		`|You can apply this plan|Note: You didn't use|To perform exactly|Unless you have made|This is a refresh-only` +
		`|There is no undo|After this plan gets|In case you want|Either you have not|You're now on a new|You are creating a plan` +
		`|The resources that were imported|The plan was created with|(Note that t|T)he -target (option|and))`)
)

// normalise drops what need not match: the folder's name, durations, blank lines, rules, explanations
// and the prose of errors.
func normalise(output, work string) string {
	var kept strings.Builder
	var inError, inFailure, inExplanation bool
	for line := range strings.SplitSeq(strings.ReplaceAll(output, work, "$WORK"), "\n") {
		line = strings.TrimRight(line, " \t\r\f\v")
		if inFailure {
			inFailure = line != "}"
			continue
		}
		inError = strings.HasPrefix(line, "[ERROR]:") || inError && !resultLine.MatchString(line)
		if inExplanation || explanation.MatchString(line) {
			inExplanation = line != "" && !strings.HasSuffix(line, ".") && !strings.HasSuffix(line, ":")
			continue
		}
		if inError || strings.Trim(line, "─") == "" || strings.HasPrefix(line, ownNote) || strings.HasSuffix(line, " elapsed]") {
			continue
		}
		if failure := failureLine.FindStringSubmatch(line); failure != nil {
			inFailure = strings.HasSuffix(line, "=> {")
			line = failure[1]
		}
		kept.WriteString(duration.ReplaceAllString(line, "complete after Ns") + "\n")
	}
	return kept.String()
}
