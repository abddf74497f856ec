package check

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/decode"
)

// measure is a value that the replay saw, on its check's node.
type measure struct {
	At    decode.At
	Run   string `toml:"run" doc:"The standard output of this command."`
	Recap string `toml:"recap" enum:"ok,changed,unreachable,failed,skipped,rescued,ignored" doc:"This count of the node's recap."`
	Step  string `toml:"step" doc:"With recap: an earlier step whose run is meant. The default is the check's own."`
	Path  string `toml:"path" doc:"With query: a JSON file."`
	Query *Query `toml:"query" doc:"The result of this jq query over path."`
}

func (m *measure) validate(c *Common, lab Outline) {
	sources := 0
	for _, given := range []bool{m.Run != "", m.Recap != "", m.Query != nil} {
		if given {
			sources++
		}
	}
	switch {
	case sources != 1:
		m.At.Errorf("a measure needs exactly one of run, recap and query.")
	case (m.Query != nil) != (m.Path != ""):
		m.At.Errorf("path and query go together.")
	case m.Step != "" && m.Recap == "":
		m.At.Key("step").Errorf("step goes only with recap: a command or a file is looked at now.")
	case m.Step != "":
		lab.EarlierStep(m.At.Key("step"), m.Step)
	case m.Recap != "":
		lab.Command(c)
	}
}

// take returns the value, or a verdict whose message says why the replay saw none.
func (m *measure) take(ctx context.Context, scene *Scene, node string) (string, Verdict, error) {
	switch {
	case m.Recap != "":
		step := scene.Step
		if m.Step != "" {
			step = scene.Earlier[m.Step]
		}
		_, counts, missing := target{node: node}.counts(step)
		if counts == nil {
			return "", missing, nil
		}
		return strconv.Itoa(counts[slices.Index(counters, m.Recap)]), Verdict{}, nil
	case m.Query != nil:
		result, fault, err := m.Query.over(ctx, scene, node, m.Path)
		return spell(result), fault, err
	}
	ran, err := scene.probe(ctx, node, m.Run)
	if err != nil {
		return "", Verdict{}, err
	}
	if seen := strings.TrimSpace(ran.Output); ran.Code == 0 && ran.Stopped == "" && seen != "" {
		return seen, Verdict{}, nil
	}
	return "", failure(ReasonNothingToMeasure, message.New("check-answer.nothing-to-measure"), ran.StopWording, itSaid(ran.Stderr)), nil
}

// spell writes a JSON value as a person would: a string bare, and a list an item a line.
func spell(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, spell(item))
		}
		return strings.Join(items, "\n")
	}
	text, _ := canonicalJSON(value)
	return text
}
