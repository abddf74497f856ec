package check

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

type jsonQuery struct {
	Common
	Path   string `toml:"path,required" doc:"The JSON file."`
	Query  Query  `toml:"query,required" doc:"A jq query. Several results count as a list."`
	Equals Value  `toml:"equals,required" doc:"The value that the query must give."`
}

// Value is any TOML value, held as JSON in one fixed spelling.
type Value string

// Fill converts the value.
func (v *Value) Fill(at decode.At, raw any) {
	encoded, err := canonicalJSON(raw)
	if err != nil {
		at.Errorf("this value has no form in JSON: %v.", err)
	}
	*v = Value(encoded)
}

// canonicalJSON sorts keys and spells numbers one way, so that equal values give equal text.
func canonicalJSON(value any) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSpace(text.String()), err
}

// Query is a jq program. It cannot read the environment, files or input of the host that runs it.
type Query struct {
	source string
	code   *gojq.Code
}

// UnmarshalText compiles the query.
func (q *Query) UnmarshalText(text []byte) error {
	q.source = string(text)
	parsed, err := gojq.Parse(q.source)
	if err == nil {
		q.code, err = gojq.Compile(parsed)
	}
	if err != nil {
		return fmt.Errorf("bad jq query (%w).", err)
	}
	return nil
}

// over runs the query on a file of a node. Where the file is at fault, the verdict's message says how.
func (q *Query) over(ctx context.Context, scene *Scene, node, path string) (result any, fault Verdict, err error) {
	found, err := scene.read(ctx, node, path)
	if err != nil {
		return nil, fault, err
	}
	blame := func(line int, format string, args ...any) (any, Verdict, error) {
		fault.Message = place(node, path) + " " + fmt.Sprintf(format, args...)
		if line > 0 && node == wire.Control {
			fault.At = event.Position{File: found.Path, Line: line}
		}
		return nil, fault, nil
	}
	text := plaintext.Decode(found.Data)
	switch {
	case found.Kind == wire.Absent:
		return blame(0, "does not exist.")
	case found.Kind != wire.Regular:
		return blame(0, "should be a JSON file, but is a %s.", found.Kind)
	case found.Cut:
		return blame(0, "is too large to check (%d MB).", found.Size>>20)
	}
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		line := 1
		if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
			line += strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		}
		return blame(line, "is not JSON (line %d: %v). It %s.", line, err, excerpt(text))
	}
	bounded, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	results := []any{}
	for values := q.code.RunWithContext(bounded, document); ; {
		value, more := values.Next()
		if !more {
			break
		}
		if err, failed := value.(error); failed && ctx.Err() != nil {
			return nil, fault, context.Cause(ctx)
		} else if failed {
			return blame(0, "does not have the expected shape: %v.", err)
		}
		results = append(results, value)
	}
	if len(results) == 1 {
		return results[0], fault, nil
	}
	return results, fault, nil
}

func (j *jsonQuery) Validate(Outline) { j.validatePath("path", j.Path) }

func (j *jsonQuery) Describe() string { return place(j.Node, j.Path) + " holds the right JSON" }

func (j *jsonQuery) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	result, fault, err := j.Query.over(ctx, scene, j.Node, j.Path)
	if err != nil || fault.Message != "" {
		return fault, err
	}
	got, _ := canonicalJSON(result)
	if got == string(j.Equals) {
		return pass()
	}
	if len(got) > 240 {
		got = strings.ToValidUTF8(got[:240], "") + "…"
	}
	if j.Secret {
		return fail("In %s, `%s` should not be %s.", place(j.Node, j.Path), j.Query.source, got)
	}
	return fail("In %s, `%s` should be %s, but is %s.", place(j.Node, j.Path), j.Query.source, j.Equals, got)
}
