package check

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// Cloud is the practice account of a replay.
type Cloud interface {
	// Objects returns a JSON list of a type's objects in every region, less those that AWS supplies.
	Objects(ctx context.Context, typeName string) ([]byte, error)
	// Refresh takes an object's attributes as a state has them, and returns them as they really are, or null.
	Refresh(ctx context.Context, typeName string, recorded []byte) ([]byte, error)
	// File returns what is at s3://BUCKET/KEY.
	File(ctx context.Context, url string) (body []byte, found bool, err error)
}

// CloudOf returns the account of some nodes, or nil.
func CloudOf(nodes any) Cloud {
	if owner, may := nodes.(interface{ Cloud() Cloud }); may {
		return owner.Cloud()
	}
	return nil
}

var errNoCloud = errors.New("this replay has no practice cloud")

type cloudQuery struct {
	Common
	Resource string `toml:"resource,required" doc:"A resource type, such as aws_s3_bucket."`
	Query    Query  `toml:"query,required" doc:"A jq query over the list of such objects in every region, with attributes named as in a state. What AWS supplies, such as a default VPC, is not listed."`
	Equals   Value  `toml:"equals,required" doc:"The value that the query must give."`
}

func (c *cloudQuery) Validate(lab Outline) {
	lab.needCloud(&c.Common, "type")
	if types := tool.CloudTypes(); c.Resource != "" && !slices.Contains(types, c.Resource) {
		c.At.Key("resource").Errorf("the practice cloud keeps no %q: docs/opentofu.md lists its types.%s", c.Resource, suggest.Hint(c.Resource, types))
	}
	if c.Node != wire.Control {
		c.At.Key("node").Errorf("the cloud check looks at the account, not at a node: leave node out.")
	}
}

func (o Outline) needCloud(c *Common, key string) {
	if !o.Cloud {
		c.At.Key(key).Errorf(`this check needs a cloud: write cloud = "aws" at the top of the file.`)
	}
}

func (c *cloudQuery) Summary() message.Message {
	return message.New("cloud.check-title").With("Type", c.Resource)
}

func (c *cloudQuery) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	cloud := CloudOf(scene.Nodes)
	if cloud == nil {
		return Verdict{}, errNoCloud
	}
	listed, err := cloud.Objects(ctx, c.Resource)
	var objects []any
	if err == nil {
		err = json.Unmarshal(listed, &objects)
	}
	if err != nil {
		return Verdict{}, err
	}
	where := message.New("cloud.objects").With("Type", c.Resource)
	result, verdict, err := c.Query.run(ctx, where, objects, queryTime)
	if err != nil {
		return Verdict{}, err
	}
	if !verdict.failed() {
		verdict = c.Query.judgeResult(where, result, c.Equals, c.Secret)
	}
	if verdict.failed() && len(objects) == 0 {
		return fail(ReasonMissing, message.New("cloud.no-objects").With("Type", c.Resource))
	}
	return verdict.orPass()
}

// InBucket reports whether the path of a state is one in the practice cloud.
func InBucket(path string) bool { return strings.HasPrefix(path, "s3://") }

// readState returns the bytes of a state, in a file of the control node or in a bucket.
func (s *Scene) readState(ctx context.Context, path string) (data []byte, found bool, err error) {
	if !InBucket(path) {
		file, err := s.read(ctx, wire.Control, path)
		return file.Data, file.Kind == wire.Regular, err
	}
	if cloud := CloudOf(s.Nodes); cloud != nil {
		return cloud.File(ctx, path)
	}
	return nil, false, errNoCloud
}
