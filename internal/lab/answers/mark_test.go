package answers

import (
	"strings"
	"testing"
)

func TestMark(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		question Question
		right    string            // separated by ;;
		given    map[Mark][]string // by the mark that they deserve
	}{
		{Question{Text: "lines How many lines does it have now? 実際には何行になりましたか。"}, "2", map[Mark][]string{
			Right: {"2", "2 lines", "2行", "２行です。", "two", "Two lines.", "二行", "2つ", "ふたつ", "②", "02", "**2**", "`2`", "lines=2", "2lines", "It has 2 lines",
				"2 (one per run)", "2, one for each run", "2 because each run appends 1", "2 - each run adds one line", "2, not 1", "I think 2", "1+1=2",
				"2 (max_clients 100 twice)", `2 lines of "max_clients 100"`, "2 (was 1)", "2 = 1 + 1", "2 (1+1)", "2 (3 -> 5)", "2 (38 vs 36)", "2 out of 3", "two of the three", "3つのうち2つ", "2.00",
				"2 /tmp/legacy/app.conf", "毎回1行追加されるので2行", "each run adds one, so 2", "2行(実行ごとに1行)", "twice", "2. Each run adds one line.", "答えは2行"},
			Hedged: {"1 or 2", "2 or 3", "2 or more", "1, 2", "2, 3", "1-2", "2/3", "2 3", "1か2", "2行か3行", "2または3", "2以上", "約2行", "2~3", "2+", ">2", "<2",
				"about 2", "at least 2", "more than 2", "maybe 2", "two or three", "2 (or 3)", "2 (maybe 3)", "2 (3)", "2 (3 lines)", "2, but it could be 3", "2かも",
				"2, or 3 on the second run", "2\n3", "2; 3", "2 and 3", "2, 3 is also possible", "2. Or it is 3.", "between 1 and 2"},
			Wrong:       {"1 of 2", "3 (1+1)", "1 (1 -> 2)", "3", "3 lines", "12", "20", "-2", "2.5", "three", "not 2", "2ではない", "3 (one per run)", "3, not 2", "twenty-two", "十二行", "none", "3, because of the 2 runs"},
			WantsNumber: {"many", "web2", "2nd", "2行目", "2 kb", "?", "two hundred"},
		}},
		{Question{Text: "skipped What does skipped= say for 192.168.1.22?"}, "1", map[Mark][]string{
			Right:       {"skipped=1", "skipped: 1", "skipped = 1", "192.168.1.22 : ok=4 changed=3 unreachable=0 failed=0 skipped=1 rescued=0 ignored=0", "1 for 192.168.1.22", "one task"},
			Wrong:       {"skipped=0", "ok=1 changed=1 skipped=2"},
			Hedged:      {"skipped=1 skipped=0"},
			WantsNumber: {"changed=1"},
		}},
		{Question{Text: "What does it say?", Counter: "changed"}, "2", map[Mark][]string{Right: {"ok=3 changed=2"}, Wrong: {"ok=2 changed=1"}}},
		{Question{Text: "After five runs, how many restarts has 192.168.1.21 logged? 5回実行したあと、再起動が何回記録されていますか。"}, "1", map[Mark][]string{
			Right: {"once", "1 restart in five runs", "1回", "一回だけ", "5回実行して1回", "only one", "+1"}, Wrong: {"five", "5 restarts"}, Hedged: {"1, 5"},
		}},
		{Question{Text: "How many hosts end up with 8080?"}, "0", map[Mark][]string{
			Right: {"none", "zero", "0台", "ゼロ", "なし", "No hosts", "0 hosts have 8080", "exit 0", "none has 8080", "no one"}, Wrong: {"8080", "1", "non-zero", "0以外"}, WantsNumber: {"no idea", "わからない", "自信がない"},
		}},
		{Question{Text: "Which version is on web1?"}, "1.1", map[Mark][]string{
			Right: {"v1.1", "version 1.1", "バージョン1.1", "１．１", "web1: 1.1", "pricer 1.1", "pricer=1.1", "1.1."}, Wrong: {"1.10", "1", "11"},
		}},
		{Question{Text: "Which port does the service use?"}, "2222", map[Mark][]string{
			Right: {"Port 2222", "2222番", "2222/tcp", "2,222", ":2222", "2222 (the first Port line)", "the first one, 2222", "port 2222, from 0.0.0.0/0"}, Hedged: {"2222, 2200"},
		}},
		{Question{Text: "Which major version of Debian does legacy run?"}, "11", map[Mark][]string{Right: {"Debian 11 (bullseye)", `"11"`, "eleven", "十一"}}},
		{Question{Text: "Which versions do web1 and web2 have?"}, "2.0, 2.1", map[Mark][]string{
			Right: {"2.0 and 2.1", "2.0と2.1", "web1: 2.0, web2: 2.1", "web2=2.1 web1=2.0", "v2.0 / v2.1", "2.0,2.1"},
			Wrong: {"2.1, 2.0", "web2: 2.0, web1: 2.1", "2.0, 2.1, 2.2"}, Hedged: {"2.0 or 2.1"}, WantsList: {"2.0"},
		}},
		{Question{Text: "conf-dir In which folder does the app on legacy keep its settings?"}, "/opt/app/etc", map[Mark][]string{
			Right:  {"/opt/app/etc/", "in /opt/app/etc", "the /opt/app/etc directory", `"conf_dir": "/opt/app/etc"`, "/opt/app/etc フォルダーです", "／ｏｐｔ／ａｐｐ／ｅｔｃ"},
			Wrong:  {"/opt/app", "/etc/app", "/opt/app/etc/app.conf", "not /opt/app/etc", "/opt/app/etc /etc/app"},
			Hedged: {"/opt/app/etc or /etc/app", "/etc/app, /opt/app/etc", "/opt/app/etc, /etc/app"}, WantsPath: {"etc", "opt/app/etc"},
		}},
		{Question{Text: "attribute Which attribute of /srv/app does the diff show as changed? 差分では、/srv/app のどの属性が変更されていますか。"}, "mode;;permissions;;権限;;モード", map[Mark][]string{
			Right: {"Mode", "the mode", "its permission", "file mode", "mode (0700 -> 0755)", "mode: 0700 → 0755", "The mode changed from 0700 to 0755.", "mode (permissions)", "mode/permissions",
				"mode (rwx <-> r-x)", "Mode: rwx -> r-x", "still the mode", "権限です", "ファイルの権限", "ﾓｰﾄﾞ", "モード(権限)", "mode, because of the chmod", "mode, not the owner", "the mode of /srv/app", "mode 属性"},
			Wrong:  {"owner (root -> mode)", "owner", "model", "mode owner", "not the mode", "権限ではない", "mode (owner)", "mode (the owner)", "owner (not mode)", "0755"},
			Hedged: {"mode or owner", "mode, owner", "mode and owner", "mode, the owner", "権限か所有者", "権限と所有者", "mode (or owner)", "mode, owner, group", "mode, the owner and the group"},
		}},
		{Question{Text: "In what order did they go?"}, "worker, app, database, network", map[Mark][]string{
			Right: {"worker -> app -> database -> network", "worker→app→database→network", "worker > app > database > network", "worker, app, database and network",
				"first worker, then app, then database, finally network", "worker、app、database、network の順です", "1. worker 2. app 3. database 4. network",
				"reverse order: worker, app, database, network", "worker→app→database→network（逆順）", "worker; app; database; network", "worker - app - database - network", "worker・app・database・network", "worker => app => database => network (the reverse of creation)"},
			Wrong:     {"network -> database -> app -> worker", "worker <- app <- database <- network", "the reverse of worker, app, database, network", "worker, app, network", "worker, app, database, network, cache", "app, worker, app, database, network"},
			WantsList: {"reverse"},
		}},
		{Question{Text: "Which hosts?", Unordered: true}, "web1, db1", map[Mark][]string{Right: {"db1 and web1", "db1 と web1"}, Wrong: {"web1, web2, db1"}, Hedged: {"db1 or web1"}}},
		{Question{Text: "Which of web1 and web2 restarts?"}, "web1", map[Mark][]string{Right: {"only web1"}, Wrong: {"web1 web2"}, Hedged: {"web1 and web2"}}},
		{Question{Text: "last Of the server, the subnet and the VPC, which went last? サーバー、サブネット、VPC のうち、最後に削除されたのはどれですか。"}, "vpc", map[Mark][]string{
			Right: {"The VPC went last.", "VPCが最後に削除された"}, Wrong: {"the subnet of the VPC", "VPCのサブネット", "the server in the VPC"},
		}},
		{Question{Text: "What stood in its place?"}, "known after apply", map[Mark][]string{
			Right: {"It said known after apply", "「known after apply」と表示された", "(known after apply) と出ていました。"}, Hedged: {"known after apply と表示されなかった"},
		}},
		{Question{Text: "Is it red or green?"}, "red", map[Mark][]string{Right: {"it is red"}, Wrong: {"red green"}}},
		{Question{Text: "Which task says changed? Give its name."}, "Enable it", map[Mark][]string{Right: {"TASK [Enable it]", `the "Enable it" task`, "「Enable it」です"}, Wrong: {"Disable it", "Enable"}}},
		{Question{}, "set-fact, role-vars", map[Mark][]string{Right: {"set_fact > role vars"}}},
		{Question{}, "web:&prod:!staging", map[Mark][]string{Right: {"the web:&prod:!staging"}, Wrong: {"web:prod:staging"}}},
		{Question{}, "yes", map[Mark][]string{
			Right: {"はい", "Yes!", "Yes, it does", "はい、実行されます"}, Wrong: {"いいえ", "yes no", "No, it does not"}, Hedged: {"yes, no", "yes, or maybe no"},
		}},
		{Question{}, "no", map[Mark][]string{Right: {"No, it doesn't.", "no, it does not run", "いいえ、実行されません"}, Wrong: {"Yes, it has no changes"}}},
		{Question{}, "web", map[Mark][]string{Right: {"1. web"}, Wrong: {"web-2", "web_1", "web[1]"}}},
		{Question{}, "aws_instance.web", map[Mark][]string{Wrong: {"aws_instance.web[1]"}}},
		{Question{}, "web-2", map[Mark][]string{Right: {"the web_2"}, Wrong: {"web", "web-3"}}},
		{Question{}, "replaced", map[Mark][]string{Right: {"it will be replaced"}, Wrong: {"it will not be replaced"}}},
	} {
		for want, answers := range c.given {
			for _, given := range answers {
				if got := c.question.Mark(given, strings.Split(c.right, ";;")...); got != want {
					t.Errorf("%q for %q: got the mark %d, want %d", given, c.right, got, want)
				}
			}
		}
	}
}

func TestChoose(t *testing.T) {
	t.Parallel()
	choices := [][]string{{"A template with the time in it.", "時刻の入ったテンプレート。"}, {"No.", "いいえ。"}, {"Both, or neither.", "両方。"}, {"Both."}}
	for want, answers := range map[string][]string{
		"b": {"b", "B.", "(b)", "[b]", "ｂ", "ⓑ", "**b**", "b)", "bです", "【b】", "option b", "The answer is b", "答えは b です", "I think b", "b) No.", "no", "いいえ", "No, because it only reads",
			"b: a change was hidden", "b - no task changed", "b because a handler ran", "b (not a)", "b) it is one or the other, with commas", "b, i.e. the second"},
		"a":      {"a", "A template with the time in it", "a) a template", "a because of the time", "時刻の入ったテンプレート"},
		"c":      {"c) Both, or neither.", "両方"},
		"d":      {"both"},
		"ac":     {"a and c", "c, a", "a c", "a & c", "a+c", "aとc", "ａ、ｃ", "ac", "(a) and (c)", "both a and c", "a) something, c) something else", "- a\n- c", "a) something\nc) else"},
		"ab":     {"b) A template with the time in it.", "a/b"},
		"hedged": {"a or c", "aかc", "b, maybe c", "maybe b", "b (or c)", "b) No. or c", "either a or b", "b) something, or c) something else", "aまたはc"},
		"":       {"the second", "2", "not b", "b is wrong", "a template", "b以外", "?"},
	} {
		for _, given := range answers {
			letters, hedged := Choose(given, choices)
			got := strings.Join(letters, "")
			if hedged {
				got += "hedged"
			}
			if got != want {
				t.Errorf("%q: got %q, want %q", given, got, want)
			}
		}
	}
}

func FuzzMark(f *testing.F) {
	f.Add("2 (one per run)", "2", "How many?")
	f.Add("a) x, c と/", "mode", "どれ")
	f.Fuzz(func(t *testing.T, given, right, question string) {
		Question{Text: question}.Mark(given, right, question)
		Choose(given, [][]string{{right}, {question}})
		if got := (Question{Text: question}).Mark(right, right); got != Right {
			t.Errorf("%q is not right for itself", right)
		}
	})
}
