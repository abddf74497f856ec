package providers

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

func localTypes() typeTable {
	return typeTable{
		{addrs.Managed, "local_file"}:           localFile(false),
		{addrs.Managed, "local_sensitive_file"}: localFile(true),
		{addrs.Data, "local_command"}:           nil,
		{addrs.Data, "local_file"}:              localFileSource(false),
		{addrs.Data, "local_sensitive_file"}:    localFileSource(true),
		{addrs.Ephemeral, "local_command"}:      nil,
	}
}

func fileAttributes() map[string]Attribute {
	attributes := map[string]Attribute{"filename": required(cty.String), "id": computed(cty.String)}
	for _, digest := range []string{"md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"} {
		attributes["content_"+digest] = computed(cty.String)
	}
	return attributes
}

func localFile(sensitive bool) *Type {
	attributes, mode := fileAttributes(), "0700"
	attributes["content"] = optional(cty.String).secret(sensitive)
	attributes["content_base64"] = optional(cty.String).secret(sensitive)
	attributes["source"] = optional(cty.String)
	sources := []string{"content", "content_base64", "source"}
	if !sensitive {
		attributes["sensitive_content"] = optional(cty.String).secret(true).deprecated("Use a local_sensitive_file resource.")
		sources, mode = append(sources, "sensitive_content"), "0777"
	}
	attributes["file_permission"] = defaulted(cty.StringVal(mode))
	attributes["directory_permission"] = defaulted(cty.StringVal(mode))
	return &Type{
		Attributes: attributes,
		Validate:   func(o Object) plugin.Problems { return validateFile(o, sources) },
		Create: func(o Object) plugin.Problems {
			if err := createFile(o); err != nil {
				summary := "Create local file error"
				if sensitive {
					summary = "Create local sensitive file error"
				}
				return plugin.Fail(summary, "The file %q could not be made: %v.", o.text("filename"), err)
			}
			return nil
		},
		Refresh: fileExists,
		// As with the real provider, a file that cannot be removed is forgotten all the same.
		Delete: func(o Object) { _ = os.Remove(o.text("filename")) },
	}
}

func validateFile(o Object, sources []string) plugin.Problems {
	for _, name := range []string{"file_permission", "directory_permission"} {
		if _, ok := permission(o.text(name)); o.has(name) && !ok {
			return plugin.Fail("Invalid File Permission String Value", `%s must be three or four octal digits, such as "0644", but is %q.`, name, o.text(name)).About(name)
		}
	}
	given := 0
	for _, name := range sources {
		if !o[name].IsKnown() {
			return nil
		}
		if o.has(name) {
			given++
		}
	}
	if given == 1 {
		return nil
	}
	var problems plugin.Problems // the real provider complains once for each
	for _, name := range sources {
		state := map[bool]string{true: "is set", false: "is not set"}[o.has(name)]
		complaint := plugin.Fail("Invalid Attribute Combination", "%s %s. Set exactly one of %s; this block sets %d.", name, state, strings.Join(sources, ", "), given)
		problems = append(problems, complaint.About(name)...)
	}
	return problems
}

func permission(text string) (fs.FileMode, bool) {
	mode, err := strconv.ParseUint(text, 8, 32)
	return fs.FileMode(mode), err == nil && mode <= 0o777 && (len(text) == 3 || len(text) == 4)
}

// createFile writes in place, as the real provider does: an existing file keeps its mode, and the umask applies.
func createFile(o Object) (err error) {
	content := []byte(o.text("content"))
	switch {
	case o.has("source"):
		content, err = files.Read(o.text("source"))
	case o.has("content_base64"):
		content, err = base64.StdEncoding.DecodeString(o.text("content_base64"))
	case !o.has("content"):
		content = []byte(o.text("sensitive_content"))
	}
	if err != nil {
		return err
	}
	folderMode, _ := permission(o.text("directory_permission"))
	fileMode, _ := permission(o.text("file_permission"))
	if err := os.MkdirAll(filepath.Dir(o.text("filename")), folderMode); err != nil {
		return err
	}
	setDigests(o, content)
	return os.WriteFile(o.text("filename"), content, fileMode)
}

// fileExists takes a file with other content for another object, since the id is the content's SHA-1.
func fileExists(o Object) (bool, plugin.Problems) {
	content, err := files.Read(o.text("filename"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, plugin.Fail("Read local file error", "The file could not be read: %v.", err)
	}
	sum := sha1.Sum(content)
	return hex.EncodeToString(sum[:]) == o.text("id"), nil
}

func setDigests(o Object, content []byte) {
	sumMD5, sum1, sum256, sum512 := md5.Sum(content), sha1.Sum(content), sha256.Sum256(content), sha512.Sum512(content)
	o.setText("id", hex.EncodeToString(sum1[:]))
	o.setText("content_md5", hex.EncodeToString(sumMD5[:]))
	o.setText("content_sha1", hex.EncodeToString(sum1[:]))
	o.setText("content_sha256", hex.EncodeToString(sum256[:]))
	o.setText("content_sha512", hex.EncodeToString(sum512[:]))
	o.setText("content_base64sha256", base64.StdEncoding.EncodeToString(sum256[:]))
	o.setText("content_base64sha512", base64.StdEncoding.EncodeToString(sum512[:]))
}

func localFileSource(sensitive bool) *Type {
	attributes := fileAttributes()
	attributes["content"] = computed(cty.String).secret(sensitive)
	attributes["content_base64"] = computed(cty.String).secret(sensitive)
	return &Type{Attributes: attributes, Read: func(_ context.Context, _ tool.Call, o Object) plugin.Problems {
		content, err := files.Read(o.text("filename"))
		if err != nil {
			summary := "Read local file data source error"
			if sensitive {
				summary = "Read local sensitive file data source error"
			}
			return plugin.Fail(summary, "The file could not be read: %v. If a resource makes it, refer to that resource so that the read waits for it.", err)
		}
		o.setText("content", strings.ToValidUTF8(string(content), "\uFFFD"))
		o.setText("content_base64", base64.StdEncoding.EncodeToString(content))
		setDigests(o, content)
		return nil
	}}
}
