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

	"labctl/internal/base/message"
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

// over runs the query on a file of a node. Where the file is at fault, the verdict says how.
func (q *Query) over(ctx context.Context, scene *Scene, node, path string) (any, Verdict, error) {
	found, err := scene.read(ctx, node, path)
	if err != nil {
		return nil, Verdict{}, err
	}
	faults := &findings{subject: place(node, path)}
	findKindFaults(faults, found, wire.Regular, true)
	if faults.verdict.failed() {
		return nil, faults.verdict, nil
	}
	text := plaintext.Decode(found.Data)
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		line := 1
		if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
			line += strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		}
		faults.add(ReasonBadJSON, message.New("check-text.not-json").WithInt("Line", line).With("Error", err.Error()).WithMessage("Got", excerpt(text)))
		if node == wire.Control {
			faults.verdict.At = event.Position{File: found.Path, Line: line}
		}
		return nil, faults.verdict, nil
	}
	return q.run(ctx, faults.subject, document, queryTime)
}

const queryTime = 10 * time.Second

// run gives the query's result on a document, which the subject names. Several results count as a list.
// A query that takes too long gives no grade, since the lab or a busy machine may be the cause.
func (q *Query) run(ctx context.Context, subject message.Message, document any, limit time.Duration) (any, Verdict, error) {
	bounded, cancel := context.WithTimeoutCause(ctx, limit, message.New("check-text.query-too-slow").WithMessage("Subject", subject))
	defer cancel()
	results := []any{}
	for values := q.code.RunWithContext(bounded, document); ; {
		value, more := values.Next()
		if !more {
			break
		}
		if err, failed := value.(error); failed && bounded.Err() != nil {
			return nil, Verdict{}, context.Cause(bounded)
		} else if failed {
			return nil, failure(ReasonBadJSON, message.New("check-text.json-shape").WithMessage("Subject", subject).With("Error", err.Error())), nil
		}
		results = append(results, value)
	}
	if len(results) == 1 {
		return results[0], Verdict{}, nil
	}
	return results, Verdict{}, nil
}

// judgeResult holds the query's result against the wanted value. where names what was queried.
func (q *Query) judgeResult(where message.Message, result any, want Value, secret bool) Verdict {
	got, _ := canonicalJSON(result)
	if got == string(want) {
		return Verdict{}
	}
	sentence := either(secret, message.New("check-text.query-secret"), message.New("check-text.query").With("Wanted", string(want)))
	return failure(ReasonWrongValue, sentence.WithMessage("Where", where).With("Query", q.source).With("Got", brief(got, 240)))
}

func (j *jsonQuery) Validate(Outline) { j.validatePath("path", j.Path) }

func (j *jsonQuery) Summary() message.Message {
	return message.New("check-title.json").WithMessage("Path", place(j.Node, j.Path))
}

func (j *jsonQuery) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	result, fault, err := j.Query.over(ctx, scene, j.Node, j.Path)
	if err != nil || fault.failed() {
		return fault, err
	}
	return j.Query.judgeResult(place(j.Node, j.Path), result, j.Equals, j.Secret).orPass()
}
