package model

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/account"
)

// Body is the key under which a write of an S3 object is given its bytes, as a string.
const Body = "body"

// objectHeaders are the arguments whose change uploads an object again.
const objectHeaders Words = "cache_control content content_base64 content_disposition content_encoding content_language content_type " +
	"etag kms_key_id metadata server_side_encryption source source_hash storage_class website_redirect"

// Uploads reports whether a change to an object's arguments needs its bytes.
func Uploads(changes Attrs) bool { return slices.ContainsFunc(changes.Keys(), objectHeaders.Has) }

func s3Object() Type {
	return Type{
		Noun: "S3 Object", Global: true, ID: "{bucket}/{key}", Missing: "NoSuchKey", Overwrite: true,
		Defaults:  Attrs{"force_destroy": false},
		Chosen:    Attrs{"content_type": "application/octet-stream", "storage_class": "STANDARD"},
		Results:   Attrs{"arn": "arn:aws:s3:::{id}"},
		ForceNew:  "bucket key",
		Local:     "acl checksum_algorithm content content_base64 force_destroy source source_hash " + Body,
		Null:      "kms_key_id",
		Refused:   "checksum_algorithm object_lock_legal_hold_status object_lock_mode object_lock_retain_until_date override_provider",
		Unsettles: map[Words]Words{objectHeaders: "version_id", "source_hash": "etag"},
		Rules:     map[string]Rule{"acl": enum("private public-read public-read-write authenticated-read aws-exec-read bucket-owner-read bucket-owner-full-control")},
		Conflicts: []Words{"content content_base64 source", "etag kms_key_id"},
		Refs:      []Ref{{Path: "bucket", Type: Bucket}},
		Write:     writeObject,
		Remove:    removeObject,
		Read: func(_ *Store, attrs, prior Attrs) {
			if written := prior.Text("key"); CleanKey(written) == attrs.Text("key") {
				attrs["key"] = written
			}
		},
		Import: func(_ *Store, id string) (Attrs, error) {
			return Attrs{"id": strings.TrimPrefix(id, "s3://")}, nil
		},
	}
}

// CleanKey is the key under which the provider stores an object: with no slash in front, and none doubled.
func CleanKey(key string) string {
	return strings.TrimPrefix(regexp.MustCompile(`/+`).ReplaceAllString(strings.TrimPrefix(key, "./"), "/"), "/")
}

// oldVersion is an object's earlier content, or the mark of its deletion, in a bucket with versioning.
func oldVersion() Type {
	return Type{Noun: "object version", Global: true, Missing: "NoSuchVersion", Refs: []Ref{{Path: "bucket", Type: Bucket}}}
}

// PutObject stores an object in a bucket.
func (s *Store) PutObject(bucket, key string, body []byte, headers Attrs) (*Object, error) {
	return s.Create(S3Object, headers.With(Attrs{"bucket": bucket, "key": key, Body: string(body)}))
}

func writeObject(s *Store, c *Change) error {
	bucket := c.Attrs.Text("bucket")
	if acl := c.Given.Text("acl"); acl != "" && acl != "private" && acl != "bucket-owner-full-control" {
		if err := s.checkACL(bucket, acl); err != nil {
			return err
		}
	}
	if !c.Sets(Body) {
		return nil
	}
	if c.Body = []byte(c.Given.Text(Body)); len(c.Body) > account.MaxBody {
		return tooLarge()
	}
	c.Attrs["etag"], c.Attrs["size"], c.Attrs["last_modified"] = fmt.Sprintf("%x", md5.Sum(c.Body)), len(c.Body), now()
	c.Attrs["version_id"] = s.nextVersion(bucket, c.ID)
	s.keepVersion(c.Replaced)
	return nil
}

// tooLarge is the error for an object that is over the limit.
func tooLarge() error { return Lacks("S3 objects of more than %d MB", account.MaxBody>>20) }

func (s *Store) nextVersion(bucket, id string) string {
	if s.VersioningStatus(bucket) != "Enabled" {
		return ""
	}
	return hexOf(id, fmt.Sprint(s.count("version")))
}

// keepVersion keeps what is being overwritten or deleted, if its bucket's versioning says so.
func (s *Store) keepVersion(o *Object) {
	if o != nil && (o.Attrs.Text("version_id") != "" || s.VersioningStatus(o.Attrs.Text("bucket")) == "Enabled") {
		version := cmp.Or(o.Attrs.Text("version_id"), "null")
		s.account.Put(&Object{Type: OldVersion, ID: o.ID + "?" + version, Attrs: o.Attrs.With(Attrs{"version_id": version}), Body: o.Body})
	}
}

// removeObject keeps an object's versions when it is deleted by hand. The provider deletes them all.
func removeObject(s *Store, o *Object, asked Attrs) error {
	if asked != nil {
		return s.dropAll(s.Where(OldVersion, "id", o.ID))
	}
	s.keepVersion(o)
	if version := s.nextVersion(o.Attrs.Text("bucket"), o.ID); version != "" {
		s.keepVersion(&Object{ID: o.ID, Attrs: o.Attrs.Pick("id", "bucket", "key").With(Attrs{"version_id": version, "delete_marker": true, "last_modified": now()})})
	}
	return nil
}

// Version finds one version of an object, which may be the present one.
func (s *Store) Version(id, version string) (*Object, error) {
	if o := s.Get(S3Object, id); o != nil && cmp.Or(o.Attrs.Text("version_id"), "null") == version {
		return o, nil
	}
	return s.Need(OldVersion, id+"?"+version)
}

// DeleteVersion deletes one version for good. If that was the newest, the one before it is the object again.
func (s *Store) DeleteVersion(o *Object) {
	s.account.Remove(o)
	id := o.Attrs.Text("id")
	if older := s.Where(OldVersion, "id", id); len(older) > 0 && s.Get(S3Object, id) == nil {
		if newest := older[len(older)-1]; !newest.Attrs.Bool("delete_marker") {
			s.account.Remove(newest)
			s.account.Put(&Object{Type: S3Object, ID: id, Attrs: newest.Attrs, Body: newest.Body})
		}
	}
}

// Objects lists the objects of a bucket whose keys begin with a prefix, by key.
func (s *Store) Objects(bucket, prefix string) ([]*Object, error) {
	_, err := s.Need(Bucket, bucket)
	objects := slices.DeleteFunc(s.Where(S3Object, "bucket", bucket), func(o *Object) bool { return !strings.HasPrefix(o.Attrs.Text("key"), prefix) })
	slices.SortFunc(objects, func(a, b *Object) int { return strings.Compare(a.ID, b.ID) })
	return objects, err
}

// ReadBody reads a file that is to be uploaded.
func ReadBody(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

// ReadAll reads what is to be uploaded, and stops once that is over the limit.
func ReadAll(from io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(from, account.MaxBody+1))
	if len(body) > account.MaxBody {
		return nil, tooLarge()
	}
	return body, err
}
