package grader_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

const bilingualLab = `format = 1
title = "Ports"
title_ja = "ポート"
[[steps]]
id = "one"
title = "First"
title_ja = "最初"
run = "true"
checks = [
  {type = "file", path = "x", advice = "Make it.", advice_ja = "作りましょう。"},
  {type = "answer", id = "q", question = "Why?", question_ja = "なぜですか。", choices = [{text = "So", text_ja = "そう", explanation = "No.", explanation_ja = "違います。"}, {text = "Thus", correct = true}]},
  {type = "file", path = "site.yml", content = "the hidden text", hidden = true},
  {type = "file", path = "site.yml", content = "the secret text", secret = true},
]
[[steps]]
id = "two"
needs = ["one"]
checks = [{type = "file", path = "x"}]
`

func TestAStoredResultCanBeWordedInAnotherLanguage(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	results := map[string]grader.Result{}
	for _, lang := range []string{"en", "ja"} {
		lab, err := labs.Load(fstest.MapFS{labs.FileName: {Data: []byte(bilingualLab)}}, "x", labs.Options{Lang: lang})
		if err != nil {
			t.Fatal(err)
		}
		graded := nodetest.Grade(t, "sandbox", lab, nodetest.Files("answers.txt", "q: そう", "site.yml", "a\r\n"))
		graded.Seconds = 0
		data, _ := json.Marshal(graded)
		var stored grader.Result
		if err := json.Unmarshal(data, &stored); err != nil {
			t.Fatal(err)
		}
		results[lang] = stored
	}
	japanese := results["en"].In("ja")
	if !reflect.DeepEqual(japanese, results["ja"]) || !reflect.DeepEqual(japanese.In("en"), results["en"]) {
		t.Errorf("worded again:\n%+v\ngraded in Japanese:\n%+v", japanese, results["ja"])
	}
	checks := japanese.Steps[0].Checks
	got := []string{japanese.Title, japanese.Steps[0].Title, checks[0].Title, checks[0].Reason, checks[0].Message, checks[1].Title, checks[1].Message, japanese.Steps[1].Checks[0].Reason}
	want := []string{"ポート", "最初", "x が指定どおりである", "missing", "x が存在しません。作りましょう。", "なぜですか。", `"q" の回答 (a) は正しくありません。違います。`, "blocked"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	concealed := report.Conceal(results["en"]).In("ja")
	data, _ := json.Marshal(concealed)
	if hidden := concealed.Steps[0].Checks[2]; strings.Contains(string(data), "the hidden text") || hidden.Reason != grader.ReasonHidden || hidden.Message != "非公開のチェックに合格していません。" {
		t.Errorf("the hidden check shows: %s", data)
	}
	if strings.Contains(string(data), "the secret text") {
		t.Errorf("the secret check gives its answer away: %s", data)
	}

	edited := results["en"]
	edited.Title, edited.Notes = "Mine", append(edited.Notes, "Added later.")
	edited = edited.In("ja")
	if edited.Title != "Mine" || edited.Notes[2] != "Added later." || !strings.Contains(edited.Notes[1], "改行コード") {
		t.Errorf("got the title %q and the notes %q", edited.Title, edited.Notes)
	}
}
