// Package backend is the s3 backend, over the practice cloud.
package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

const (
	// Credentials and the ways to reach AWS are taken and not used.
	texts model.Words = "region dynamodb_table workspace_key_prefix acl kms_key_id access_key secret_key token profile shared_credentials_file " +
		"custom_ca_bundle http_proxy https_proxy no_proxy retry_mode sts_region"
	switches model.Words = "use_lockfile encrypt force_path_style use_path_style insecure skip_credentials_validation skip_metadata_api_check " +
		"skip_region_validation skip_requesting_account_id skip_s3_checksum use_dualstack_endpoint use_fips_endpoint"
	lists   model.Words = "shared_config_files shared_credentials_files"
	refused model.Words = "endpoint endpoints dynamodb_endpoint iam_endpoint sts_endpoint assume_role assume_role_with_web_identity role_arn external_id " +
		"session_name sse_customer_key state_tags lock_tags allowed_account_ids forbidden_account_ids"
)

// S3 keeps states in a bucket.
type S3 struct{}

func (S3) Config() *plugin.Block {
	attributes := map[string]plugin.Attribute{
		"bucket": {Type: cty.String, Required: true}, "key": {Type: cty.String, Required: true}, "max_retries": {Type: cty.Number, Optional: true},
	}
	for names, of := range map[model.Words]cty.Type{texts: cty.String, switches: cty.Bool, lists: cty.Set(cty.String), refused: cty.DynamicPseudoType} {
		for _, name := range names.All() {
			attributes[name] = plugin.Attribute{Type: of, Optional: true}
		}
	}
	return &plugin.Block{Attributes: attributes}
}

func (S3) Open(ctx context.Context, call tool.Call, config cty.Value) (plugin.States, plugin.Problems) {
	in := account.Of(call)
	if in == nil {
		return nil, plugin.Unsupported(`the backend "s3"`, account.HowToGetOne(call).String())
	}
	for _, name := range refused.All() {
		if !config.GetAttr(name).IsNull() {
			return nil, plugin.Unsupported("the argument "+name+` of the backend "s3"`, "Remove it: the practice cloud needs only bucket, key and region.").About(name)
		}
	}
	text := func(name string) string {
		if value := config.GetAttr(name); !value.IsNull() {
			return value.AsString()
		}
		return ""
	}
	s := &states{
		// An interrupted command must still write its state and free its lock.
		ctx: context.WithoutCancel(ctx), account: in, region: cmp.Or(text("region"), account.DefaultRegion()),
		bucket: text("bucket"), key: text("key"), prefix: cmp.Or(text("workspace_key_prefix"), "env:"),
		table: text("dynamodb_table"), lockFile: config.GetAttr("use_lockfile").RawEquals(cty.True),
	}
	switch {
	case s.bucket == "":
		return nil, plugin.Fail("Invalid bucket value", "The bucket needs a name.").About("bucket")
	case s.key == "" || strings.HasPrefix(s.key, "/") || strings.HasSuffix(s.key, "/"):
		return nil, plugin.Fail("Invalid key value", `The key must not be empty, nor start or end with "/".`).About("key")
	case !facts.Regions.Has(s.region):
		return nil, plugin.Fail("Invalid region value", "invalid AWS Region: %s", s.region).About("region")
	}
	return s, nil
}

type states struct {
	ctx                                context.Context
	account                            *account.Account
	region, bucket, key, prefix, table string
	lockFile                           bool
}

// inBucket runs work once it is sure that the bucket is there.
func (s *states) inBucket(work func(*model.Store) error) error {
	return model.Transact(s.ctx, s.account, s.region, func(store *model.Store) error {
		switch region := store.Attrs(model.Bucket, s.bucket).Text("bucket_region"); region {
		case "":
			return fmt.Errorf("S3 bucket %q does not exist (NoSuchBucket). A backend does not make its bucket: make it first, as with `aws s3 mb s3://%s`", s.bucket, s.bucket)
		case s.region:
			return work(store)
		default:
			return fmt.Errorf("requested bucket from %q, actual location %q (PermanentRedirect)", s.region, region)
		}
	})
}

func (s *states) keyOf(workspace string) string {
	if workspace == "default" {
		return s.key
	}
	return s.prefix + "/" + workspace + "/" + s.key
}

func (s *states) id(workspace string) string { return s.bucket + "/" + s.keyOf(workspace) }

func (s *states) Path(workspace string) string { return "s3://" + s.id(workspace) }

func (s *states) Workspaces() (names []string, _ error) {
	err := s.inBucket(func(store *model.Store) error {
		objects, err := store.Objects(s.bucket, s.prefix+"/")
		names = nil
		for _, o := range objects {
			if name, key, _ := strings.Cut(strings.TrimPrefix(o.Attrs.Text("key"), s.prefix+"/"), "/"); key == s.key {
				names = append(names, name)
			}
		}
		return err
	})
	slices.Sort(names)
	return append([]string{"default"}, names...), err
}

func (s *states) Get(workspace string) (state []byte, _ error) {
	err := s.inBucket(func(store *model.Store) error {
		if o := store.Get(model.S3Object, s.id(workspace)); o != nil {
			state = o.Body
		}
		return nil
	})
	return state, err
}

func (s *states) put(store *model.Store, key string, body []byte) error {
	_, err := store.PutObject(s.bucket, key, body, account.Attrs{"content_type": "application/json"})
	return err
}

func (s *states) Put(workspace string, state []byte) error {
	return s.inBucket(func(store *model.Store) error { return s.put(store, s.keyOf(workspace), state) })
}

func (s *states) Delete(workspace string) error {
	return s.inBucket(func(store *model.Store) error {
		if store.Get(model.S3Object, s.id(workspace)) == nil {
			return nil
		}
		return store.Delete(model.S3Object, s.id(workspace), nil)
	})
}

// lock is one of the places where a lock is kept.
type lock struct {
	of, id  string
	refusal string // AWS's error for a second writer
}

func (s *states) locks(workspace string) []lock {
	var locks []lock
	if s.lockFile {
		locks = append(locks, lock{model.S3Object, s.id(workspace) + ".tflock", "operation error S3: PutObject, api error PreconditionFailed: the lock file exists"})
	}
	if s.table != "" {
		locks = append(locks, lock{model.Item, s.table + "/" + s.id(workspace), "operation error DynamoDB: PutItem, ConditionalCheckFailedException: the table has a lock for this state"})
	}
	return locks
}

// holder returns the note in a lock, and whether the lock is held at all.
func (l lock) holder(store *model.Store) (info plugin.LockInfo, held bool) {
	o := store.Get(l.of, l.id)
	if o != nil && json.Unmarshal(append([]byte(o.Attrs.Text("Info")), o.Body...), &info) != nil {
		info = plugin.LockInfo{}
	}
	return info, o != nil
}

func (s *states) Lock(workspace string, info plugin.LockInfo) error {
	info.Path = s.id(workspace)
	note, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return s.inBucket(func(store *model.Store) error {
		for _, l := range s.locks(workspace) {
			if holder, held := l.holder(store); held {
				return &plugin.LockedError{Holder: holder, Reason: l.refusal}
			}
		}
		if s.table != "" {
			if table := store.Attrs(model.Table, s.table); table != nil && (table.Text("hash_key") != "LockID" || table.Text("range_key") != "") {
				return model.Faultf("ValidationException", "The table %s cannot hold locks: its one key must be LockID", s.table)
			}
			if _, err := store.Create(model.Item, account.Attrs{"table": s.table, "key": info.Path, "Info": string(note)}); err != nil {
				return err
			}
		}
		if s.lockFile {
			return s.put(store, s.keyOf(workspace)+".tflock", note)
		}
		return nil
	})
}

func (s *states) Unlock(workspace, id string) error {
	locks := s.locks(workspace)
	if len(locks) == 0 {
		return nil
	}
	return s.inBucket(func(store *model.Store) error {
		err := errors.New("the state is not locked")
		for _, l := range locks {
			switch holder, held := l.holder(store); {
			case held && holder.ID != id:
				return &plugin.LockedError{Holder: holder, Reason: fmt.Sprintf("lock id %q does not match existing lock", id)}
			case held:
				if err = store.Delete(l.of, l.id, nil); err != nil {
					return err
				}
			}
		}
		return err
	})
}
