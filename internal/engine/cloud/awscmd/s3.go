package awscmd

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"labctl/internal/engine/cloud/model"
)

const scheme = "s3://"

// s3Commands print lines of their own, and no response.
func s3Commands() commands {
	const (
		choosing model.Words = " dryrun? quiet? only-show-errors? exclude+ include+"
		copying  model.Words = "SOURCE! TARGET! acl content-type cache-control no-progress?" + choosing
	)
	return commands{
		"mb":   {"PATH!", makeBucket},
		"rb":   {"PATH! force?", removeBucket},
		"ls":   {"PATH recursive? human-readable? summarize?", list},
		"cp":   {copying + " recursive?", func(r *request) (record, error) { return nil, newTransfer(r, "cp").run() }},
		"mv":   {copying + " recursive?", func(r *request) (record, error) { return nil, newTransfer(r, "mv").run() }},
		"sync": {copying + " delete?", func(r *request) (record, error) { return nil, newTransfer(r, "sync").run() }},
		"rm":   {"SOURCE! recursive?" + choosing, func(r *request) (record, error) { return nil, newTransfer(r, "rm").run() }},
	}
}

// say prints once the transaction has been kept.
func (r *request) say(text string) {
	r.then = func() error {
		_, err := io.WriteString(r.call.Stdout, text)
		return err
	}
}

// failed words AWS's refusal as the s3 commands do, after what they were doing.
func failed(doing, operation string, err error) error {
	if fault, refused := errors.AsType[*model.Fault](err); refused {
		return &failure{doing + " " + occurred(operation, fault), transferFailed}
	}
	return err
}

func split(url string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(url, scheme), "/")
	return bucket, key
}

func (r *request) bucketArgument() (string, error) {
	if !strings.HasPrefix(r.text("path"), scheme) {
		return "", usageError("Invalid argument type: write the bucket as s3://%s", r.text("path"))
	}
	bucket, _ := split(r.text("path"))
	return bucket, nil
}

func makeBucket(r *request) (record, error) {
	bucket, err := r.bucketArgument()
	if err != nil {
		return nil, err
	}
	r.say("make_bucket: " + bucket + "\n")
	return nil, failed("make_bucket failed: "+r.text("path"), "CreateBucket", r.makeBucket(bucket))
}

func removeBucket(r *request) (record, error) {
	bucket, err := r.bucketArgument()
	if _, key := split(r.text("path")); err != nil {
		return nil, err
	} else if key != "" {
		return nil, usageError("Please specify a valid bucket name only. E.g. s3://%s", bucket)
	}
	var said strings.Builder
	if r.given.Bool("force") {
		objects, _ := r.Objects(bucket, "") // Delete says if there is no such bucket
		for _, o := range objects {
			if err := r.Delete(model.S3Object, o.ID, nil); err != nil {
				return nil, err
			}
			fmt.Fprintf(&said, "delete: %s%s\n", scheme, o.ID)
		}
	}
	r.say(said.String() + "remove_bucket: " + bucket + "\n")
	return nil, failed("remove_bucket failed: "+r.text("path"), "DeleteBucket", r.Delete(model.Bucket, bucket, nil))
}

func localTime(stored string) string {
	moment, _ := time.Parse(time.RFC3339, stored) // the store wrote it
	return moment.Local().Format(time.DateTime)
}

func list(r *request) (record, error) {
	var said strings.Builder
	defer func() { r.say(said.String()) }()
	bucket, prefix := split(r.text("path"))
	if bucket == "" {
		for _, each := range r.buckets("") {
			fmt.Fprintln(&said, localTime(each.Text("creation_date")), each.Text("id"))
		}
		return nil, nil
	}
	objects, err := r.Objects(bucket, prefix)
	if err != nil {
		return nil, err
	} else if len(objects) == 0 && prefix != "" {
		return nil, &failure{"", transferFailed}
	}
	var within string
	if !r.given.Bool("recursive") {
		var folders []string
		objects, folders = folded(objects, prefix, "/")
		within = prefix[:strings.LastIndex(prefix, "/")+1]
		for _, folder := range folders {
			fmt.Fprintf(&said, "%30s %s\n", "PRE", strings.TrimPrefix(folder, within))
		}
	}
	total, readable := 0, r.given.Bool("human-readable")
	for _, o := range objects {
		total += len(o.Body)
		fmt.Fprintf(&said, "%s %10s %s\n", localTime(o.Attrs.Text("last_modified")), size(len(o.Body), readable), strings.TrimPrefix(o.Attrs.Text("key"), within))
	}
	if r.given.Bool("summarize") {
		fmt.Fprintf(&said, "\nTotal Objects: %d\n   Total Size: %s\n", len(objects), size(total, readable))
	}
	return nil, nil
}

func size(bytes int, readable bool) string {
	switch {
	case !readable:
		return fmt.Sprint(bytes)
	case bytes == 1:
		return "1 Byte"
	case bytes < 1<<10:
		return fmt.Sprint(bytes, " Bytes")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
