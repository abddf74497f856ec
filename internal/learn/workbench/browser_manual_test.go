package workbench

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"labctl/internal/testing/need"
)

const completions = ".cm-tooltip-autocomplete"

// complete types the start of a word, and takes the first completion once that is the one wanted.
// The last letter comes when the list is already open, and the click straight after it.
func (b *browser) complete(typed, want string) {
	b.Helper()
	b.keys(typed[:len(typed)-1])
	b.see(completions+" [aria-selected] .cm-completionLabel", want)
	b.view("completion-" + want)
	b.keys(typed[len(typed)-1:])
	// The editor ignores the key for a moment after the list opens, and would then indent the line.
	b.click(completions + " [aria-selected]")
}

func TestTheEditorCompletesAndExplainsAPlaybook(t *testing.T) {
	t.Parallel()
	need.Thorough(t)
	b := browse(t)
	const head = "- hosts: shed\n  tasks:\n    - name: Dig\n"
	b.write("garden/site.yml", head)
	b.click("[data-lab=garden] button")
	b.find(".cm-content")
	b.click(`[data-path="site.yml"]`)
	// The word is typed while the manual, which the spaces asked for, is on its way.
	b.hold("/manual")
	b.append("site.yml", "      ")
	b.awaitHeld()
	b.keys("line")
	b.eval("proceed()")
	b.find(completions)
	b.complete("inf", "ansible.builtin.lineinfile")
	b.control(" ")
	b.see(completions+" [aria-selected]", "path")
	b.complete("stat", "state")
	b.complete("abs", "absent")
	b.keys("\nbackup: true\nline: sta\n")
	b.save()
	want := head + "      ansible.builtin.lineinfile:\n        state: absent\n        backup: true\n        line: sta"
	if got := strings.TrimSpace(b.read("garden/site.yml")); got != want {
		t.Errorf("the file holds\n%s", got)
	}

	b.keys(strings.Repeat(kb.ArrowUp, 3) + kb.F1)
	b.see(".cm-tooltip-hover", "Default: present")
	b.keys(kb.ArrowUp + kb.F1)
	b.see(".cm-tooltip-hover", "path (required)")
	b.view("help")

	b.call(200, "PUT", "api/language", `{"lang":"ja"}`)
	b.see("#save", "保存済み")
	b.keys(kb.ArrowLeft + kb.F1)
	b.see(".cm-tooltip-hover", "path（必須）")
	b.view("help-ja")

	// In each sample the cursor is at the bar.
	for _, sample := range []struct{ path, text, want string }{
		{"site.yml", "- hosts: all\n  |", "play"},
		{"site.yml", "- |", "play,task"},
		{"site.yml", "---\n- name: A\n  |\n  hosts: all", "play"},
		{"site.yml", "- hosts: all\n  tasks:\n  - name: A\n    ping:\n\n  # B\n  - |", "task"},
		{"site.yml", "- hosts: all\n  tasks:\n  - ping:\n  handlers:\n  - |", "handler"},
		{"site.yml", "- hosts: all\n  roles:\n    - role: a\n      |", "role"},
		{"site.yml", "- hosts: all\n  vars:\n    tasks:\n      - |", ""},
		{"site.yml", "- hosts: all\n  vars:\n    copy:\n      |", ""},
		{"site.yml", "- hosts: all\n  tasks:\n    - block:\n        - copy:\n            src: a\n            |", "options of copy"},
		{"site.yml", "- hosts: all\n  tasks:\n    - copy:\n        content: >\n          |", ""},
		{"roles/a/tasks/main.yml", "- copy: >\n    |", ""},
		{"roles/a/tasks/main.yml", "- copy: src=a\n  args:\n    |", "options of copy"},
		{"roles/a/tasks/main.yml", "- copy:\n    src: a\n  |", "task"},
		{"inventory.yml", "all:\n  hosts:\n    |", ""},
	} {
		b.eval(`(window.found = null, import("./playbook.js").then(({ placeAt }) => {
			const lines = %q.split("\n");
			const place = placeAt(lines, lines.findIndex((line) => line.includes("|")), %q, (name) => name === "copy" && name);
			window.found = place.module ? "options of " + place.module : String(place.kinds);
		}))`, sample.text, sample.path)
		b.await("the place", func() bool { return b.eval("window.found") != "null" })
		if got := b.eval("window.found"); got != sample.want {
			t.Errorf("%s: got %q, want %q, at\n%s", sample.path, got, sample.want, sample.text)
		}
	}

	b.control("f")
	b.see(".cm-search", "すべて置換")
	b.find(".cm-editor:not(:has(.help))")
	b.view("search")
}
