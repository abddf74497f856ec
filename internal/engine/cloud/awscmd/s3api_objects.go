package awscmd

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/cloud/model"
)

func objectCommands() commands {
	const named model.Words = "key! version-id"
	return commands{
		"list-objects":         inBucket("prefix delimiter", listObjects),
		"list-objects-v2":      inBucket("prefix delimiter", listObjects),
		"list-object-versions": inBucket("prefix", listVersions),
		"put-object": inBucket("key! body content-type cache-control acl metadata{*}", func(r *request, _ attrs) (record, error) {
			var body []byte
			var err error
			if r.given.Has("body") {
				if body, err = model.ReadBody(r.text("body")); os.IsNotExist(err) {
					return nil, usageError("Error parsing parameter '--body': Blob values must be a path to a file.")
				} else if err != nil {
					return nil, err
				}
			}
			headers := attrs{"content_type": "binary/octet-stream"}.With(r.taken("content_type=content-type cache_control=cache-control acl=acl metadata=metadata"))
			o, err := r.PutObject(r.text("bucket"), r.text("key"), body, headers)
			if err != nil {
				return nil, err
			}
			return record{{"ETag", etag(o)}}.and(o.Attrs, "ServerSideEncryption=server_side_encryption VersionId=version_id"), nil
		}),
		"head-object": {"bucket! " + named, func(r *request) (record, error) {
			o, err := r.object()
			if err != nil {
				return nil, model.Faultf("404", "Not Found")
			}
			return headShape(o), nil
		}},
		"get-object": inBucket(named+" OUTFILE!", func(r *request, _ attrs) (record, error) {
			o, err := r.object()
			if err != nil {
				return nil, err
			}
			r.then = func() error { return r.save(r.text("outfile"), o.Body) }
			return headShape(o), nil
		}),
		"delete-object": inBucket(named, func(r *request, _ attrs) (record, error) { return r.deleteObject(r.text("key"), r.text("version-id")) }),
		"delete-objects": inBucket("delete{Objects,Quiet}!", func(r *request, _ attrs) (_ record, err error) {
			deleted := each(structures(r.given.Map("delete"), "Objects"), func(named attrs) record {
				_, failed := r.deleteObject(named.Text("Key"), named.Text("VersionId"))
				err = cmp.Or(err, failed)
				return fields(named, "Key=Key VersionId=VersionId")
			})
			if truth(r.given.Map("delete")["Quiet"]) {
				return nil, err
			}
			return record{{"Deleted", deleted}}, err
		}),
		"get-object-tagging": inBucket("key!", func(r *request, _ attrs) (record, error) {
			o, err := r.object()
			if err != nil {
				return nil, err
			}
			return record{{"TagSet", tagList(o.Attrs)}}, nil
		}),
		"put-object-tagging":    inBucket("key! tagging{TagSet}!", retagObject),
		"delete-object-tagging": inBucket("key!", retagObject),
	}
}

// save writes a download. A name such as /dev/stdout is no file that could be replaced.
func (r *request) save(name string, body []byte) error {
	switch name {
	case "/dev/stdout":
		_, err := r.call.Stdout.Write(body)
		return err
	case os.DevNull:
		return nil
	}
	return atomicfile.Write(name, body, 0o644)
}

func retagObject(r *request, _ attrs) (record, error) {
	return nil, r.change(model.S3Object, r.text("bucket")+"/"+r.text("key"), r.tagSet())
}

func (r *request) object() (*model.Object, error) {
	id := r.text("bucket") + "/" + r.text("key")
	if r.given.Has("version-id") {
		return r.Version(id, r.text("version-id"))
	}
	return r.Need(model.S3Object, id)
}

// deleteObject succeeds for a key that does not exist, as S3 does.
func (r *request) deleteObject(key, version string) (record, error) {
	id := r.text("bucket") + "/" + key
	if version != "" {
		if o, err := r.Version(id, version); err == nil {
			r.DeleteVersion(o)
		}
		return record{{"VersionId", version}}, nil
	}
	if r.Get(model.S3Object, id) == nil {
		return nil, nil
	}
	err := r.Delete(model.S3Object, id, nil)
	if versions := r.Where(model.OldVersion, "id", id); len(versions) > 0 {
		return fields(versions[len(versions)-1].Attrs, "DeleteMarker=delete_marker VersionId=version_id"), err
	}
	return nil, err
}

func etag(o *model.Object) string { return `"` + o.Attrs.Text("etag") + `"` }

func headShape(o *model.Object) record {
	return record{{"AcceptRanges", "bytes"}}.and(o.Attrs, "LastModified=last_modified@ ContentLength=size").with("ETag", etag(o)).
		and(o.Attrs, "VersionId=version_id CacheControl=cache_control ContentDisposition=content_disposition ContentEncoding=content_encoding ContentType=content_type "+
			"ServerSideEncryption=server_side_encryption").with("Metadata", o.Attrs.Map("metadata").With(nil))
}

// folded takes the objects that have a delimiter after the prefix out of a list, and returns what their keys begin with.
func folded(objects []*model.Object, prefix, delimiter string) (left []*model.Object, folders []string) {
	for _, o := range objects {
		if folder, _, found := strings.Cut(strings.TrimPrefix(o.Attrs.Text("key"), prefix), delimiter); found && delimiter != "" {
			folders = append(folders, prefix+folder+delimiter)
		} else {
			left = append(left, o)
		}
	}
	return left, slices.Compact(folders)
}

// listing adds a list that is not empty.
func (r record) listing(key string, list []record) record {
	if len(list) == 0 {
		return r
	}
	return r.with(key, list)
}

func listObjects(r *request, bucket attrs) (record, error) {
	objects, err := r.Objects(bucket.Text("id"), r.text("prefix"))
	objects, folders := folded(objects, r.text("prefix"), r.text("delimiter"))
	contents := each(objects, func(o *model.Object) record {
		return fields(o.Attrs, "Key=key LastModified=last_modified@").with("ETag", etag(o)).and(o.Attrs, "Size=size StorageClass=storage_class")
	})
	return record{}.listing("Contents", contents).listing("CommonPrefixes", each(folders, func(folder string) record { return record{{"Prefix", folder}} })).
		with("RequestCharged", nil).with("Prefix", r.text("prefix")), err
}

// listVersions lists by key, and the newest version of each first.
func listVersions(r *request, bucket attrs) (record, error) {
	all := slices.Concat(r.Where(model.OldVersion, "bucket", bucket.Text("id")), r.Where(model.S3Object, "bucket", bucket.Text("id")))
	all = slices.DeleteFunc(all, func(o *model.Object) bool { return !strings.HasPrefix(o.Attrs.Text("key"), r.text("prefix")) })
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b *model.Object) int { return strings.Compare(a.Attrs.Text("key"), b.Attrs.Text("key")) })
	var versions, markers []record
	for i, o := range all {
		shape := fields(o.Attrs, "Key=key").with("VersionId", cmp.Or(o.Attrs.Text("version_id"), "null")).
			with("IsLatest", i == 0 || all[i-1].Attrs["key"] != o.Attrs["key"]).and(o.Attrs, "LastModified=last_modified@")
		if o.Attrs.Bool("delete_marker") {
			markers = append(markers, shape)
		} else {
			versions = append(versions, append(record{{"ETag", etag(o)}}.and(o.Attrs, "Size=size StorageClass=storage_class"), shape...))
		}
	}
	return record{}.listing("Versions", versions).listing("DeleteMarkers", markers).with("RequestCharged", nil).with("Prefix", r.text("prefix")), nil
}
