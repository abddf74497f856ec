package download

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// URI sends one HTTP request from the node.
var URI = kit.Module{
	Name: "uri", Attributes: true, Check: kit.CheckNone, Control: sendSource, Run: runURI,
	Exclusive: [][]string{{"body", "src"}},
	Shared:    requestOptions,
	Options: []kit.Option{
		{Name: "method", Default: "GET"},
		{Name: "body", Type: kit.Text},
		{Name: "body_format", Default: "raw", Choices: []string{"form-urlencoded", "json", "raw", "form-multipart"}},
		{Name: "src", Type: kit.Path},
		{Name: "remote_src", Type: kit.Bool},
		{Name: "dest", Type: kit.Path},
		{Name: "return_content", Type: kit.Bool},
		{Name: "status_code", Type: kit.List, Default: "200"},
		{Name: "follow_redirects", Default: "safe", Choices: []string{"all", "no", "none", "safe", "urllib2", "yes"}},
		{Name: "creates", Type: kit.Path},
		{Name: "removes", Type: kit.Path},
		{Name: "timeout", Type: kit.Int, Default: "30"},
		{Name: "url_username", Aliases: []string{"user"}},
		{Name: "ca_path", Type: kit.Path},
		{Name: "unix_socket", Type: kit.Path},
	},
}

// sendSource runs the node half, with the file named by src unless that is on the node.
func sendSource(c *kit.Control) (kit.Result, error) {
	var content []byte
	if c.Has("src") && !c.Bool("remote_src") {
		path, err := c.Source("files", c.Str("src"))
		if err == nil {
			content, err = c.Read(path)
		}
		if err != nil {
			return nil, err
		}
	}
	result, _, err := c.Remote(c.Args, content)
	return result, err
}

func runURI(t *kit.Task) (kit.Result, error) {
	if path := t.Str("creates"); path != "" && python.Exists(path) {
		return kit.Result{"stdout": "skipped, since '" + path + "' exists"}, nil
	} else if path := t.Str("removes"); path != "" && !python.Exists(path) {
		return kit.Result{"stdout": "skipped, since '" + path + "' does not exist"}, nil
	}
	header, start := http.Header{}, time.Now()
	body, err := bodyOf(t, header)
	if err != nil {
		return nil, err
	}
	dest := t.Str("dest")
	if old, _ := kit.Stat(dest); old.Kind == kit.Regular && !t.Bool("force") {
		header.Set("If-Modified-Since", old.Modified.UTC().Format(http.TimeFormat))
	}
	answer, err := request(t, strings.ToUpper(t.Str("method")), t.Str("url"), header, body)
	if err != nil {
		return nil, err
	}
	result := describe(t, answer).With(kit.Result{"elapsed": int(time.Since(start).Seconds())})
	expected := strings.Fields(strings.Join(t.List("status_code"), " "))
	if !slices.Contains(expected, strconv.Itoa(answer.status)) {
		return nil, result.Fail("Status code was %d and not [%s]: %s", answer.status, strings.Join(expected, ", "), answer.message)
	}
	result["msg"] = answer.message
	if dest == "" || answer.status == http.StatusNotModified {
		return result, nil
	} else if python.IsDir(dest) {
		dest = kit.Within(dest, fileName(answer))
	}
	return result.With(kit.Result{"changed": true, "path": dest}), store(t, dest, answer.body, kit.Result{})
}

func bodyOf(t *kit.Task, header http.Header) ([]byte, error) {
	body := t.Args["body"]
	switch format := t.Str("body_format"); {
	case format == "form-multipart":
		return nil, kit.Lack("The body_format form-multipart of uri")
	case format == "json":
		header.Set("Content-Type", "application/json")
	case format == "form-urlencoded" && body.Encoded:
		body.Text = formOf(body.Text)
		fallthrough
	case t.Has("body") || t.Has("src"):
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if t.Has("src") && t.Bool("remote_src") {
		return kit.ReadFile(t.Str("src"))
	} else if t.Has("src") {
		return t.Data, nil
	}
	return []byte(body.Text), nil
}

// formOf encodes the JSON of a dictionary, or of a list of pairs, as a form.
func formOf(encoded string) string {
	var fields []string
	add := func(name, value jinja.Value) {
		for _, value := range jinja.AsList(value) {
			if value != nil {
				fields = append(fields, url.QueryEscape(jinja.Str(name))+"="+url.QueryEscape(jinja.Str(value)))
			}
		}
	}
	form, _ := jinja.FromJSON([]byte(encoded))
	dict, _ := form.(*jinja.Dict)
	for name, value := range dict.All() {
		add(name, value)
	}
	pairs, _ := jinja.Items(form)
	for _, item := range pairs {
		if pair, _ := jinja.Items(item); len(pair) == 2 {
			add(pair[0], pair[1])
		}
	}
	return strings.Join(fields, "&")
}

func describe(t *kit.Task, answer response) kit.Result {
	result := kit.Result{}
	for name, values := range answer.header {
		// A server must not be able to set the keys that the engine acts on.
		if key := strings.ReplaceAll(strings.ToLower(name), "-", "_"); !python.MatchAny([]string{"changed", "failed", "skipped", "msg", "ansible_*", "_*"}, key) {
			result[key] = strings.Join(values, ", ")
		}
	}
	result.With(kit.Result{"status": answer.status, "url": answer.url, "redirected": answer.url != t.Str("url")})
	if base, err := url.Parse(t.Str("url")); err == nil && result["location"] != nil {
		if location, err := base.Parse(answer.header.Get("Location")); err == nil {
			result["location"] = location.String()
		}
	}
	if answer.status > 0 && answer.status < http.StatusMultipleChoices {
		cookies, pairs := kit.Result{}, []string{}
		for _, cookie := range answer.cookies {
			cookies[cookie.Name], pairs = cookie.Value, append(pairs, cookie.Name+"="+cookie.Value)
		}
		result["cookies"], result["cookies_string"] = cookies, strings.Join(pairs, "; ")
	}
	kind, _, _ := strings.Cut(answer.header.Get("Content-Type"), ";")
	if python.MatchAny([]string{"*/json", "*+json", "*/javascript"}, kind) && json.Valid(answer.body) {
		result["json"] = json.RawMessage(answer.body)
	}
	if t.Bool("return_content") {
		result["content"] = string(answer.body)
	}
	return result
}
