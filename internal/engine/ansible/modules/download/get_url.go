package download

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// GetURL downloads a file to the node.
var GetURL = kit.Module{
	Name: "get_url", Attributes: true, Check: kit.CheckPartial, Run: runGetURL,
	Shared: requestOptions,
	Options: []kit.Option{
		{Name: "dest", Type: kit.Path, Required: true},
		{Name: "checksum"},
		{Name: "backup", Type: kit.Bool},
		{Name: "timeout", Type: kit.Int, Default: "10"},
		{Name: "url_username", Aliases: []string{"username"}},
		{Name: "tmp_dest", Type: kit.Path}, // only checked, as the download is held in memory
	},
}

func runGetURL(t *kit.Task) (kit.Result, error) {
	start, address, dest := time.Now(), t.Str("url"), t.Str("dest")
	result := kit.Result{"url": address, "dest": dest, "checksum_src": nil, "checksum_dest": nil, "elapsed": 0}
	algorithm, want, err := wantedChecksum(t)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	if old, _ := kit.Stat(dest); old.Kind == kit.Regular && !t.Bool("force") {
		t.Manage(dest)
		if want == "" {
			header.Set("If-Modified-Since", old.Modified.UTC().Format(http.TimeFormat))
		} else if have, _ := kit.SumFile(algorithm, dest); have == want {
			result["msg"] = "file already exists"
			result["changed"], err = t.SetAttributes(dest, t.Args, kit.Change{})
			if result.Changed() {
				result["msg"] = "file already exists but file attributes changed"
			}
			return result, err
		}
	}
	method := http.MethodGet
	if t.Check {
		method = http.MethodHead
	}
	answer, err := request(t, method, address, header, nil)
	if err != nil {
		return nil, err
	}
	result["elapsed"] = int(time.Since(start).Seconds())
	if err := refusal(answer, result); err != nil {
		return nil, err
	}
	result["msg"], result["status_code"] = answer.message, answer.status
	if answer.status == http.StatusNotModified {
		delete(result, "checksum_src")
		delete(result, "checksum_dest")
		result["changed"], err = t.SetAttributes(dest, t.Args, kit.Change{})
		return result, err
	}
	if scratch := t.Str("tmp_dest"); scratch != "" && !python.Exists(scratch) {
		return nil, kit.Result{"elapsed": 0}.Fail("%s directory does not exist.", scratch)
	} else if scratch != "" && !python.IsDir(scratch) {
		return nil, kit.Result{"elapsed": 0}.Fail("%s is a file but should be a directory.", scratch)
	}
	if python.IsDir(dest) {
		dest = kit.Within(dest, fileName(answer))
	}
	if have := kit.Sum(cmp.Or(algorithm, "sha1"), answer.body); want != "" && have != want && !t.Check {
		return nil, result.Fail("The checksum for %s did not match %s; it was %s.", address, want, have)
	}
	return result, store(t, dest, answer.body, result)
}

func refusal(answer response, result kit.Result) error {
	switch answer.status {
	case http.StatusOK, http.StatusNotModified:
		return nil
	case -1:
		return result.Fail("%s", answer.message)
	}
	return result.With(kit.Result{"status_code": answer.status, "response": answer.message}).Fail("Request failed")
}

func store(t *kit.Task, dest string, content []byte, result kit.Result) (err error) {
	t.Manage(dest)
	result.With(kit.Result{"dest": dest, "checksum_src": kit.Sum("sha1", content), "md5sum": kit.Sum("md5", content)})
	if have, err := kit.SumFile("sha1", dest); err == nil {
		result["checksum_dest"] = have
	} else if !python.Exists(kit.Parent(dest)) {
		return result.Fail("Destination %s does not exist", kit.Parent(dest))
	}
	result["changed"] = result["checksum_src"] != result["checksum_dest"]
	if t.Check {
		return nil
	}
	if result.Changed() {
		if t.Bool("backup") && python.Exists(dest) {
			if result["backup_file"], err = kit.Backup(dest); err != nil {
				return err
			}
		}
		if err := t.Replace(dest, content); err != nil {
			return err
		}
	}
	changed, err := t.SetAttributes(dest, t.Args, kit.Change{})
	result["changed"] = changed || result.Changed()
	return err
}

// fileName is the name that a download takes in a folder.
func fileName(answer response) string {
	_, params, _ := mime.ParseMediaType(answer.header.Get("Content-Disposition"))
	name := params["filename"]
	if target, err := url.Parse(answer.url); name == "" && err == nil {
		name = target.Path
	}
	_, name = path.Split(name)
	if strings.Trim(name, ".") == "" {
		return "index.html"
	}
	return name
}

// wantedChecksum reads the checksum option, and the list of checksums that it may point to.
func wantedChecksum(t *kit.Task) (algorithm, sum string, err error) {
	if t.Str("checksum") == "" {
		return "", "", nil
	}
	algorithm, sum, ok := strings.Cut(t.Str("checksum"), ":")
	if !ok || kit.NewHash(algorithm) == nil {
		return "", "", kit.Fail("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	if strings.Contains(sum, "://") {
		list, err := request(t, http.MethodGet, sum, http.Header{}, nil)
		if err = cmp.Or(err, refusal(list, kit.Result{"url": sum})); err != nil {
			return "", "", err
		}
		name, lines := fileName(response{url: t.Str("url")}), kit.Lines(string(list.body))
		sum = ""
		for _, line := range lines {
			if f := strings.Fields(line); len(f) == 1 && len(lines) == 1 || len(f) == 2 && strings.TrimLeft(f[1], "*./") == name {
				sum = f[0]
			}
		}
		if sum == "" {
			return "", "", kit.Fail("Unable to find a checksum for file '%s' in '%s'", name, list.url)
		}
	}
	sum = strings.ToLower(strings.TrimSpace(sum))
	if sum == "" || strings.Trim(sum, "0123456789abcdef") != "" {
		return "", "", kit.Fail("The checksum format is invalid")
	}
	return algorithm, sum, nil
}
